"""Starting, renaming, stopping and putting away sessions."""

import contextlib
from typing import TYPE_CHECKING

from ccsm_tui.errors import CcsmError
from ccsm_tui.protocol.places import DescribeMachine
from ccsm_tui.protocol.sessions import ArchiveSession, ForkSession, RemoveSession, RenameSession, StopSession
from ccsm_tui.protocol.status import AtStake
from ccsm_tui.ui.actions import Action
from ccsm_tui.ui.features.common import choose, confirmed, current, host_in_view, may_interrupt
from ccsm_tui.ui.features.places import offer_to_delete

if TYPE_CHECKING:
    from ccsm_tui.ui.app import CcsmApp


async def _new_elsewhere(app: "CcsmApp") -> None:
    hosts = [(host or app.settings.machine_name, app.fleet.troubles.get(host, ""), (host,)) for host in app.fleet.links]
    if chosen := await choose(app, "New session on", hosts):
        await _new(app, *chosen)


async def _new(app: "CcsmApp", host: str | None = None) -> None:
    from ccsm_tui.ui.dialogs.new_session import NewSessionDialog

    host = host_in_view(app) if host is None else host
    await app.ask(NewSessionDialog(app, host, await app.fleet.links[host].call(DescribeMachine())))


async def _rename(app: "CcsmApp") -> None:
    from ccsm_tui.ui.dialogs.prompt import Prompt

    if app.sidebar.heading:
        app.router.run(app.actions["rename_folder"].run)
        return
    key, row = current(app)
    link = app.fleet.links[key.host]
    await app.ask(
        Prompt(
            f"Rename session {row.index}",
            row.name,
            lambda name: link.call(RenameSession(str(row.index), name)),
        )
    )


async def _may_end(app: "CcsmApp", verb: str) -> bool:
    key, row = current(app)
    if row.status in ("idle", "done", "error"):
        with contextlib.suppress(CcsmError):  # an older server cannot tell
            if loss := await app.fleet.links[key.host].call(AtStake(row.name)):
                return await confirmed(app, f"{row.name} {loss}. {verb} it anyway?", verb)
    return await may_interrupt(app, row, verb)


async def _stop(app: "CcsmApp") -> None:
    key, row = current(app)
    if await _may_end(app, "Stop"):
        app.spawn(app.fleet.links[key.host].call(StopSession(row.name)))


async def _archive(app: "CcsmApp") -> None:
    key, row = current(app)
    if row.archived or await _may_end(app, "Archive"):
        app.spawn(app.fleet.links[key.host].call(ArchiveSession(row.name, not row.archived)))
        if not row.archived:
            app.panes.forget(key)
            app.footer.flash(f"Archived {row.name}. {app.keymap.describe('archive_view')} shows the archive.")


async def _remove(app: "CcsmApp") -> None:
    if app.sidebar.heading:
        app.router.run(app.actions["remove_folder"].run)
        return
    key, row = current(app)

    async def remove() -> None:
        await (link := app.fleet.links[key.host]).call(RemoveSession(row.name))
        app.router.run(lambda app: offer_to_delete(app, link, row.cwd))

    what = "Stop and remove" if row.is_running else "Remove"
    if await confirmed(app, f"{what} {row.name}? Its folder and its conversation stay on disk.", "Remove"):
        app.spawn(remove())


def _fork(app: "CcsmApp") -> None:
    key, row = current(app)
    app.spawn(app.start(ForkSession(row.name), key.host))


ACTIONS = [
    Action("new_session", "New session", "Sessions", ("n",), _new, "new"),
    Action("new_session_on", "New session on another machine", "Sessions", (), _new_elsewhere),
    Action("rename", "Rename the session", "Sessions", (",",), _rename, "rename"),
    Action("stop", "Stop the session", "Sessions", ("x",), _stop, "stop"),
    Action("resume", "Resume the session", "Sessions", ("enter",), lambda app: app.resume(current(app)[0])),
    Action("archive", "Archive the session, or bring it back", "Sessions", ("A",), _archive),
    Action("remove", "Remove the session", "Sessions", ("X",), _remove),
    Action("fork", "Fork the conversation into a new session", "Conversations", ("F",), _fork),
]
