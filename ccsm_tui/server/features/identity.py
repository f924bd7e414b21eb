"""When to look at which conversation a session has: as it prints, as it ends, and after a crash."""

import asyncio
import time
from pathlib import Path

from ccsm_tui.agents.identities import IDENTITIES
from ccsm_tui.agents.identity import RunningAgent
from ccsm_tui.safety.errors import FixableError
from ccsm_tui.server.core import Server
from ccsm_tui.server.inquiry import inquire
from ccsm_tui.server.session import Session
from ccsm_tui.server.tracking import REMEDY, Tracker, doubt_text, show_doubt

# After output from a CLI that has not named its conversation, how long until the slow ways are tried.
_INQUIRY_SECONDS = 2.0
# A CLI may write its transcript or its manifest a moment after it has drawn the screen.
_SECOND_LOOK_SECONDS = 1.0


def install(server: Server) -> None:
    _Identities(server)


class _Identities:
    def __init__(self, server: Server) -> None:
        self._server, sessions = server, server.sessions
        self._trackers: dict[Session, Tracker] = {}
        self._inquiring: set[Session] = set()
        self._looking_again: set[Session] = set()
        sessions.started.connect(self._begin)
        sessions.active.connect(self._on_active)
        sessions.typed_in.connect(self._on_typed)
        sessions.ending.connect(self._check)
        sessions.ended.connect(self._on_ended)
        sessions.removed.connect(lambda session: self._trackers.pop(session, None))
        server.lifecycle.before_resume.insert(0, self._require_certainty)
        server.lifecycle.after_stop.insert(0, self._settle)
        for session in sessions:
            show_doubt(server, session)
            self._take_up(session)

    def _take_up(self, session: Session) -> None:
        """Finish following a launch whose server did not live to."""
        record, lifecycle = session.record, self._server.lifecycle
        if (run := record.run) and not run.settled and record.kind in IDENTITIES and not session.agent:
            home, notes = lifecycle.home_of(session), lifecycle.notes_of(session)
            agent = RunningAgent(run.pid or 0, run.started, home, own_pid=run.own_pid, notes=notes)
            tracker = self._trackers[session] = Tracker(self._server, session, agent)
            tracker.finish()

    def _begin(self, session: Session) -> None:
        if session.agent and session.pane and session.record.kind in IDENTITIES:
            tracker = self._trackers[session] = Tracker(self._server, session, session.agent)
            session.pane.changed.connect(tracker.on_output)

    def _on_typed(self, session: Session) -> None:
        if tracker := self._trackers.get(session):
            tracker.typed = time.time()

    def _check(self, session: Session) -> None:
        if session.agent and (tracker := self._trackers.get(session)):
            tracker.check()

    def _on_active(self, session: Session) -> None:
        if not (tracker := self._trackers.get(session)):
            return
        tracker.check()
        if not tracker.seen and session not in self._inquiring:
            self._inquiring.add(session)
            self._server.run_in_background(self._inquire_soon(session, tracker))
        is_in_flux = not session.record.has_transcript or time.time() - tracker.typed < _SECOND_LOOK_SECONDS * 3
        if is_in_flux and session not in self._looking_again:
            self._looking_again.add(session)
            asyncio.get_running_loop().call_later(_SECOND_LOOK_SECONDS, self._look_again, session)

    def _look_again(self, session: Session) -> None:
        self._looking_again.discard(session)
        self._check(session)

    async def _inquire_soon(self, session: Session, tracker: Tracker) -> None:
        await asyncio.sleep(_INQUIRY_SECONDS)
        self._inquiring.discard(session)
        if session.agent is tracker.agent and not tracker.seen:
            await inquire(self._server, session, tracker, self._has_neighbour(session))

    def _has_neighbour(self, session: Session) -> bool:
        place = (session.record.kind, session.record.cwd)
        silent = (other for other, tracker in self._trackers.items() if other is not session and not tracker.seen)
        return any((other.record.kind, other.record.cwd) == place for other in silent)

    def _on_ended(self, session: Session, status: int) -> None:
        if tracker := self._trackers.get(session):
            tracker.check()
            tracker.finish()
            self._server.run_in_background(self._settle_when_free(session))

    async def _settle_when_free(self, session: Session) -> None:
        async with session.transition:
            await self._settle(session)

    async def _settle(self, session: Session) -> None:
        if session.agent or not (tracker := self._trackers.pop(session, None)):
            return
        if (run := session.record.run) and not run.settled:
            tracker.finish()
            if not run.named:
                await inquire(self._server, session, tracker, self._has_neighbour(session))
            self._server.sessions.update_run(session, settled=True)
        show_doubt(self._server, session)

    async def _require_certainty(self, session: Session, home: Path) -> None:
        await self._settle(session)
        if doubt := doubt_text(session):
            raise FixableError(doubt, REMEDY)
