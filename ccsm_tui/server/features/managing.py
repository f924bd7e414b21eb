"""Requests that list, read, stop and put away sessions."""

from ccsm_tui.protocol import sessions as requests
from ccsm_tui.protocol.rows import SessionRow
from ccsm_tui.server.connection import Connection
from ccsm_tui.server.core import Server
from ccsm_tui.server.session import Session


def install(server: Server) -> None:
    sessions, lifecycle = server.sessions, server.lifecycle

    def list_rows(connection: Connection, request: requests.ListSessions) -> list[SessionRow]:
        return [session.row() for session in sessions if request.include_archived or not session.record.archived]

    def read(connection: Connection, request: requests.ReadSession) -> list[str]:
        return lifecycle.pane_of(sessions.find(request.session)).emulator.text(request.scrollback)

    def send_raw(connection: Connection, request: requests.SendRaw) -> None:
        session = sessions.find(request.session)
        lifecycle.pane_of(session).write(request.data)
        sessions.typed_in.emit(session)

    def rename(connection: Connection, request: requests.RenameSession) -> SessionRow:
        session = sessions.find(request.session)
        sessions.update(session, name=sessions.free_name(request.name, owner=session))
        return session.row()

    async def end(session: Session) -> None:
        await lifecycle.stop(session)
        if session.record.asleep:  # or the next prompt would start it again
            sessions.update(session, asleep=False)
            sessions.set_status(session, "stopped")

    async def stop(connection: Connection, request: requests.StopSession) -> SessionRow:
        session = sessions.find(request.session)
        await end(session)
        return session.row()

    async def archive(connection: Connection, request: requests.ArchiveSession) -> SessionRow:
        session = sessions.find(request.session)
        if request.archived:
            await end(session)
        sessions.update(session, archived=request.archived)
        return session.row()

    async def remove(connection: Connection, request: requests.RemoveSession) -> None:
        session = sessions.find(request.session)
        await lifecycle.stop(session)
        sessions.remove(session)

    server.handle(requests.ListSessions, list_rows)
    server.handle(requests.GetSession, lambda connection, request: sessions.find(request.session).row())
    server.handle(requests.ReadSession, read)
    server.handle(requests.SendRaw, send_raw)
    server.handle(requests.RenameSession, rename)
    server.handle(requests.StopSession, stop)
    server.handle(requests.ArchiveSession, archive)
    server.handle(requests.RemoveSession, remove)
