"""A digest in words: as a checkpoint, as the first prompt of a new conversation, and as a note."""

import os
from collections.abc import Iterable, Mapping

from ccsm_tui.agents.plans import FINISHED
from ccsm_tui.context.digest import Digest
from ccsm_tui.safety.excerpts import clipped

Sections = Mapping[str, list[str]]
_REFRESH = """\
This conversation carries on from an earlier one, "{name}", in {cwd}. Below is a summary of it, made from its \
transcript. Look at the files that matter, tell me briefly where the work stands, and wait for my go-ahead.
"""


def _near(paths: Iterable[str], cwd: str) -> list[str]:
    return [path.removeprefix(os.path.join(cwd, "")) for path in paths]


def _state(digest: Digest, cwd: str) -> Sections:
    latest = [f"Latest request: {digest.latest_request}"] * (digest.latest_request != digest.first_request)
    return {
        "Task": [*filter(None, [digest.first_request]), *latest],
        "To do": [
            f"[{'x' if state in FINISHED else ' '}] {text}"
            for state, text in digest.todos.values()
            if state != "deleted"
        ],
        "Decisions": digest.decisions,
        "Files changed": _near(digest.changed, cwd),
        "Commands that failed": [f"`{command}`, with output ending: {end}" for command, end in digest.failures.items()],
    }


def _written(sections: Sections) -> str:
    return "\n".join(
        f"\n## {title}\n" + "\n".join(f"- {line}" for line in lines) for title, lines in sections.items() if lines
    )


def checkpoint(digest: Digest, cwd: str, note: str, room: int) -> str:
    """Where it does not fit, the longest section loses its oldest line."""
    opening = "ccsm checkpoint: the state of this conversation before it was compacted.\n"
    sections = {
        "Your own note": [note] * bool(note),
        **{title: list(lines) for title, lines in _state(digest, cwd).items()},
    }
    while len(text := opening + _written(sections)) > room:
        if not (lists := [lines for lines in sections.values() if len(lines) > 1]):
            return text[:room]
        longest = max(lists, key=lambda lines: sum(map(len, lines)))
        del longest[next((at for at, line in enumerate(longest) if line.startswith("[x]")), 0)]
    return text


def refresh(digest: Digest, name: str, cwd: str) -> str:
    return _REFRESH.format(name=name, cwd=cwd) + record(digest, cwd)


def record(digest: Digest, cwd: str) -> str:
    read = [path for path in digest.read if path not in digest.changed][-25:]
    turns = [f"{'I' if role == 'user' else 'You'} said: {text}" for role, text in digest.recent]
    return _written({**_state(digest, cwd), "Files read": _near(read, cwd), "The last turns": turns})


def note(digest: Digest, cwd: str) -> str:
    """Nothing in it is a tool's output."""
    open_items = [text for state, text in digest.todos.values() if state not in FINISHED]
    fields = {
        "Request": clipped(digest.first_request, 400),
        "Later request": clipped(digest.latest_request, 300) * (digest.latest_request != digest.first_request),
        "Outcome": clipped(digest.outcome, 500),
        "Decisions": clipped("; ".join(digest.decisions[-5:]), 500),
        "Files": ", ".join(_near(digest.changed[-15:], cwd)),
        "Next": clipped("; ".join(open_items) or digest.next_steps, 400),
    }
    return "\n".join(f"{label}: {text}" for label, text in fields.items() if text) if digest.first_request else ""
