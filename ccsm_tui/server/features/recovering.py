"""Carrying on the work of a conversation whose transcript is gone for good."""

import asyncio
from pathlib import Path

from ccsm_tui.agents.storages import STORAGES
from ccsm_tui.delivery import wording
from ccsm_tui.errors import CcsmError
from ccsm_tui.protocol.rows import SessionRow
from ccsm_tui.protocol.safety import PrepareRecovery, Recover, RecoveryPrompt, SaveRecovery
from ccsm_tui.safety import recovery
from ccsm_tui.safety.errors import explained
from ccsm_tui.server import folders
from ccsm_tui.server.connection import Connection
from ccsm_tui.server.core import Server
from ccsm_tui.server.couriers import couriers_of
from ccsm_tui.server.session import Session
from ccsm_tui.server.tracking import switch


def install(server: Server) -> None:
    server.handle(PrepareRecovery, _prepare)
    server.handle(SaveRecovery, _save)
    server.handle(Recover, _recover)


async def _lost(server: Server, session: Session) -> tuple[str, Path]:
    """The GUID of its lost conversation, and the file for the prompt."""
    record, lifecycle = session.record, server.lifecycle
    guid = record.guid if record.has_transcript else record.fork_of
    if record.kind not in STORAGES or not guid:
        raise CcsmError(f"{session.label} has no conversation to recover")
    if session.agent:
        raise CcsmError(f"{session.label} is running; there is nothing to recover")
    home, parts = lifecycle.home_of(session), STORAGES[record.kind].parts
    for folder in (home, lifecycle.vault.shelf(record.kind, home)):
        if await asyncio.to_thread(parts, folder, guid, record.cwd):
            raise CcsmError(f"the conversation of {session.label} is not lost; `ccsm {session.index}` resumes it")
    return guid, recovery.prompt_file(server.paths.data, guid)


def _read(file: Path) -> RecoveryPrompt:
    with explained("read the recovery prompt"):
        return RecoveryPrompt(str(file), file.read_text(encoding="utf-8-sig", errors="replace"))


async def _write(file: Path, text: str) -> RecoveryPrompt:
    with explained("write the recovery prompt"):
        await asyncio.to_thread(recovery.save, file, text)
    return RecoveryPrompt(str(file), text)


async def _prepare(connection: Connection, request: PrepareRecovery) -> RecoveryPrompt:
    server, lifecycle = connection.server, connection.server.lifecycle
    session = server.sessions.find(request.session)
    guid, file = await _lost(server, session)
    if file.exists() and not request.rebuild:
        return _read(file)
    lost, screen = lifecycle.conversation_of(session, guid), lifecycle.pane_of(session).emulator.text(False)
    shelf = lifecycle.vault.shelf(lost.kind, lost.home)
    return await _write(file, await asyncio.to_thread(recovery.build, lost, shelf, session.record.name, screen))


async def _save(connection: Connection, request: SaveRecovery) -> RecoveryPrompt:
    _, file = await _lost(connection.server, connection.server.sessions.find(request.session))
    return await _write(file, request.text)


async def _recover(connection: Connection, request: Recover) -> SessionRow:
    server = connection.server
    session = server.sessions.find(request.session)
    async with session.transition:
        text = wording.cleaned(_read((await _lost(server, session))[1]).text)
        folders.require(session)
        lost = session.record
        switch(server, session, None)
    try:
        await server.lifecycle.resume(session, connection.environment)
    except CcsmError:
        kept = {name: getattr(lost, name) for name in ("guid", "has_transcript", "earlier", "fork_of")}
        server.sessions.update(session, **kept)
        raise
    # Typed in once the agent is ready. As an argument, anyone on the machine could read it.
    couriers_of(server).send(session, text, "user", connection.environment)
    return session.row()
