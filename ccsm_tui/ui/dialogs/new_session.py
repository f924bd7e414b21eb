import shlex
from typing import TYPE_CHECKING

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal
from textual.widget import Widget
from textual.widgets import Label

from ccsm_tui.errors import CcsmError
from ccsm_tui.protocol.layout import SessionKey
from ccsm_tui.protocol.places import Machine
from ccsm_tui.protocol.sessions import NewSession
from ccsm_tui.ui import opening
from ccsm_tui.ui.dialogs.base import Dialog, Field
from ccsm_tui.ui.dialogs.folder_picker import FolderPicker
from ccsm_tui.ui.dialogs.options import AnyOf, OneOf
from ccsm_tui.ui.fleet import LOCAL

if TYPE_CHECKING:
    from ccsm_tui.ui.app import CcsmApp

_ROWS = {"folder": ("Folder",), "workspace": ("Repos", "Clone"), "worktree": ("Branch", "Folder")}
_ALWAYS = ("CLI", "Name", "Place")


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
        Horizontal > Label.here { color: $secondary; text-style: bold; }
        Input, OneOf, FolderPicker { width: 1fr; }
    }
    """

    def __init__(self, app: "CcsmApp", host: str, machine: Machine) -> None:
        super().__init__(
            f"New session{f' on {host}' if host else ''}", "←→ choose · Tab next · Enter start · Esc cancel"
        )
        self._ccsm, self._host, self._has_saved_repos = app, host, bool(machine.repos)
        installed, recent = machine.installed, [key for key in app.fleet.by_last_use() if key.host == host]
        default = next(filter(installed.get, (machine.default_cli, *installed)), machine.default_cli)
        self._cli = OneOf(list(installed), default, dim=[name for name in installed if not installed[name]])
        self._name_field, self._place = Field(placeholder="optional"), OneOf(list(_ROWS), "folder")
        self._repos, self._urls = AnyOf(machine.repos), Field(placeholder="URLs or paths, with spaces between")
        self._branch = Field(placeholder="new or existing")
        folders = list(dict.fromkeys(app.fleet.rows[key].cwd for key in recent))
        cwd = app.cwd if host == LOCAL else next(iter(folders), machine.home)
        self._folder = FolderPicker(app.fleet.links[host], cwd, machine.home, folders)
        fields = (self._cli, self._name_field, self._place, self._repos, self._urls, self._branch, self._folder)
        captions = (*_ALWAYS, "Repos", "Clone", "Branch", "Folder")
        self._rows = {name: Horizontal(Label(name), field) for name, field in zip(captions, fields, strict=True)}

    def body(self) -> ComposeResult:
        self.on_one_of_changed()
        yield from self._rows.values()

    def on_one_of_changed(self) -> None:
        for caption, row in self._rows.items():
            is_wanted = caption in (*_ALWAYS, *_ROWS[self._place.chosen])
            row.display = is_wanted and (caption != "Repos" or self._has_saved_repos)

    @property
    def focus_chain(self) -> list[Widget]:
        """Textual's goes by position, which a row that has just appeared does not have when a Tab is typed ahead."""
        return [field for row in self._rows.values() if row.display for field in row.query("*") if field.can_focus]

    def on_descendant_focus(self, event: events.DescendantFocus) -> None:
        around: list[Widget] = [node for node in event.widget.ancestors if isinstance(node, Horizontal)]
        for row in self._rows.values():
            row.query_one(Label).set_class(row in around, "here")

    def on_key(self, event: events.Key) -> None:
        if self.focused is self._cli and event.is_printable and event.key != "space":
            self._name_field.select_on_focus = False
            self.set_focus(self._name_field)
            self._name_field.insert_text_at_cursor(event.character or "")

    async def action_start(self) -> None:
        name, size = self._name_field.value.strip() or None, self._ccsm.panes.focused_size
        request = NewSession(self._folder.folder, self._cli.chosen, name, size=size)
        if self._place.chosen == "folder":
            await self.attempt(self._ccsm.start(request, self._host))
        else:
            self._ccsm.router.run(lambda app: self._start_in_new_place(request))

    async def _start_in_new_place(self, request: NewSession) -> None:
        try:
            if self._place.chosen == "workspace":
                request.workspace, request.repos = True, [*self._repos.ticked, *shlex.split(self._urls.value)]
            elif not (branch := self._branch.value.strip()):
                raise ValueError("give the worktree a branch")
            else:
                request.worktree = branch
        except ValueError as error:
            self.show_problem(CcsmError(str(error)))
            return
        box = self.query_one("#box")
        focused, box.display = self.focused, False
        if key := await opening.start_in_new_place(self._ccsm, request, self._host):
            self.answer(key)
        box.display = True
        self.set_focus(focused)
