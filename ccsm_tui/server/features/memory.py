"""Noting conversations, and telling a new one what the earlier ones in its project did.

A conversation that has changed is only marked. It is read when its session ends, when notes are wanted, or after
a few minutes, so twenty busy agents do not keep a worker running.
"""

import asyncio
import contextlib
import time
from datetime import datetime
from pathlib import Path

from ccsm_tui.agents.privacy import without_private
from ccsm_tui.agents.storages import STORAGES
from ccsm_tui.context import notes
from ccsm_tui.context.digest import Digest
from ccsm_tui.context.projects import former_projects_of, projects_of
from ccsm_tui.errors import CcsmError
from ccsm_tui.protocol import tools
from ccsm_tui.protocol.context import EditNote, ListNotes, Note
from ccsm_tui.safety.vault import Conversation
from ccsm_tui.server.agents.roster import Agent, roster_of
from ccsm_tui.server.agents.services import Call, Hearing, services_of
from ccsm_tui.server.connection import Connection
from ccsm_tui.server.context.lineage import lineage_of
from ccsm_tui.server.context.reading import reading_of
from ccsm_tui.server.context.summaries import summary
from ccsm_tui.server.core import Server
from ccsm_tui.server.preparing import places_of
from ccsm_tui.server.session import Session
from ccsm_tui.workspaces.layout import WORKSPACE_NAME, is_inside

_LATER_SECONDS, _HOOK_PATIENCE, _PATIENCE = 300, 2, 30


def install(server: Server) -> None:
    _Memory(server)


class _Memory:
    def __init__(self, server: Server) -> None:
        self._server, self._notes, services = server, notes.Notes(server.registry), services_of(server)
        # Stored, so that what a crash or a stop left unread is noted by the next server.
        self._changed = {
            Conversation.from_plain(*each)
            for each in server.registry.fact("unnoted", list[tuple[str, str, str, str]]) or ()
        }
        self._noting: dict[Conversation, asyncio.Task[None]] = {}
        self._seen = {session: self._state(session) for session in server.sessions}
        self._unbriefed: dict[int, str] = {}
        self._timer: asyncio.TimerHandle | None = None
        services.listeners.append(self._on_hook)
        services.offer(tools.SearchMemory, self._search)
        services.offer(tools.ReadMemory, self._read)
        server.handle(ListNotes, self._list)
        server.handle(
            EditNote, lambda _, request: self._notes.edit(request.note, without_private(request.text).strip())
        )
        server.sessions.changed.connect(self._on_changed)
        server.sessions.ended.connect(self._on_ended)
        server.sessions.purged.connect(lambda guid: server.run_in_background(self._forget(guid)))
        server.sessions.removed.connect(self._on_removed)
        places_of(server).before_letting_go.append(self._finish_in)

    @property
    def _is_on(self) -> bool:
        return self._server.settings.last_good.context.memory

    @staticmethod
    def _state(session: Session) -> object:
        record = session.record
        return record.guid, record.cwd, record.has_transcript, session.status in ("working", "waiting")

    def _conversation_of(self, session: Session) -> Conversation | None:
        record = session.record
        is_readable = record.kind in STORAGES and record.has_transcript and not record.doubt
        # One that was adopted may be from a time when its workspace held other repositories.
        is_readable &= bool(record.run) or not any(map(WORKSPACE_NAME.fullmatch, Path(record.cwd).parts))
        return self._server.lifecycle.conversation_of(session, record.guid) if record.guid and is_readable else None

    def _on_changed(self, session: Session) -> None:
        if self._seen.get(session) != (state := self._state(session)):
            self._seen[session] = state
            self._mark(self._conversation_of(session))

    def _on_removed(self, session: Session) -> None:
        self._seen.pop(session, None)
        if (conversation := self._conversation_of(session)) and conversation in self._changed:
            self._begin(conversation)

    async def _finish_in(self, place: Path) -> None:
        """Once it has gone, or holds other repositories, there is no telling whose notes these are."""
        for conversation in [each for each in self._changed if is_inside(each.cwd, place)]:
            self._begin(conversation)
        if tasks := [task for conversation, task in self._noting.items() if is_inside(conversation.cwd, place)]:
            await asyncio.wait(tasks, timeout=_PATIENCE)

    def _mark(self, conversation: Conversation | None) -> None:
        if conversation and self._is_on and conversation not in self._changed:
            self._changed.add(conversation)
            self._save_marks()
            self._timer = self._timer or asyncio.get_running_loop().call_later(_LATER_SECONDS, self._note_all)

    def _save_marks(self) -> None:
        self._server.registry.set_fact(
            "unnoted", [each.plain() for each in {*self._changed, *self._noting}], durable=False
        )

    def _on_ended(self, session: Session, status: int) -> None:
        self._mark(conversation := self._conversation_of(session))
        if conversation in self._changed and conversation and not self._server.stopping.is_set():
            self._begin(conversation, session)

    async def _forget(self, guid: str) -> None:
        await asyncio.gather(*(task for conversation, task in self._noting.items() if conversation.guid == guid))
        for table in ("notes", "digests", "checkpoints"):
            self._server.registry.write(f"DELETE FROM {table} WHERE guid = ?", (guid,))

    def _note_all(self) -> None:
        self._timer = None
        for conversation in list(self._changed):
            self._begin(conversation)

    def _begin(self, conversation: Conversation, ended: Session | None = None) -> None:
        self._changed.discard(conversation)
        self._noting[conversation] = self._server.run_in_background(self._note(conversation, ended))

    async def _note(self, conversation: Conversation, ended: Session | None) -> None:
        server, (kind, _, guid, cwd) = self._server, conversation
        with contextlib.suppress(CcsmError, OSError):  # its transcript has gone
            try:
                digest, text, projects = await reading_of(server).digest(conversation)
            finally:
                if self._noting.get(conversation) is asyncio.current_task():
                    del self._noting[conversation]
            if text and projects and self._is_on and self._notes.inherit(guid, *lineage_of(server).relatives(guid)):
                self._notes.write(guid, kind, cwd, projects, text, _seconds(digest.time))
                if ended and self._notes.lacks_summary(guid):
                    server.run_in_background(self._summarise(ended, guid, digest))
            self._save_marks()

    async def _summarise(self, session: Session, guid: str, digest: Digest) -> None:
        with contextlib.suppress(CcsmError, OSError):
            if text := await summary(self._server, session, digest):
                self._notes.add_summary(guid, text)

    async def _current(self, cwd: str | None, kind: str | None, patience: float, but: str | None = None) -> list[Note]:
        """Of the folder's project, with what has happened up to now."""
        running = (self._conversation_of(session) for session in self._server.sessions if session.agent and self._is_on)
        unread = [
            each for each in {*self._changed, *running} if each and each.guid != but and kind in (None, each.kind)
        ]
        folders = {*filter(None, [cwd]), *(each.cwd for each in unread if cwd)}
        projects = await asyncio.to_thread(lambda: {folder: projects_of(folder) for folder in folders})
        for conversation in unread:
            if not cwd or not set(projects[conversation.cwd]).isdisjoint(projects[cwd]):
                self._begin(conversation)
        if self._noting:
            await asyncio.wait(self._noting.values(), timeout=patience)
        wanted = projects[cwd] + await asyncio.to_thread(former_projects_of, cwd) if cwd else None
        return [note for note in self._notes.visible(wanted, kind) if note.guid != but]

    async def _for(self, agent: Agent, patience: float, but: str | None = None) -> list[Note]:
        if not self._is_on:
            raise CcsmError("the user has turned memory off")
        is_shared = self._server.settings.last_good.context.share_memory
        return await self._current(agent.cwd, None if is_shared else agent.kind, patience, but)

    async def _on_hook(self, hearing: Hearing) -> None:
        agent, call, answer, _ = hearing
        if not (self._is_on and call.guid) or call.subagent:
            return
        if agent.session is None and agent.kind in STORAGES and call.moment in ("prompt", "end"):
            self._mark(conversation := roster_of(self._server).conversation_of(agent, call.guid))
            if call.moment == "end":
                self._begin(conversation)
        if call.is_fresh:
            self._unbriefed[agent.id] = call.guid
        # At the first prompt, not at the start, since that tells which notes matter.
        elif call.moment == "prompt" and self._unbriefed.get(agent.id) == call.guid:
            del self._unbriefed[agent.id]
            briefing = notes.briefing(await self._for(agent, _HOOK_PATIENCE, call.guid), call.prompt)
            answer.tell(briefing if len(briefing) <= hearing.room else "")

    async def _search(self, call: Call, tool: tools.SearchMemory) -> object:
        found = notes.ranked(await self._for(call.agent, _PATIENCE, call.agent.guid), tool.query, only_matching=True)
        return [
            {"id": note.id, "date": time.strftime("%F", time.localtime(note.time)), "text": note.text[:600]}
            for note in found[: tool.limit]
        ]

    async def _read(self, call: Call, tool: tools.ReadMemory) -> str:
        for note in await self._for(call.agent, 0):
            if note.id == tool.id:
                return note.text
        raise CcsmError(f"this project has no note {tool.id}")

    async def _list(self, connection: Connection, request: ListNotes) -> list[Note]:
        return notes.ranked(await self._current(request.cwd, None, _PATIENCE), request.query, only_matching=True)


def _seconds(stamp: str) -> float:
    with contextlib.suppress(ValueError):
        return datetime.fromisoformat(stamp).timestamp()
    return time.time()
