"""Moving a session to a lighter copy of its conversation, and back; and starting another from a summary of it."""

from typing import Any

import msgspec

from ccsm_tui.context import wording
from ccsm_tui.context.copying import WHOLE_TURNS
from ccsm_tui.delivery.wording import cleaned
from ccsm_tui.errors import CcsmError
from ccsm_tui.protocol import context as requests
from ccsm_tui.protocol.rows import SessionRow
from ccsm_tui.server import environment, openings
from ccsm_tui.server.connection import Connection
from ccsm_tui.server.context.lineage import lineage_of
from ccsm_tui.server.context.reading import reading_of
from ccsm_tui.server.core import Server
from ccsm_tui.server.couriers import couriers_of
from ccsm_tui.server.session import Session
from ccsm_tui.server.tracking import switch
from ccsm_tui.server.watch import watch_of


def install(server: Server) -> None:
    server.handle(requests.Trim, _trim)
    server.handle(requests.GoBack, _go_back)
    server.handle(requests.Summarise, _summarise)
    server.handle(requests.Refresh, _refresh)


def _require_at_rest(server: Server, session: Session) -> None:
    watch_of(server).judge(session)
    if tracker := session.tracker:
        busy = f"is {session.status}" if session.status in ("working", "waiting") else None
        work = tracker.background_work()
        if reason := busy or (tracker.has_draft() and "holds a draft") or (work and f"is running {work}"):
            raise CcsmError(f"{session.label} {reason}, and would have to be restarted; wait, or stop it first")


async def _copy(server: Server, session: Session, dry_run: bool) -> requests.Copied:
    conversation = await reading_of(server).conversation_of(session)
    home = str(conversation.home)
    how = {"home": home, "written_in": home, "cwd": session.record.cwd, "trim": True, "dry_run": dry_run}
    copied = msgspec.convert(await reading_of(server).work("copy", where=conversation.plain(), **how), requests.Copied)
    return msgspec.structs.replace(copied, guid=None) if dry_run else copied


async def _trim(connection: Connection, request: requests.Trim) -> requests.Copied:
    server = connection.server
    session = server.sessions.find(request.session)
    if request.dry_run:
        return await _copy(server, session, dry_run=True)
    if not (await _copy(server, session, dry_run=True)).stubs:
        raise CcsmError(f"{session.label} has nothing bulky before its last {WHOLE_TURNS} turns, which are kept whole")
    _require_at_rest(server, session)
    was_running = session.agent is not None
    await server.lifecycle.stop(session, still_wanted=True)
    try:
        async with session.transition:
            original = await reading_of(server).conversation_of(session)
            if session.agent:
                raise CcsmError(f"{session.label} was resumed meanwhile; nothing was changed")
            await openings.require_closed(server.sessions, session, original.home, original.guid)
            copied = await _copy(server, session, dry_run=False)
            lineage_of(server).record(str(copied.guid), original.guid, "trim")
            switch(server, session, copied.guid)
    finally:
        if was_running:
            await server.lifecycle.resume(session, connection.environment)
    return copied


async def _go_back(connection: Connection, request: requests.GoBack) -> SessionRow:
    server = connection.server
    session = server.sessions.find(request.session)
    if not session.record.earlier:
        raise CcsmError(f"{session.label} has had no other conversation")
    _require_at_rest(server, session)
    guid, was_running = session.record.earlier[-1].guid, session.agent is not None
    openings.require_unclaimed(
        server.sessions, session, server.lifecycle.home_of, server.lifecycle.home_of(session), guid
    )
    await server.lifecycle.stop(session, still_wanted=True)
    async with session.transition:
        switch(server, session, guid)
    if was_running:
        await server.lifecycle.resume(session, connection.environment)
    return session.row()


async def _summarise(connection: Connection, request: requests.Summarise) -> str:
    reading, session = reading_of(connection.server), connection.server.sessions.find(request.session)
    digested = await reading.digest(await reading.conversation_of(session))
    return wording.refresh(digested.digest, session.record.name, session.record.cwd)


async def _refresh(connection: Connection, request: requests.Refresh) -> SessionRow:
    server, client, text = connection.server, connection.environment, cleaned(request.text)
    old = server.sessions.find(request.session).record
    fields: dict[str, Any] = {name: getattr(old, name) for name in ("cwd", "size", "folder", "base")}
    if is_same := (name := (request.cli or old.cli).lower()) == old.cli:
        fields |= {name: getattr(old, name) for name in ("cli", "kind", "command", "env", "home")}
    else:
        cli = server.settings.require().cli(name)
        fields |= {"cli": name, "kind": cli.kind, "env": environment.config_folders(client, cli)}
    if fields["kind"] == "custom":
        raise CcsmError(f"{name} is not an agent that ccsm can hand a prompt to")
    session = await server.lifecycle.create(server.sessions.draft(request.name, **fields), client, old.args * is_same)
    if old.guid:
        lineage_of(server).record_when_known(session, old.guid, "refresh")
    couriers_of(server).send(session, text, "user", client)
    return session.row()
