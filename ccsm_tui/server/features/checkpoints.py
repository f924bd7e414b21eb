"""Saving the state of the work before a compaction, and giving it back after."""

import asyncio

import msgspec

from ccsm_tui.agents.privacy import without_private
from ccsm_tui.agents.storages import STORAGES
from ccsm_tui.context import wording
from ccsm_tui.context.digest import Digest
from ccsm_tui.errors import CcsmError
from ccsm_tui.protocol import tools
from ccsm_tui.protocol.context import ShowCheckpoint
from ccsm_tui.server.agents.roster import Agent, roster_of
from ccsm_tui.server.agents.services import Call, Hearing, services_of
from ccsm_tui.server.connection import Connection
from ccsm_tui.server.context.reading import reading_of
from ccsm_tui.server.core import Server

_PATIENCE, _ROOM = 2.5, 9000


class _Checkpoint(msgspec.Struct):
    guid: str | None
    digest: Digest
    note: str
    is_due: bool  # to be given back at the next chance


def install(server: Server) -> None:
    _Checkpoints(server)


class _Checkpoints:
    def __init__(self, server: Server) -> None:
        self._server, services = server, services_of(server)
        self._saving: dict[int, asyncio.Task[object]] = {}
        services.listeners.append(self._on_hook)
        services.offer(tools.SaveCheckpoint, self._save_on_request)
        services.offer(tools.LoadCheckpoint, self._load)
        server.handle(ShowCheckpoint, self._show)

    def _stored(self, agent: Agent) -> _Checkpoint | None:
        row = self._server.registry.database.execute(
            "SELECT checkpoint FROM checkpoints WHERE agent = ?", (agent.id,)
        ).fetchone()
        return msgspec.json.decode(row[0], type=_Checkpoint) if row else None

    def _store(self, agent: Agent, checkpoint: _Checkpoint) -> None:
        values = (agent.id, checkpoint.guid, msgspec.json.encode(checkpoint))
        self._server.registry.write("INSERT OR REPLACE INTO checkpoints VALUES (?, ?, ?)", values)

    async def _made(self, agent: Agent, guid: str | None, note: str = "") -> _Checkpoint:
        digest, last = Digest(), self._stored(agent)
        if guid and agent.kind in STORAGES:
            digest = (
                await reading_of(self._server).digest(roster_of(self._server).conversation_of(agent, guid))
            ).digest
        return _Checkpoint(guid, digest, note or (last.note if last and last.guid == guid else ""), False)

    async def _save(self, agent: Agent, guid: str) -> None:
        try:
            self._store(agent, msgspec.structs.replace(await self._made(agent, guid), is_due=True))
        except CcsmError:  # a subagent's compaction, which has no transcript of its own
            return

    async def _on_hook(self, hearing: Hearing) -> None:
        agent, call, answer, _ = hearing
        if not (self._server.settings.last_good.context.checkpoints and call.guid) or call.subagent:
            return
        if call.moment == "before_compaction":
            task = self._saving[agent.id] = self._server.run_in_background(self._save(agent, call.guid))
            task.add_done_callback(lambda _: self._saving.pop(agent.id, None))
        if call.moment in ("before_tool", "end"):
            return
        if agent.id in self._saving:  # if this takes longer, it goes on, and a later hook gives it back
            await asyncio.wait([self._saving[agent.id]], timeout=_PATIENCE)
        if (
            call.moment != "before_compaction"
            and (saved := self._stored(agent))
            and saved.is_due
            and saved.guid == call.guid
        ):
            answer.tell(wording.checkpoint(saved.digest, agent.cwd, saved.note, min(_ROOM, hearing.room)))
            self._store(agent, msgspec.structs.replace(saved, is_due=False))

    async def _save_on_request(self, call: Call, tool: tools.SaveCheckpoint) -> str:
        self._store(call.agent, await self._made(call.agent, call.agent.guid, without_private(tool.note).strip()))
        return "Saved."

    def _load(self, call: Call, tool: tools.LoadCheckpoint) -> str:
        if (saved := self._stored(call.agent)) is None:
            raise CcsmError("no checkpoint has been saved in this session")
        return wording.checkpoint(saved.digest, call.agent.cwd, saved.note, _ROOM)

    async def _show(self, connection: Connection, request: ShowCheckpoint) -> str:
        session = self._server.sessions.find(request.session)
        guid = (await reading_of(self._server).conversation_of(session)).guid
        made = await self._made(roster_of(self._server).of(session), guid)
        return wording.checkpoint(made.digest, session.record.cwd, made.note, _ROOM)
