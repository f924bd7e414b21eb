"""What the end of a child means: that the user is done with it, that it failed, or that the machine is going down."""

import asyncio
import contextlib
import logging
import time
from typing import Literal

from ccsm_tui.errors import CcsmError
from ccsm_tui.server.pane import Pane
from ccsm_tui.server.session import Session
from ccsm_tui.server.sessions import Sessions

log = logging.getLogger(__name__)
# An exit this soon after a key was the user's doing, and one this soon after the start is a failed launch.
_SOON_SECONDS = 10
# At shutdown an agent may exit with any status, a little before the server is told to stop.
_SHUTDOWN_SECONDS = 5
_ENDED_BY_SIGNAL = {128 + number for number in (1, 2, 9, 15)}  # HUP, INT, KILL and TERM

# Only the server that started a child can learn its exit status.
Origin = Literal["new", "resumed", "carried over"]


class Exits:
    def __init__(self, sessions: Sessions) -> None:
        self._sessions = sessions
        self._typed: dict[Session, float] = {}
        self._is_held = False
        sessions.typed_in.connect(lambda session: self._typed.update({session: time.time()}))

    def hold(self) -> None:
        """The server is stopping: whatever ends from now on was interrupted."""
        self._is_held = True

    def watch(self, session: Session, pane: Pane, origin: Origin) -> None:
        pane.exited.connect(lambda status: self._on_exit(session, pane, status, origin))

    def _on_exit(self, session: Session, pane: Pane, status: int, origin: Origin) -> None:
        is_known = origin != "carried over"
        log.info("session %d ended with status %s", session.index, status if is_known else "unknown")
        if session.pane is not pane or session.agent is None:
            return
        now, started, typed = time.time(), session.agent.started, self._typed.pop(session, 0.0)
        self._sessions.ended.emit(session, status)
        session.agent = None
        is_signal = status < 0 or status in _ENDED_BY_SIGNAL
        failed_at_once = status > 0 and not is_signal and not typed and now - started < _SOON_SECONDS
        if status and not pane.frozen:
            how = f"exited with status {status}" if status > 0 else f"was ended by signal {-status}"
            said = [line.strip() for line in pane.emulator.text(False) if line.strip()]
            last_words = f": {said[-1]}" if said and origin == "resumed" and failed_at_once else ""
            self._sessions.set_problem(session, f"{session.record.cli} {how}{last_words}")
        if not (pane.frozen or is_signal):
            is_deliberate = now - typed < _SOON_SECONDS or (session.record.kind == "custom" and is_known and not status)
            if not (is_known or is_deliberate):
                why = "its exit status is unknown, because the server was restarted while it ran"
                self._sessions.set_problem(session, f"{session.record.cli} ended; {why}")
            if is_deliberate or (failed_at_once and session.status == "starting"):
                self._let_go(session, pane)
            else:
                asyncio.get_running_loop().call_later(_SHUTDOWN_SECONDS, self._let_go, session, pane)
        self._sessions.set_status(session, "asleep" if session.record.asleep else "stopped")

    def _let_go(self, session: Session, pane: Pane) -> None:
        if session.pane in (pane, None) and not self._is_held:
            with contextlib.suppress(CcsmError):
                self._sessions.update(session, wanted=False)
