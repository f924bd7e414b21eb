"""What the app does first: start or resume what the command line asked for, or find this folder's session."""

from typing import TYPE_CHECKING, NamedTuple

from msgspec import structs

from ccsm_tui.errors import CcsmError
from ccsm_tui.protocol.layout import SessionKey
from ccsm_tui.protocol.sessions import ForkSession, GetSession, NewSession, ResumeSession
from ccsm_tui.text import short_path
from ccsm_tui.ui.fleet import LOCAL

if TYPE_CHECKING:
    from ccsm_tui.ui.app import CcsmApp


class Opening(NamedTuple):
    cwd: str
    start: NewSession | ForkSession | ResumeSession | None = None
    action: str | None = None
    has_folder: bool = True  # False on another machine, where `cwd` is only the home folder


async def start_requested(app: "CcsmApp", request: NewSession | ForkSession | ResumeSession) -> None:
    if isinstance(request, ResumeSession):
        key = SessionKey(LOCAL, (await app.fleet.local.call(GetSession(request.session))).index)
        app.panes.show(key)
        app.resume(key)
        return
    if isinstance(request, NewSession):
        request = structs.replace(request, size=app.panes.focused_size)
        if request.workspace or request.worktree is not None:
            if not await start_in_new_place(app, request, LOCAL):
                raise CcsmError("no session was started")
            return
    await app.start(request)


async def start_in_new_place(app: "CcsmApp", request: NewSession, host: str) -> SessionKey | None:
    from ccsm_tui.ui.dialogs.preparing import PreparingDialog

    title = "Preparing a workspace" if request.workspace else "Preparing a worktree"
    return await app.ask(PreparingDialog(app, title, app.fleet.links[host], lambda: app.start(request, host)))


def show_this_folder(app: "CcsmApp", has_folder: bool) -> None:
    if not has_folder:
        for key in app.fleet.by_last_use()[: app.panes.focused is None]:
            app.panes.show(key)
        return
    here = [key for key in app.fleet.by_last_use() if key.host == LOCAL and app.fleet.rows[key].cwd == app.cwd]
    if here:
        app.panes.show(here[0])
    if len(here) > 1:
        app.router.run(lambda app: _choose_among(app, here))
    elif not here and app.fleet.by_last_use():
        app.router.run(_offer_to_begin)


async def _choose_among(app: "CcsmApp", keys: list[SessionKey]) -> None:
    from ccsm_tui.ui.features.navigation import choose_session

    await choose_session(app, f"Sessions in {short_path(app.cwd)}", keys)


async def _offer_to_begin(app: "CcsmApp") -> None:
    from ccsm_tui.ui.dialogs.chooser import Choice, Chooser

    offered = [app.actions[name] for name in ("new_session", "import_history", "go_to") if name in app.actions]
    choices = [Choice(action.title, app.keymap.describe(action.id), action) for action in offered]
    if action := await app.ask(Chooser(f"No session in {short_path(app.cwd)} yet", choices)):
        app.router.run(action.run)
