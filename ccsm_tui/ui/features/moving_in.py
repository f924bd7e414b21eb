"""The offer to bring over the sessions of the tools that ccsm replaces."""

from typing import TYPE_CHECKING

from ccsm_tui.protocol.moving_in import ListPredecessors, MoveIn
from ccsm_tui.text import counted
from ccsm_tui.ui.actions import Action

if TYPE_CHECKING:
    from ccsm_tui.ui.app import CcsmApp


def install(app: "CcsmApp") -> None:
    async def offer() -> None:
        if titles := await app.fleet.local.call(ListPredecessors()):
            app.welcome_offers["move_in"] = f"Import from {' and '.join(titles)}"
            app.redraw()

    if not app.fleet.rows:
        app.spawn(offer())


async def _move_in(app: "CcsmApp") -> None:
    results = await app.fleet.local.call(MoveIn())
    app.welcome_offers.pop("move_in", None)
    app.footer.flash(f"Imported {counted(sum(result.sessions for result in results), 'session')}")
    if problems := [problem for result in results for problem in result.problems]:
        more = f" ({len(problems) - 1} more)" if problems[1:] else ""
        app.report(problems[0] + more)
    if app.panes.focused is None and app.sidebar.order:
        app.panes.show(app.sidebar.order[0])


ACTIONS = [Action("move_in", "Import from the browser ccsm and ClaudeCM", "App", ("M",), _move_in)]
