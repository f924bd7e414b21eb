"""The line above a pane."""

from typing import TYPE_CHECKING

from rich.cells import cell_len
from rich.text import Text

from ccsm_tui.protocol.layout import Leaf
from ccsm_tui.protocol.rows import SessionRow
from ccsm_tui.text import one_line, short_path
from ccsm_tui.ui import meters
from ccsm_tui.ui.lines import spread
from ccsm_tui.ui.look import GLYPHS
from ccsm_tui.ui.sidebar.drawing import needs_you

if TYPE_CHECKING:
    from ccsm_tui.ui.app import CcsmApp

_LONGEST_PATH = 36


def title(app: "CcsmApp", leaf: Leaf, width: int) -> Text:
    look, layout, key = app.look, app.panes.layout, leaf.session
    # The sidebar's header has the count, when there is a sidebar.
    count = needs_you(app) if leaf is layout.focused and not app.sidebar.display else Text()
    text = Text(" ")
    if key and (row := app.fleet.rows.get(key)):
        text.append(f"{GLYPHS[row.status]} ", look.status[row.status])
        text.append(
            one_line(f"@{key.host} " * bool(key.host)) + f"{row.index} {row.name}",
            look.accent if leaf is layout.focused else look.plain,
        )
        queued = f"{row.queued} queued{f': {row.held}' if row.held else ''}" if row.queued else ""
        for notice in filter(None, (row.problem if row.is_running else "", queued)):
            text.append(f" · {one_line(notice)}", look.notice)
        own_title = app.panes.screens[key].frame.title if key in app.panes.screens else ""
        room = width - text.cell_len - count.cell_len - 1
        text.append(_details(row, own_title, layout.zoomed, room) + " ", look.muted)
    if len(layout.leaves) > 1:
        text.append("─" * (width - text.cell_len - count.cell_len), look.border)
    return spread(text, count, width)


def _details(row: SessionRow, own_title: str, zoomed: bool, room: int) -> str:
    """In the order shown. Each has a rank, and the highest go first when there is no room."""
    path, context = short_path(row.cwd), meters.context(row)
    ranked = [
        (1, row.cli),
        (2, path if len(path) <= _LONGEST_PATH else "…" + path[1 - _LONGEST_PATH :]),
        (3, ((row.meters.branch or "") + "".join(meters.changes(row))).strip()),
        (5, row.meters.model),
        (4, context and f"context {context}"),
        (6, meters.cost(row)),
        (7, own_title[:_LONGEST_PATH]),
        (0, "zoomed" if zoomed else ""),
    ]
    details = [(rank, f" · {one_line(detail)}") for rank, detail in ranked if detail]
    while details and sum(cell_len(detail) for _, detail in details) > room:
        details.remove(max(details))
    return "".join(detail for _, detail in details)
