"""The palette, the help, and leaving."""

from typing import TYPE_CHECKING

from ccsm_tui.ui.actions import Action

if TYPE_CHECKING:
    from ccsm_tui.ui.app import CcsmApp


async def _palette(app: "CcsmApp") -> None:
    from ccsm_tui.ui.dialogs.chooser import Choice, Chooser

    listed = [action for action in app.actions.values() if action.listed]
    choices = [Choice(action.title, app.keymap.describe(action.id), action) for action in listed]
    if chosen := await app.ask(Chooser("Commands", choices)):
        app.router.run(chosen.run)


async def _help(app: "CcsmApp") -> None:
    from ccsm_tui.ui.dialogs.help import Help

    await app.ask(Help(app))


def _detach(app: "CcsmApp") -> None:
    running = sum(row.is_running for row in app.fleet.rows.values())
    app.exit(f"Detached. Sessions still running: {running}. Run `ccsm` to come back." if running else None)


ACTIONS = [
    Action("palette", "Command palette", "App", ("p",), _palette, "palette"),
    Action("detach", "Detach; agents keep running", "App", ("d",), _detach, "detach"),
    Action("help", "Help", "App", ("?",), _help, "help"),
]
