"""Folders, order, the filter and the archive."""

from typing import TYPE_CHECKING

from ccsm_tui.errors import CcsmError
from ccsm_tui.protocol.folders import (
    UNSORTED,
    AddFolder,
    Folder,
    FoldersChanged,
    ListFolders,
    MoveSession,
    RemoveFolder,
    RenameFolder,
)
from ccsm_tui.ui.actions import Action
from ccsm_tui.ui.features.common import confirmed, current, host_in_view
from ccsm_tui.ui.sidebar import editing
from ccsm_tui.ui.sidebar.outline import Heading

if TYPE_CHECKING:
    from ccsm_tui.ui.app import CcsmApp


def install(app: "CcsmApp") -> None:
    def show(folders: list[Folder]) -> None:
        app.sidebar.folders = folders
        app.sidebar.redraw()

    async def fetch() -> None:
        show(await app.fleet.local.call(ListFolders()))

    def stay_in_archive() -> None:
        if app.sidebar.shows_archive and not app.sidebar.heading:
            editing.keep_cursor_listed(app)

    app.fleet.listeners.append(stay_in_archive)
    app.fleet.local.listen(FoldersChanged, lambda event: show(event.folders))
    app.spawn(fetch())


async def _move(app: "CcsmApp") -> None:
    from ccsm_tui.ui.dialogs.chooser import Choice, Chooser

    key, row = current(app)
    here = row.folder or UNSORTED
    choices = [Choice(folder.name, "here now" * (folder.name == here), folder.name) for folder in app.sidebar.folders]
    chooser = Chooser(f"Move {row.name} to", choices, lambda name: Choice(name, "new folder", name))
    if folder := await app.ask(chooser):
        await app.fleet.links[key.host].call(MoveSession(row.name, folder))


async def _add(app: "CcsmApp") -> None:
    from ccsm_tui.ui.dialogs.prompt import Prompt

    await app.ask(Prompt("New folder", "", lambda name: app.fleet.local.call(AddFolder(name))))


def _folder_at_cursor(app: "CcsmApp") -> str:
    if host_in_view(app):
        raise CcsmError("Another machine's group is named in config.toml, under hosts")
    return app.sidebar.heading.name if app.sidebar.heading else current(app)[1].folder or UNSORTED


async def _rename(app: "CcsmApp") -> None:
    from ccsm_tui.ui.dialogs.prompt import Prompt

    folder = _folder_at_cursor(app)

    async def rename(name: str) -> None:
        was_at_cursor = app.sidebar.heading
        await app.fleet.local.call(RenameFolder(folder, name))
        if was_at_cursor:
            app.sidebar.go_to(Heading(name.strip()))

    await app.ask(Prompt("Rename folder", folder, rename))


async def _remove(app: "CcsmApp") -> None:
    folder = _folder_at_cursor(app)
    if folder == UNSORTED or await confirmed(app, f"Remove the folder {folder}? Its sessions are kept.", "Remove"):
        await app.fleet.local.call(RemoveFolder(folder))


def _filter(app: "CcsmApp") -> None:
    app.sidebar.filter_text, app.sidebar.is_typing = "", True
    app.focus_sidebar(True)


def _archive_view(app: "CcsmApp") -> None:
    app.sidebar.shows_archive = not app.sidebar.shows_archive
    app.focus_sidebar(True)
    editing.keep_cursor_listed(app)


ACTIONS = [
    Action("filter", "Filter the sidebar", "Organise", ("/",), _filter, "filter"),
    Action("move", "Move the session to a folder", "Organise", ("f",), _move, "folder"),
    Action("move_up", "Move it up the sidebar", "Organise", ("K",), lambda app: editing.reorder(app, -1)),
    Action("move_down", "Move it down the sidebar", "Organise", ("J",), lambda app: editing.reorder(app, 1)),
    Action("new_folder", "New folder", "Organise", ("N",), _add),
    Action("rename_folder", "Rename the folder", "Organise", (), _rename),
    Action("remove_folder", "Remove the folder, keeping its sessions", "Organise", (), _remove),
    Action("archive_view", "Show the archive", "Organise", ("v",), _archive_view, "archive"),
]
