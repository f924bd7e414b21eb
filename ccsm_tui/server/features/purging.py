"""`ccsm rm --purge`: removing a session together with its transcript and ccsm's copies."""

import asyncio

from ccsm_tui.agents.storages import STORAGES
from ccsm_tui.errors import CcsmError
from ccsm_tui.protocol.safety import Purge, PurgeSession
from ccsm_tui.safety import files, recovery, removal
from ccsm_tui.safety.errors import explained
from ccsm_tui.server import openings
from ccsm_tui.server.connection import Connection
from ccsm_tui.server.core import Server
from ccsm_tui.server.session import Session
from ccsm_tui.server.tracking import doubt_text


def install(server: Server) -> None:
    server.handle(PurgeSession, _purge)


async def _purge(connection: Connection, request: PurgeSession) -> Purge:
    server = connection.server
    session = server.sessions.find(request.session)
    guid = session.record.guid
    _require_sole_owner(server, session)
    if not request.dry_run:
        await server.lifecycle.stop(session)
    async with session.transition:
        _require_sole_owner(server, session)
        if guid != session.record.guid:
            raise CcsmError(f"{session.label} has just changed to another conversation; nothing was deleted")
        result = Purge([], {})
        if guid and session.record.kind in STORAGES:
            if not session.agent:
                await openings.require_closed(server.sessions, session, server.lifecycle.home_of(session), guid)
            result = await asyncio.to_thread(_delete, server, session, guid, request.dry_run)
        result.earlier = [old.guid for old in session.record.earlier]
        if not request.dry_run:
            server.sessions.remove(session)
            if guid:
                server.sessions.purged.emit(guid)
    return result


def _require_sole_owner(server: Server, session: Session) -> None:
    if doubt := doubt_text(session):
        raise CcsmError(f"nothing was deleted; {doubt}")
    for other in server.sessions:
        uses_it = session.record.guid and session.record.guid in (other.record.guid, other.record.fork_of)
        if other is not session and uses_it and server.lifecycle.home_of(other) == server.lifecycle.home_of(session):
            raise CcsmError(f"{other.label} needs the same conversation; nothing was deleted")


def _delete(server: Server, session: Session, guid: str, dry_run: bool) -> Purge:
    vault, prompts = server.lifecycle.vault, recovery.prompt_file(server.paths.data, guid).parent
    with vault.lock, explained("delete the conversation"):
        found = removal.of_conversation(vault, server.lifecycle.conversation_of(session, guid))
        found.going.extend(files.files_under([prompts]))
        found.folders.append(prompts)
        if not dry_run:
            removal.purge(found)
    return Purge(list(map(str, found.going)), {str(path): by for path, by in found.staying.items()})
