"""What ccsm draws in a pane itself: the title, the notice on a stopped session, and the empty pane."""

from typing import TYPE_CHECKING

from rich.text import Text
from textual.strip import Strip

from ccsm_tui.protocol.layout import Area, Leaf
from ccsm_tui.protocol.rows import SessionRow
from ccsm_tui.text import one_line
from ccsm_tui.ui.lines import strip_of
from ccsm_tui.ui.pane_title import title
from ccsm_tui.ui.welcome import welcome

if TYPE_CHECKING:
    from ccsm_tui.ui.app import CcsmApp

_MOST_PROBLEM_LINES = 4


def divider(app: "CcsmApp") -> Strip:
    return strip_of(Text("│", app.look.border), 1, app.look.base)


def lines(app: "CcsmApp", leaf: Leaf, area: Area) -> dict[int, Strip]:
    """By line of the pane, where line 0 is the title."""
    row = app.fleet.rows.get(leaf.session) if leaf.session else None
    texts = {0: title(app, leaf, area.width)}
    if row is None:
        greeting = welcome(app, area.width)
        texts |= dict.fromkeys(range(1, area.height), Text())
        texts |= dict(enumerate(greeting, max(1, (area.height - len(greeting)) // 3)))
    elif leaf.session and (trouble := app.fleet.troubles.get(leaf.session.host)):
        notice = [
            Text("─" * area.width, app.look.border),
            Text(f" {one_line(trouble[0].upper() + trouble[1:])}", app.look.problem),
        ]
        texts |= dict(enumerate(notice, max(1, area.height - len(notice))))
    elif not row.is_running:
        notice = _stopped_notice(app, row, area.width)
        texts |= dict(enumerate(notice, max(1, area.height - len(notice))))
    return {line: strip_of(text, area.width, app.look.base) for line, text in texts.items()}


def _stopped_notice(app: "CcsmApp", row: SessionRow, width: int) -> list[Text]:
    look = app.look
    state, verb = ("Asleep", "wakes") if row.status == "asleep" else ("Stopped", "resumes")
    problem = Text(one_line(row.problem or ""), look.problem).wrap(app.console, max(1, width - 2))
    return [
        Text("─" * width, look.border),
        *(Text(" ").append_text(line) for line in problem[:_MOST_PROBLEM_LINES] if line.plain),
        Text.assemble((f" {state}. ", look.strong), ("Enter", look.accent), f" or a click {verb} it."),
    ]
