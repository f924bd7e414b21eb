"""When conversations are copied to the vault, and put back from it. The copying itself is done in a thread."""

import asyncio
import logging
from pathlib import Path

from ccsm_tui.agents.storages import STORAGES
from ccsm_tui.safety.errors import explained
from ccsm_tui.safety.vault import Conversation
from ccsm_tui.server.core import Server
from ccsm_tui.server.session import Session

log = logging.getLogger(__name__)
# While an agent prints, its copy is brought up to date this often, and once more after it has stopped.
_PRINTING_SECONDS = 5.0
# A CLI finishes writing a turn a moment after it shows it.
_TURN_SECONDS = 0.3
_FAILED = "ccsm cannot keep a copy of the transcript"


def install(server: Server) -> None:
    _Keeper(server)


class _Keeper:
    def __init__(self, server: Server) -> None:
        self._server, sessions, lifecycle = server, server.sessions, server.lifecycle
        self._states: dict[Session, object] = {}
        self._kept: dict[Session, set[str]] = {}  # earlier conversations, which need copying only once
        self._due: set[Session] = set()
        self._timer: asyncio.TimerHandle | None = None
        sessions.changed.connect(self._on_changed)
        sessions.active.connect(lambda session: self._schedule(session, _PRINTING_SECONDS))
        sessions.removed.connect(self._forget)
        lifecycle.after_stop.append(lambda session: self._keep([session]))
        lifecycle.before_reading.insert(0, self._restore)
        server.cleanups.append(self._keep_due)
        for session in sessions:  # for whatever was written after a crash, or outside ccsm
            self._on_changed(session)

    def _on_changed(self, session: Session) -> None:
        state = (session.record.guid, session.record.has_transcript, session.record.cwd, session.status)
        if self._states.get(session) != state:
            is_new, self._states[session] = session not in self._states, state
            self._schedule(session, 0 if is_new else _TURN_SECONDS)

    def _forget(self, session: Session) -> None:
        self._states.pop(session, None)
        self._kept.pop(session, None)
        self._due.discard(session)

    def _schedule(self, session: Session, delay: float) -> None:
        if session.record.kind not in STORAGES or not (session.record.has_transcript or session.record.earlier):
            return
        self._due.add(session)
        loop = asyncio.get_running_loop()
        if self._timer is None or self._timer.when() > loop.time() + delay:
            if self._timer:
                self._timer.cancel()
            self._timer = loop.call_later(delay, lambda: self._server.run_in_background(self._keep_due()))

    async def _keep_due(self) -> None:
        if self._timer:
            self._timer.cancel()
        due, self._due, self._timer = self._due, set(), None
        await self._keep(list(due))

    async def _keep(self, sessions: list[Session]) -> None:
        lifecycle, work = self._server.lifecycle, {}
        for session in sessions:
            if session.record.kind in STORAGES and session in self._server.sessions:
                done = self._kept.get(session, set()) - {session.record.guid}
                work[session] = [lifecycle.conversation_of(session, g) for g in session.record.guids if g not in done]
                self._kept[session] = {old.guid for old in session.record.earlier}
        failures = await asyncio.to_thread(self._copy, work) if work else {}
        for session in work:
            if session in failures:
                self._kept.pop(session, None)
            if (session.problem or _FAILED).startswith(_FAILED):
                self._server.sessions.set_problem(session, failures.get(session))

    def _copy(self, work: dict[Session, list[Conversation]]) -> dict[Session, str]:
        failures = {}
        for session, conversations in work.items():
            try:
                for conversation in conversations:
                    self._server.lifecycle.vault.keep(conversation)
            except OSError as error:
                failures[session] = f"{_FAILED}: {error.strerror}"
        return failures

    async def _restore(self, session: Session, home: Path, guid: str) -> None:
        conversation = self._server.lifecycle.conversation_of(session, guid)._replace(home=home)
        with explained("put the transcript back"):
            for path in await asyncio.to_thread(self._server.lifecycle.vault.restore, conversation):
                log.info("session %d: put back %s", session.index, path)
