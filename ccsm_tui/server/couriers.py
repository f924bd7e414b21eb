"""The one way in for prompts, whoever sends them: each session takes its own in order, one at a time."""

import asyncio
import logging
from collections.abc import Mapping
from functools import cache

from ccsm_tui.delivery import wording
from ccsm_tui.delivery.queue import Message, Queue
from ccsm_tui.errors import CcsmError
from ccsm_tui.protocol.windows import Notice
from ccsm_tui.server.core import Server
from ccsm_tui.server.courier import Courier
from ccsm_tui.server.session import Session
from ccsm_tui.server.signals import Signal
from ccsm_tui.server.watch import watch_of
from ccsm_tui.status.tracker import TYPING

log = logging.getLogger(__name__)
_FAILED = "A prompt was not delivered"


class Couriers:
    def __init__(self, server: Server) -> None:
        self._server, self._watch, self.queue = server, watch_of(server), Queue(server.registry)
        # The message has left the queue. Its `failure` is None if it was delivered.
        self.settled: Signal[[Session, Message]] = Signal()
        # Just before, so that whoever keeps a record of their own cannot miss it in a crash.
        self.settling: Signal[[Session, Message]] = Signal()
        self._at_work: dict[Session, tuple[Courier, asyncio.Task[None]]] = {}
        self._waking: set[Session] = set()
        self._watch.judged.connect(self._advance)
        server.sessions.ended.connect(self._on_ended)
        server.sessions.removed.connect(lambda session: self.cancel(session, "the session was removed"))
        for session in server.sessions:
            self._show(session)

    def send(
        self, session: Session, text: str, sender: str, environment: Mapping[str, str], as_command: bool = False
    ) -> Message:
        message = self.add(session, Message(wording.cleaned(text), sender, as_command), environment)
        self._server.sessions.prompted.emit(session)
        return message

    def add(self, session: Session, message: Message, environment: Mapping[str, str]) -> Message:
        """Store it, and wake the session if it sleeps. A stopped session takes it when it is next resumed."""
        self.queue.add(session.index, message)
        if session.record.asleep and session not in self._waking:
            self._waking.add(session)
            self._server.run_in_background(self._wake(session, environment))
        self._advance(session)
        return message

    async def _wake(self, session: Session, environment: Mapping[str, str]) -> None:
        try:
            await self._server.lifecycle.resume(session, environment)
        except CcsmError as error:  # the row says why, and the prompt stays queued
            log.warning("session %d did not wake: %s", session.index, error)
        finally:
            self._waking.discard(session)
            self._server.sessions.changed.emit(session)

    def cancel(self, session: Session, reason: str = "it was cancelled") -> int:
        messages = self.queue.all(session.index)
        self.queue.clear(session.index)
        self._recall(session)
        for message in messages:
            message.failure = message.failure or reason
            self.settling.emit(session, message)
        for message in messages:
            self.settled.emit(session, message)
        self._clear_problem(session)
        self._show(session)
        return len(messages)

    def withdraw(self, session: Session, message: Message) -> None:
        """One that has not been pasted."""
        if self.queue.pending(session.index)[0] is message:
            self._recall(session)
        self.queue.remove(session.index, message)
        self._advance(session)

    @property
    def is_typing(self) -> bool:
        """A prompt is in an input box, and Enter has yet to take it out."""
        at_work = ((session, courier) for session, (courier, _) in self._at_work.items())
        return any(c.has_pasted and not c.is_stuck and s.status not in ("working", "waiting") for s, c in at_work)

    def is_taking_now(self, session: Session) -> bool:
        if session not in self._at_work or session.tracker is None:
            return False
        return not (courier := self._at_work[session][0]).is_stuck and (
            courier.has_pasted or not session.tracker.obstacle()
        )

    def is_about_to_send(self, session: Session) -> bool:
        """Whether a queued prompt will go in without the user doing anything."""
        if not session.queued or session.tracker is None:
            return session in self._waking
        if session.status == "waiting":
            return False
        if session in self._at_work and (courier := self._at_work[session][0]).has_pasted:
            return not courier.is_stuck
        # A screen that is still being drawn may yet come to show an empty box.
        return session.tracker.obstacle() in (None, TYPING) or not session.tracker.is_still

    def _advance(self, session: Session) -> None:
        if session.tracker and session not in self._at_work and (pending := self.queue.pending(session.index)):
            courier = Courier(session, pending[0], self.queue, self._watch)
            self._at_work[session] = courier, self._server.run_in_background(self._run(courier, session, pending[0]))
        self._show(session)

    async def _run(self, courier: Courier, session: Session, message: Message) -> None:
        try:
            await courier.deliver()
        except CcsmError as error:
            message.failure = str(error)
            self.settling.emit(session, message)
            self.queue.save(message)
            problem = f"{_FAILED}: {error}. `ccsm send --list {session.index}` shows it."
            self._server.sessions.set_problem(session, problem)
            self._server.broadcast(Notice(f"{session.record.name}: {problem}"))
        else:
            self.settling.emit(session, message)
            self.queue.remove(session.index, message)
            self._clear_problem(session)
        del self._at_work[session]
        self.settled.emit(session, message)
        self._advance(session)
        self._watch.stir(session)

    def _clear_problem(self, session: Session) -> None:
        if (session.problem or "").startswith(_FAILED):
            self._server.sessions.set_problem(session, None)

    def _recall(self, session: Session) -> None:
        if at_work := self._at_work.pop(session, None):
            at_work[1].cancel()

    def _on_ended(self, session: Session, status: int) -> None:
        self._recall(session)
        self._show(session)

    def _show(self, session: Session) -> None:
        pending, held = self.queue.pending(session.index), None
        courier = self._at_work[session][0] if session in self._at_work else None
        if courier and courier.is_stuck:
            held = "it is in the input box, for you to send or clear"
        elif pending and (session.status == "waiting" or not (courier and courier.has_pasted)):
            held = session.tracker.obstacle() if session.tracker else "it is not running"
        if (len(pending), held) != (session.queued, session.held):
            session.queued, session.held = len(pending), held
            self._server.sessions.changed.emit(session)


@cache
def couriers_of(server: Server) -> Couriers:
    return Couriers(server)
