"""Showing the user the evidence for a session's conversation, and taking their choice."""

import asyncio
from pathlib import Path

from ccsm_tui.agents.guids import as_guid
from ccsm_tui.agents.identities import IDENTITIES
from ccsm_tui.agents.storage import modified
from ccsm_tui.errors import CcsmError
from ccsm_tui.protocol.rows import SessionRow
from ccsm_tui.protocol.safety import ChooseConversation, Evidence, Identify, Option
from ccsm_tui.safety.evidence import project_transcripts
from ccsm_tui.safety.excerpts import clipped, first_prompt
from ccsm_tui.server import folders, openings
from ccsm_tui.server.connection import Connection
from ccsm_tui.server.core import Server
from ccsm_tui.server.inquiry import claimed_by_others
from ccsm_tui.server.session import Session
from ccsm_tui.server.tracking import switch
from ccsm_tui.store.records import SessionRecord

_MOST_NEARBY = 8


def install(server: Server) -> None:
    server.handle(Identify, _identify)
    server.handle(ChooseConversation, _choose)


def _agent_session(server: Server, reference: str) -> Session:
    session = server.sessions.find(reference)
    if session.record.kind not in IDENTITIES:
        raise CcsmError(f"{session.label} runs {session.record.cli}, whose conversations ccsm cannot see")
    return session


async def _identify(connection: Connection, request: Identify) -> Evidence:
    server = connection.server
    return await _evidence(server, _agent_session(server, request.session))


async def _evidence(server: Server, session: Session) -> Evidence:
    record, home = session.record, server.lifecycle.home_of(session)
    shelf, claimed = server.lifecycle.vault.shelf(record.kind, home), claimed_by_others(server, session)
    evidence = await asyncio.to_thread(_read, record, home, shelf, claimed)
    holders = await asyncio.to_thread(IDENTITIES[record.kind].open_conversations, home)
    if record.guid and record.guid in holders:
        evidence.layers.append(("Open", openings.whereabouts(server.sessions, holders[record.guid])))
    return evidence


def _read(record: SessionRecord, home: Path, shelf: Path, claimed: set[str]) -> Evidence:
    find, run = IDENTITIES[record.kind].find_transcript, record.run
    project = [found for found in project_transcripts(record.kind, home, record.cwd) if found.guid not in claimed]
    roles = dict.fromkeys(filter(None, [record.guid]), "current")
    for role, guids in (
        ("candidate", record.doubt.candidates if record.doubt else []),
        ("earlier", record.guids),
        ("nearby", [found.guid for found in project if found.guid not in record.guids][:_MOST_NEARBY]),
    ):
        roles |= {guid: role for guid in guids if guid not in roles}
    options = []
    for guid, role in roles.items():
        path = find(home, guid, record.cwd) or find(shelf, guid, record.cwd)
        said = clipped(first_prompt(record.kind, home, path), 200) if path else ""
        options.append(Option(guid, role, modified(path) if path else None, said))
    layers = [("At launch", (run.assigned or "no id could be given") if run else "not started by ccsm yet")]
    if run:
        written = [found.guid for found in project if found.modified >= run.started]
        layers.append(("The process", f"{run.named}, in {run.witness}" if run.witness else "named none"))
        layers += [("Inferred from", run.inferred)] if run.inferred else []
        layers.append(("Written since", ", ".join(written[:_MOST_NEARBY]) or "no transcript of this project"))
    for source, folder in (("Transcript", home), ("ccsm's copy", shelf)):
        layers.append((source, str((record.guid and find(folder, record.guid, record.cwd)) or "none")))
    return Evidence(record.guid, record.doubt.reason if record.doubt else None, layers, options)


async def _choose(connection: Connection, request: ChooseConversation) -> SessionRow:
    server, lifecycle = connection.server, connection.server.lifecycle
    session = _agent_session(server, request.session)
    guid = await _resolve(server, session, request.guid) if request.guid is not None else None
    record, run = session.record, session.record.run
    candidates = record.doubt.candidates if record.doubt else []
    if guid and guid != record.guid:
        openings.require_unclaimed(server.sessions, session, lifecycle.home_of, lifecycle.home_of(session), guid)
    # If the process does not say what it shows, the user's word on that is taken.
    on_screen = [run.named] if run and run.witness else [record.guid, *candidates]
    restarts = bool(session.agent) and (guid is None or guid not in on_screen)
    if restarts:
        if guid and guid != record.guid:
            await _require_free(server, session, guid)
        await lifecycle.stop(session)
    async with session.transition:
        folder = next((old.cwd for old in session.record.earlier if old.guid == guid), None)
        switch(server, session, guid)
        folders.follow(server.sessions, session, folder)
        ruled_out = [other for other in (*(run.ruled_out if run else ()), *candidates) if other != guid]
        server.sessions.update_run(session, ruled_out=ruled_out, settled=not session.agent)
        if not session.agent:
            server.sessions.set_problem(session, None)
    if restarts:
        await lifecycle.resume(session, connection.environment)
    return session.row()


async def _require_free(server: Server, session: Session, guid: str) -> None:
    """Before the running agent is stopped for nothing. It may itself still hold a conversation that it left."""
    identity, home = IDENTITIES[session.record.kind], server.lifecycle.home_of(session)
    holders = await asyncio.to_thread(identity.open_conversations, home)
    if guid in holders and (where := openings.whereabouts(server.sessions, holders[guid])) != f"in {session.label}":
        raise CcsmError(f"that conversation is already open {where}; close it there first")


async def _resolve(server: Server, session: Session, start: str) -> str:
    """A whole GUID that has a transcript, or the start of one that was offered."""
    offered = [option.guid for option in (await _evidence(server, session)).options]
    matches = [guid for guid in offered if start.strip() and guid.startswith(start.strip().lower())]
    if len(matches) > 1:
        raise CcsmError(f"{start!r} is the start of {len(matches)} GUIDs; give more of it")
    if matches:
        return matches[0]
    record, home, guid = session.record, server.lifecycle.home_of(session), as_guid(start.strip())
    for folder in (home, server.lifecycle.vault.shelf(record.kind, home)):
        if guid and IDENTITIES[record.kind].find_transcript(folder, guid, record.cwd):
            return guid
    raise CcsmError(f"{record.cli} has no conversation {start!r}; `ccsm identify {session.index}` lists some")
