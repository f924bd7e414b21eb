"""A session's figures, in few characters. Empty where the CLI has not recorded one."""

import time

from ccsm_tui.protocol.rows import SessionRow
from ccsm_tui.text import age


def context(row: SessionRow) -> str:
    """A share of the window if its size is known, else a count of tokens."""
    tokens, window = row.meters.context_tokens, row.meters.context_window
    if tokens is None:
        return ""
    return f"{round(100 * tokens / window)}%" if window else f"{round(tokens / 1000)}k"


def cost(row: SessionRow) -> str:
    return "" if row.meters.cost_usd is None else f"${row.meters.cost_usd:.2f}"


def time_in_state(row: SessionRow) -> str:
    return age(time.time() - row.status_since)


def changes(row: SessionRow) -> tuple[str, str]:
    """Lines added and removed, each with a space before it."""
    added, removed = (
        f" {sign}{count if count < 1000 else f'{count // 1000}k'}" if count else ""
        for sign, count in zip("+-", row.changes, strict=True)
    )
    return added, removed
