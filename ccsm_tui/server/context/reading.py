"""The workers that go through transcripts, and the digest of each conversation, which is stored and added to."""

from functools import cache
from typing import Any, NamedTuple

import msgspec

from ccsm_tui.agents.storages import STORAGES
from ccsm_tui.context.digest import Digest
from ccsm_tui.errors import CcsmError
from ccsm_tui.safety.vault import Conversation
from ccsm_tui.server.core import Server
from ccsm_tui.server.session import Session
from ccsm_tui.server.tracking import doubt_text
from ccsm_tui.server.worker import LingeringWorker

_JOBS, _LINGER_SECONDS = "ccsm_tui.context.worker", 10


class Digested(NamedTuple):
    digest: Digest
    note: str
    projects: list[str]


class Reading:
    def __init__(self, server: Server) -> None:
        self._server = server
        # Two, so that a hook never waits for a long copy.
        self._digester, self._copier = (LingeringWorker(_JOBS, _LINGER_SECONDS, server.paths.data) for _ in "12")
        server.cleanups += [self._digester.close, self._copier.close]

    async def work(self, job: str, **arguments: object) -> Any:
        return await self._copier.do(job, **arguments)

    async def digest(self, conversation: Conversation) -> Digested:
        registry = self._server.registry
        known = registry.database.execute("SELECT digest FROM digests WHERE guid = ?", (conversation.guid,)).fetchone()
        stored, note, projects = await self._digester.do("digest", where=conversation.plain(), known=known and known[0])
        registry.write("INSERT OR REPLACE INTO digests VALUES (?, ?)", (conversation.guid, stored), durable=False)
        return Digested(msgspec.json.decode(stored, type=Digest), note, projects)

    async def conversation_of(self, session: Session, guid: str | None = None) -> Conversation:
        """Known for certain, and put back from the vault if need be."""
        lifecycle, record = self._server.lifecycle, session.record
        if record.kind not in STORAGES:
            raise CcsmError(f"{session.label} runs {record.cli}, whose conversations ccsm cannot read")
        if not guid and (doubt := doubt_text(session)):
            raise CcsmError(doubt)
        guid = guid or record.fork_of or record.guid
        if not (guid and await lifecycle.is_readable(session, lifecycle.home_of(session), guid)):
            raise CcsmError(f"{session.label} has no conversation {'on disk' if record.has_transcript else 'yet'}")
        return lifecycle.conversation_of(session, guid)


@cache
def reading_of(server: Server) -> Reading:
    return Reading(server)
