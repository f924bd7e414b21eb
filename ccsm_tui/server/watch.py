"""Keeps every running session's status and meters true.

A session is judged when it reports, when it has printed, and a few more times as it settles, since a transcript can
lag behind the screen and silence is itself a sign. Once all have settled, no timer is left.
"""

import asyncio
import time
from functools import cache
from typing import TYPE_CHECKING

from ccsm_tui.agents.status_readers import STATUS_READERS
from ccsm_tui.server.core import Server
from ccsm_tui.server.meters import MeterKeeper
from ccsm_tui.server.session import Session
from ccsm_tui.server.signals import Signal
from ccsm_tui.status.agent_tracker import AgentTracker
from ccsm_tui.status.program_tracker import ProgramTracker
from ccsm_tui.status.screen import Looks, looks_of
from ccsm_tui.terminal.screen import Report

if TYPE_CHECKING:
    from ccsm_tui.server.window import Window

_TICK_SECONDS, _SETTLE_SECONDS = 0.5, 3.0


def windows_showing(server: Server, session: Session) -> list["Window"]:
    """Those that the user can be taken to be looking at."""
    windows = (connection.window for connection in server.connections)
    return [window for window in windows if window and window.has_focus and window.shows(session)]


class Watch:
    def __init__(self, server: Server) -> None:
        self._server, sessions = server, server.sessions
        self.meters = MeterKeeper(server)
        self.judged: Signal[[Session]] = Signal()  # whether or not anything changed
        self._stirred: dict[Session, float] = {}
        self._timer: asyncio.TimerHandle | None = None
        self._settings = server.settings.last_good
        sessions.started.connect(self._on_started)
        sessions.active.connect(self._on_output)
        sessions.reported.connect(self._on_report)
        sessions.typed_in.connect(self._on_typing)
        sessions.looked_at.connect(self._on_looked_at)
        sessions.ended.connect(self._on_ended)

    def looks_of(self, session: Session) -> Looks:
        cli = self._server.settings.last_good.clis.get(session.record.cli)
        return looks_of(session.record.kind, {**cli.screen} if cli else {})  # type: ignore[dict-item]

    def _on_started(self, session: Session) -> None:
        kind, pane, looks = session.record.kind, session.pane, self.looks_of(session)
        assert session.agent and pane and pane.pty
        if kind in STATUS_READERS:
            session.tracker = AgentTracker(kind, session.agent, pane.emulator, looks)
        else:
            session.tracker = ProgramTracker(session.agent, pane.emulator, looks, pane.pty)

    def _on_output(self, session: Session) -> None:
        if session.tracker:
            session.tracker.note_output()
            self.stir(session)

    def _on_report(self, session: Session, report: Report) -> None:
        if report.kind == "7501" and session.tracker:
            session.tracker.take_report(report.payload)
            self.stir(session)

    def _on_typing(self, session: Session) -> None:
        if session.tracker and session.pane:
            session.tracker.note_typing(session.pane.last_written)
            self._look_again_soon(session)  # not now: the key's echo comes first

    def _on_looked_at(self, session: Session) -> None:
        if session.tracker and session.tracker.unseen:
            session.tracker.unseen = None
            self.judge(session)

    def _on_ended(self, session: Session, status: int) -> None:
        self.meters.read(session)
        self.meters.save(session)
        session.tracker = None

    def stir(self, session: Session) -> None:
        self._look_again_soon(session)
        self.judge(session)

    def _look_again_soon(self, session: Session) -> None:
        self._stirred[session] = time.monotonic()
        self._timer = self._timer or asyncio.get_running_loop().call_later(_TICK_SECONDS, self._tick)

    def _tick(self) -> None:
        now, stirred = time.monotonic(), list(self._stirred.items())
        self._timer = asyncio.get_running_loop().call_later(_TICK_SECONDS, self._tick) if stirred else None
        for session, when in stirred:
            if not session.tracker or (now - when > _SETTLE_SECONDS and session.status != "starting"):
                del self._stirred[session]
                self.meters.read_branch(session)
                self.meters.save(session)
            if now - when > 1.1 * _TICK_SECONDS:  # one that is still printing has just been judged
                self.judge(session)

    def judge(self, session: Session) -> None:
        tracker, server = session.tracker, self._server
        if tracker is None or session.pane is None or session.pane.frozen:
            return
        if self._settings is not server.settings.last_good:
            self._apply_settings()
        self.meters.read(session)
        server.sessions.set_status(session, *tracker.judge())
        if session.status == "done" and any(w.focused == session.index for w in windows_showing(server, session)):
            tracker.unseen = None
            server.sessions.set_status(session, "idle")
        self.judged.emit(session)

    def _apply_settings(self) -> None:
        self._settings = self._server.settings.last_good
        for session in self._server.sessions:
            if session.tracker:
                session.tracker.looks = self.looks_of(session)


@cache
def watch_of(server: Server) -> Watch:
    return Watch(server)
