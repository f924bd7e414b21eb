"""Chores that follow output: the `active` signal, waking a suspended child, and saving last screens.

One timer serves every session, and it runs only while some have printed, so an idle server never wakes.
"""

import asyncio
import time

from ccsm_tui.server.core import Server
from ccsm_tui.server.session import Session

_TICK_SECONDS = 0.5
# A screen is saved once it has been still for a moment, and now and then if it never is.
_STILL_SECONDS, _LONGEST_UNSAVED_SECONDS = 1.0, 30.0


def install(server: Server) -> None:
    _Activity(server)


class _Activity:
    def __init__(self, server: Server) -> None:
        self._server = server
        self._printed: set[Session] = set()
        self._unsaved: dict[Session, tuple[float, float]] = {}  # first and last output since the last save
        self._timer: asyncio.TimerHandle | None = None
        server.sessions.started.connect(self._follow)
        server.sessions.ended.connect(self._on_ended)

    def _on_ended(self, session: Session, status: int) -> None:
        self._save(session)
        asyncio.get_running_loop().call_later(_TICK_SECONDS, self._let_pane_go, session)

    def _let_pane_go(self, session: Session) -> None:
        """With no scrollback, the stored screen holds all that it does."""
        pane, is_free = session.pane, not (session.agent or session.transition.locked())
        if pane and is_free and not pane.emulator.is_watched and pane.emulator.screen.scrollback.is_empty:
            session.pane = None

    def _follow(self, session: Session) -> None:
        self._server.lifecycle.pane_of(session).changed.connect(lambda: self._note(session))
        self._note(session)

    def _note(self, session: Session) -> None:
        self._printed.add(session)
        self._timer = self._timer or asyncio.get_running_loop().call_later(_TICK_SECONDS, self._tick)

    def _tick(self) -> None:
        printed, self._printed, now = self._printed, set(), time.monotonic()
        self._timer = None
        for session in printed:
            if session.pane and session.pane.pty:
                self._unsaved[session] = (self._unsaved.get(session, (now,))[0], now)
                session.pane.pty.revive()
                self._server.sessions.active.emit(session)
        if self._unsaved and not self._timer:
            self._timer = asyncio.get_running_loop().call_later(_TICK_SECONDS, self._tick)
        for session, (first, last) in list(self._unsaved.items()):
            if now - last >= _STILL_SECONDS or now - first >= _LONGEST_UNSAVED_SECONDS:
                self._save(session)

    def _save(self, session: Session) -> None:
        self._unsaved.pop(session, None)
        if session.pane and session in self._server.sessions:
            emulator = session.pane.emulator
            emulator.screen.scrollback.compact()
            self._server.registry.save_screen(session.index, emulator.size, emulator.dump())
            self._server.sessions.update(session, durable=False, size=emulator.size)
