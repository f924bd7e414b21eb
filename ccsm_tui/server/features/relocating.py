"""Noticing that a session's folder has gone, and following it to where it is now."""

import asyncio
import contextlib
import os
from pathlib import Path

from msgspec import structs

from ccsm_tui.agents.storage import modified
from ccsm_tui.agents.storages import STORAGES
from ccsm_tui.errors import CcsmError
from ccsm_tui.protocol.rows import SessionRow
from ccsm_tui.protocol.safety import Relocate, SuggestFolder
from ccsm_tui.safety import relocate
from ccsm_tui.safety.errors import explained
from ccsm_tui.server import folders, openings
from ccsm_tui.server.connection import Connection
from ccsm_tui.server.core import Server
from ccsm_tui.server.features.strays import accept
from ccsm_tui.server.session import Session
from ccsm_tui.server.tracking import transcript_of
from ccsm_tui.text import short_path


def install(server: Server) -> None:
    def check(session: Session, *_: object) -> None:
        missing = folders.problem(session)
        if session.remedy == folders.REMEDY or (missing and not session.remedy):
            server.sessions.set_problem(session, missing, missing and folders.REMEDY)

    def check_all(connection: Connection) -> None:
        for session in server.sessions:
            check(session)

    server.greeted.connect(check_all)
    server.sessions.looked_at.connect(check)
    server.sessions.ended.connect(check)
    server.handle(SuggestFolder, _suggest)
    server.handle(Relocate, _relocate)


async def _suggest(connection: Connection, request: SuggestFolder) -> str | None:
    session = connection.server.sessions.find(request.session)
    record = session.record
    if os.path.isdir(record.cwd):
        return None
    transcript = transcript_of(connection.server, session, record.guid) if record.kind in STORAGES else None
    last_seen = max(record.run.started if record.run else record.created, modified(transcript) if transcript else 0)
    return await asyncio.to_thread(relocate.likely_place, record.cwd, record.inode, last_seen)


async def _relocate(connection: Connection, request: Relocate) -> list[SessionRow]:
    server = connection.server
    session = server.sessions.find(request.session)
    if "\0" in request.folder or not os.path.isdir(request.folder):
        raise CcsmError(f"the folder {short_path(request.folder)} does not exist")
    old, new = session.record.cwd, os.path.realpath(request.folder)
    if old == new:
        raise CcsmError(f"{session.label} is already in {short_path(new)}")
    await _move(server, session, old, new)
    moved = [session]
    # The project's other sessions come too, unless the old folder is still there for them.
    for other in server.sessions if not os.path.isdir(old) else ():
        if Path(other.record.cwd).is_relative_to(old):
            with contextlib.suppress(CcsmError):  # its row goes on saying that the folder is missing
                await _move(server, other, old, new)
                moved.append(other)
    return [session.row() for session in moved]


async def _move(server: Server, session: Session, old: str, new: str) -> None:
    async with session.transition:
        record, vault = session.record, server.lifecycle.vault
        fields = relocate.following(record, old, new)
        cwd, home = fields["cwd"], server.lifecycle.home_of(Session(structs.replace(record, **fields)))
        if session.agent:
            raise CcsmError(f"{session.label} is running; stop it first")
        if not os.path.isdir(cwd):
            raise CcsmError(f"the folder {cwd} does not exist")
        if record.kind in STORAGES:
            if record.guid:
                await openings.require_closed(server.sessions, session, home, record.guid)
            with explained("move the transcripts"):
                await asyncio.to_thread(vault.follow, record.kind, server.lifecycle.home_of(session), home)
                work = (vault, record.kind, home, record.cwd, cwd, record.guids)
                # They still name the old folder inside, and would otherwise be taken for strays.
                accept(server, map(str, await asyncio.to_thread(relocate.move_conversations, *work)))
        server.sessions.update(session, inode=folders.inode(cwd), **fields)
        if session.remedy == folders.REMEDY:
            server.sessions.set_problem(session, None)
