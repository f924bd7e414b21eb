"""Flagging stray transcripts on the sessions that they could confuse, and the quarantine."""

import asyncio
import os
import sys
from collections.abc import Iterable
from pathlib import Path

import msgspec

from ccsm_tui.agents.guids import as_guid
from ccsm_tui.agents.homes import HOMES, home_of
from ccsm_tui.agents.identities import IDENTITIES
from ccsm_tui.agents.storage import modified
from ccsm_tui.agents.storages import STORAGES
from ccsm_tui.errors import CcsmError
from ccsm_tui.protocol import safety as requests
from ccsm_tui.protocol.safety import Quarantined, Stray, Strays
from ccsm_tui.safety import strays
from ccsm_tui.safety.errors import FixableError, explained
from ccsm_tui.safety.quarantine import Quarantine
from ccsm_tui.server import openings
from ccsm_tui.server.connection import Connection
from ccsm_tui.server.core import Server
from ccsm_tui.server.session import Session

REMEDY = "strays"
_ACCEPTED = "accepted_transcripts"


def install(server: Server) -> None:
    feature = _Strays(server)
    server.handle(requests.ListStrays, feature.list_all)
    server.handle(requests.AddToQuarantine, feature.quarantine)
    server.handle(requests.AcceptStray, feature.accept)
    server.handle(requests.RestoreFromQuarantine, feature.restore)
    server.lifecycle.before_reading.append(feature.require_one)
    server.sessions.started.connect(lambda session: server.run_in_background(feature.flag(session)))


def accept(server: Server, paths: Iterable[str]) -> None:
    server.registry.set_fact(_ACCEPTED, {*(server.registry.fact(_ACCEPTED, set[str]) or ()), *paths})


class _Strays:
    def __init__(self, server: Server) -> None:
        self._server, self._quarantine = server, Quarantine(server.paths.data)

    def _search(self, client: dict[str, str] | None = None) -> strays.Search:
        server, homes = self._server, set()
        sessions = [session for session in server.sessions if session.record.kind in STORAGES]
        if client is not None:
            homes = {(kind, home_of(kind, environment)) for kind in HOMES for environment in (client, {})}
            homes |= {(session.record.kind, str(server.lifecycle.home_of(session))) for session in sessions}
        owners = {old.guid: old.cwd for session in sessions for old in session.record.earlier}
        owners |= {session.record.guid: session.record.cwd for session in sessions if session.record.guid}
        return strays.Search(sorted(homes), owners, server.registry.fact(_ACCEPTED, set[str]) or set())

    async def require_one(self, session: Session, home: Path, guid: str) -> None:
        """A CLI loads its own project's copy. If that has none, it could load any of the others."""
        record, storage = session.record, STORAGES[session.record.kind]

        def is_ambiguous() -> bool:
            copies = storage.copies(home, guid)
            repeats = len({storage.place_name(path) for path in copies}) < len(copies)
            return repeats and not any(storage.is_of_project(home, path, record.cwd) for path in copies)

        for entry in await asyncio.to_thread(self._quarantine.entries):
            if (entry.stray.guid, Path(entry.stray.home)) == (guid, home) and not storage.copies(home, guid):
                advice = f"`ccsm quarantine restore {entry.id}` brings it back"
                raise FixableError(f"the transcript is in the quarantine; {advice}", REMEDY)
        if await asyncio.to_thread(is_ambiguous):
            raise FixableError(f"several transcripts have the GUID {guid}; see `ccsm quarantine list`", REMEDY)

    async def flag(self, session: Session) -> None:
        record, home = session.record, self._server.lifecycle.home_of(session)
        if record.kind not in STORAGES:
            return
        found = await asyncio.to_thread(strays.near, record.kind, home, record.guid, record.cwd, self._search())
        count = "a stray transcript" if len(found) == 1 else f"{len(found)} stray transcripts"
        text = f"{count} could be loaded by mistake; see `ccsm quarantine list`" if found else None
        if session.remedy == REMEDY or (text and not session.problem):
            self._server.sessions.set_problem(session, text, text and REMEDY)

    async def _flag_again(self) -> None:
        for session in self._server.sessions:
            if session.remedy == REMEDY:
                await self.flag(session)

    async def _everywhere(self, connection: Connection) -> list[Stray]:
        pipe = asyncio.subprocess.PIPE
        worker = await asyncio.create_subprocess_exec(
            sys.executable, "-P", "-m", strays.__name__, stdin=pipe, stdout=pipe, stderr=pipe
        )
        found, complaint = await worker.communicate(msgspec.json.encode(self._search(connection.environment)))
        if worker.returncode:
            raise CcsmError(f"cannot look for strays: {complaint.decode(errors='replace').strip()[-200:]}")
        return msgspec.json.decode(found, type=list[Stray])

    async def list_all(self, connection: Connection, request: requests.ListStrays) -> Strays:
        return Strays(await self._everywhere(connection), self._quarantine.entries())

    async def _named(self, connection: Connection, reference: str) -> Stray:
        """A stray by its path or GUID; or any other transcript, if the user names it without doubt."""
        guid = as_guid(reference)
        found = [stray for stray in await self._everywhere(connection) if guid == stray.guid or _is(stray, reference)]
        found = found or await asyncio.to_thread(_transcripts, self._search(connection.environment), reference)
        if not found:
            raise CcsmError(f"{reference} is no transcript of a known CLI; `ccsm quarantine list` shows the strays")
        if len(found) > 1:
            raise CcsmError(f"{len(found)} transcripts have that GUID; give the path of one, such as {found[0].path}")
        return found[0]

    async def quarantine(self, connection: Connection, request: requests.AddToQuarantine) -> Quarantined:
        server, stray = self._server, await self._named(connection, request.transcript)
        storage, home, path = STORAGES[stray.cli], Path(stray.home), Path(stray.path)
        copies = await asyncio.to_thread(storage.copies, home, stray.guid)
        has_twin = any(other != path and storage.place_name(other) == storage.place_name(path) for other in copies)
        is_loaded = False
        for session in server.sessions:
            record = session.record
            if stray.guid in (record.guid, record.fork_of) and server.lifecycle.home_of(session) == home:
                is_loaded = path in storage.parts(home, stray.guid, record.cwd)
                if is_loaded and (not has_twin or storage.is_of_project(home, path, record.cwd)):
                    raise CcsmError(f"that is the transcript of {session.label}; remove the session first")
        holders = await asyncio.to_thread(IDENTITIES[stray.cli].open_conversations, home)
        if stray.guid in holders:
            where = openings.whereabouts(server.sessions, holders[stray.guid])
            if is_loaded or not has_twin or not where.startswith("in session"):
                raise CcsmError(f"that conversation is open {where}; close it there first")

        def move() -> Quarantined:
            with server.lifecycle.vault.lock, explained("move it to the quarantine"):
                entry = self._quarantine.add(stray)
                server.lifecycle.vault.drop(stray.cli, home, path)
                return entry

        entry = await asyncio.to_thread(move)
        await self._flag_again()
        return entry

    async def accept(self, connection: Connection, request: requests.AcceptStray) -> None:
        accept(self._server, [(await self._named(connection, request.transcript)).path])
        await self._flag_again()

    async def restore(self, connection: Connection, request: requests.RestoreFromQuarantine) -> Quarantined:
        wanted, entries = request.entry, self._quarantine.entries()
        found = [
            entry
            for entry in entries
            if wanted.lower() in (str(entry.id), entry.stray.guid) or _is(entry.stray, wanted)
        ]
        if len(found) != 1:
            how_many = (
                f"{len(found)} transcripts in the quarantine match" if found else "nothing in the quarantine matches"
            )
            raise CcsmError(f"{how_many} {wanted!r}; give a number from `ccsm quarantine list`")

        def move() -> None:
            with self._server.lifecycle.vault.lock, explained("restore it"):
                self._quarantine.restore(found[0])

        await asyncio.to_thread(move)
        await self._flag_again()
        return found[0]


def _is(stray: Stray, path: str) -> bool:
    return os.path.isabs(path) and "\0" not in path and os.path.realpath(stray.path) == os.path.realpath(path)


def _transcripts(search: strays.Search, reference: str) -> list[Stray]:
    every = ((kind, home, *found) for kind, home in search.homes for found in STORAGES[kind].transcripts(Path(home)))
    named = (
        Stray(kind, home, guid, str(path), "you chose it", path.stat().st_size, modified(path))
        for kind, home, guid, path in every
        if guid in reference.lower()
    )
    return [stray for stray in named if stray.guid == reference.lower() or _is(stray, reference)]
