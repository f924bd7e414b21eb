import os
import shutil
from typing import TYPE_CHECKING

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal
from textual.content import Content
from textual.style import Style
from textual.widget import Widget
from textual.widgets import Label

from ccsm_tui.protocol.layout import SessionKey
from ccsm_tui.protocol.sessions import NewSession
from ccsm_tui.text import one_line
from ccsm_tui.ui.dialogs.base import Dialog, Field
from ccsm_tui.ui.dialogs.folder_picker import FolderPicker
from ccsm_tui.ui.fleet import LOCAL

if TYPE_CHECKING:
    from ccsm_tui.ui.app import CcsmApp


class CliPicker(Widget, can_focus=True):
    """The CLIs side by side. Those that are not installed are dim."""

    ALLOW_SELECT = False
    BINDINGS = [Binding("left", "move(-1)"), Binding("right,space", "move(1)")]
    DEFAULT_CSS = "CliPicker { height: auto; }"

    def __init__(self, installed: dict[str, bool], default: str) -> None:
        super().__init__()
        self._installed = installed
        self.chosen = default if installed[default] else next(filter(installed.get, installed), default)

    def render(self) -> Content:
        return Content(" ").join(
            Content(f"\N{NO-BREAK SPACE}{one_line(name)}\N{NO-BREAK SPACE}").stylize(
                Style(reverse=name == self.chosen, dim=not installed) + Style.from_meta({"cli": name})
            )
            for name, installed in self._installed.items()
        )

    def action_move(self, by: int) -> None:
        names = list(self._installed)
        self.chosen = names[(names.index(self.chosen) + by) % len(names)]
        self.refresh()

    def on_click(self, event: events.Click) -> None:
        self.chosen = event.style.meta.get("cli", self.chosen)
        self.refresh()


class NewSessionDialog(Dialog[SessionKey]):
    BINDINGS = [
        Binding("enter", "start", priority=True),
        Binding("down", "app.focus_next"),
        Binding("up", "app.focus_previous"),
    ]
    DEFAULT_CSS = """
    NewSessionDialog {
        & > #box { padding: 1 2 0 2; }
        Horizontal { height: auto; margin-bottom: 1; }
        Horizontal > Label { width: 8; text-style: dim; }
        Horizontal:focus-within > Label { color: $secondary; text-style: bold; }
        Input, CliPicker, FolderPicker { width: 1fr; }
    }
    """

    def __init__(self, app: "CcsmApp") -> None:
        super().__init__("New session", "←→ CLI · Tab next · Enter start · Esc cancel")
        self._ccsm = app
        commands = {name: os.path.expanduser(cli.command or "sh") for name, cli in app.settings.clis.items()}
        installed = {name: bool(shutil.which(command)) for name, command in commands.items()}
        recent = [app.fleet.rows[key].cwd for key in app.fleet.by_last_use() if key.host == LOCAL]
        self._cli = CliPicker(installed, app.settings.default_cli)
        self._name_field = Field(placeholder="optional")
        self._folder = FolderPicker(app.cwd, list(dict.fromkeys(recent)))

    def body(self) -> ComposeResult:
        for caption, widget in (("CLI", self._cli), ("Name", self._name_field), ("Folder", self._folder)):
            yield Horizontal(Label(caption), widget)

    def on_key(self, event: events.Key) -> None:
        if self.focused is self._cli and event.is_printable and event.key != "space":
            self._name_field.select_on_focus = False
            self.set_focus(self._name_field)
            self._name_field.insert_text_at_cursor(event.character or "")

    async def action_start(self) -> None:
        name, size = self._name_field.value.strip() or None, self._ccsm.panes.focused_size
        await self.attempt(self._ccsm.start(NewSession(self._folder.folder, self._cli.chosen, name, size=size)))
