"""Requests that start a child: new, fork and resume."""

import asyncio
import contextlib
import os

from ccsm_tui.agents.launchers import LAUNCHERS
from ccsm_tui.errors import CcsmError
from ccsm_tui.protocol.context import Branch
from ccsm_tui.protocol.rows import SessionRow
from ccsm_tui.protocol.sessions import ForkSession, NewSession, ResumeAll, ResumeSession
from ccsm_tui.server import environment, preparing
from ccsm_tui.server.connection import Connection
from ccsm_tui.server.context.lineage import lineage_of
from ccsm_tui.server.core import Server
from ccsm_tui.server.features.snapshots import branch
from ccsm_tui.server.session import Session
from ccsm_tui.server.tracking import doubt_text
from ccsm_tui.store.records import SessionRecord
from ccsm_tui.store.settings import Cli
from ccsm_tui.terminal.emulator import MOST_COLUMNS, MOST_LINES, fit

# How many agents a restore has starting up at one time, and how long it waits for a slow one.
_AT_ONCE, _LONGEST_TURN_SECONDS = 3, 10


def install(server: Server) -> None:
    server.handle(NewSession, _new)
    server.handle(ForkSession, _fork)
    server.handle(ResumeSession, _resume)
    turns = asyncio.Semaphore(_AT_ONCE)
    server.handle(ResumeAll, lambda connection, request: _resume_all(connection, turns))


async def _new(connection: Connection, request: NewSession) -> SessionRow:
    server, settings = connection.server, connection.server.settings.require()
    if any("\0" in text for text in (request.cwd, *request.args, *request.env, *request.env.values())):
        raise CcsmError("a folder, an argument or a variable cannot hold a NUL character")
    if request.size and fit(*request.size) != request.size:
        raise CcsmError(f"a size must be between 2x1 and {MOST_COLUMNS}x{MOST_LINES}")
    command, args = None, request.args
    if request.cli is None and args:
        command, *args = args
        name = os.path.basename(command)
        cli = settings.clis.get(name, Cli())
    else:
        name = (request.cli or settings.default_cli).lower()
        cli = settings.cli(name)
    env = environment.config_folders(connection.environment, cli) | request.env

    def draft(start: preparing.Start) -> SessionRecord:
        fields = {"cli": name, "kind": cli.kind, "command": command, "env": env, **start._asdict()}
        record = server.sessions.draft(request.name, **fields)
        record.size = request.size or record.size
        return record

    if request.workspace or request.worktree:  # a wrong name or a missing CLI should not cost a clone
        server.lifecycle.locate(draft(preparing.Start(request.cwd)), connection.environment)
    async with preparing.place_for(connection, request) as start:
        return (await server.lifecycle.create(draft(start), connection.environment, args)).row()


async def _fork(connection: Connection, request: ForkSession) -> SessionRow:
    server = connection.server
    session = server.sessions.find(request.session)
    parent = session.record
    if parent.kind != "custom" and not parent.has_transcript:
        raise CcsmError(f"{session.label} has no conversation to fork yet")
    if doubt := doubt_text(session):
        raise CcsmError(doubt)
    if not LAUNCHERS[parent.kind].CAN_FORK:
        return await branch(connection, Branch(str(session.index), request.name))
    inherited = {name: getattr(parent, name) for name in ("cli", "kind", "cwd", "command", "env", "size", "folder")}
    inherited |= {"home": parent.home, "base": parent.base}
    record = server.sessions.draft(request.name, **inherited)
    fork = await server.lifecycle.create(record, connection.environment, parent.args, parent.guid or "")
    if parent.guid:
        lineage_of(server).record_when_known(fork, parent.guid, "fork")
    return fork.row()


async def _resume(connection: Connection, request: ResumeSession) -> SessionRow:
    session = connection.server.sessions.find(request.session)
    await connection.server.lifecycle.resume(session, connection.environment)
    return session.row()


async def _resume_all(connection: Connection, turns: asyncio.Semaphore) -> list[SessionRow]:
    server = connection.server

    async def resume(session: Session) -> None:
        async with turns:
            if session.row().interrupted:  # the user may have dealt with it while it waited
                with contextlib.suppress(CcsmError):  # the row says why
                    await server.lifecycle.resume(session, connection.environment)
                    await _until_started(server, session)

    sessions = [session for session in server.sessions if session.row().interrupted]
    await asyncio.gather(*map(resume, sorted(sessions, key=lambda session: -session.record.last_used)))
    return [session.row() for session in sessions]


async def _until_started(server: Server, session: Session) -> None:
    changed = asyncio.Event()
    disconnect = server.sessions.changed.connect(lambda _: changed.set())
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(_LONGEST_TURN_SECONDS):
            while session.status == "starting":
                changed.clear()
                await changed.wait()
    disconnect()
