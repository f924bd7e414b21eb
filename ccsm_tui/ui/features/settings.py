"""The settings screen, and applying edits to `config.toml` as they are saved."""

from typing import TYPE_CHECKING

from ccsm_tui.protocol.settings import SettingsChanged
from ccsm_tui.ui.actions import Action

if TYPE_CHECKING:
    from ccsm_tui.ui.app import CcsmApp


def install(app: "CcsmApp") -> None:
    def on_changed(event: SettingsChanged) -> None:
        for problem in [event.problem] if event.problem else app.apply_settings(event.settings):
            app.report(f"{problem}. The last good settings stay in use.")
        app.redraw()

    app.fleet.local.listen(SettingsChanged, on_changed)


async def _open(app: "CcsmApp") -> None:
    from ccsm_tui.ui.dialogs.settings import SettingsMenu

    await SettingsMenu(app).run()


ACTIONS = [Action("settings", "Settings", "App", ("S",), _open, "settings")]
