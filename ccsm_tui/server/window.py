"""An attached app: the panes that it shows, and the pace at which it is sent their frames."""

import asyncio
import time
from typing import TYPE_CHECKING

from ccsm_tui.protocol.windows import Clipboard, PaneInput
from ccsm_tui.server.session import Session
from ccsm_tui.server.view import View

if TYPE_CHECKING:
    from ccsm_tui.server.connection import Connection

_FRAME_SECONDS = 1 / 60
# After this much, frames wait until the window has painted it, so a slow one skips to the present.
_UNCONFIRMED_BYTES = 32 << 10
# The first changes after a key are its echo, and are sent without waiting for the next frame.
_PROMPT_FRAMES = 2


class Window:
    def __init__(self, connection: "Connection") -> None:
        self._connection, self._server = connection, connection.server
        self._loop = asyncio.get_running_loop()
        self.views: dict[int, View] = {}
        self.focused: int | None = None
        self.has_focus = True
        self.last_used = time.monotonic()
        self._stale: set[View] = set()
        self._timer: asyncio.TimerHandle | None = None
        self._last_frame = 0.0
        self._unconfirmed = self._prompt_frames = 0

    def shows(self, session: Session) -> bool:
        return session.index in self.views

    def show(self, sizes: dict[int, tuple[int, int]], focused: int | None) -> None:
        if focused != self.focused:
            self._report_focus(False)
        replaced = {index: view for index, view in self.views.items() if view.size != sizes.get(index)}
        for index in replaced:
            self.drop(index)
        self._prompt_frames = _PROMPT_FRAMES + len(sizes)
        for index, size in sizes.items():
            if index not in self.views and (session := self._server.sessions.at(index)):
                self._open(session, size, replaced.get(index))
        self.use()
        if focused != self.focused:
            self.focused = focused
            self._report_focus(True)

    def follow_new_pane(self, session: Session) -> None:
        if view := self.views.get(session.index):
            self.drop(session.index)
            self._open(session, view.size)

    def _open(self, session: Session, size: tuple[int, int], before: View | None = None) -> None:
        pane = self._server.lifecycle.pane_of(session)
        if pane.pty:
            pane.resize(*size)
        view = self.views[session.index] = View(session.index, pane, size, self.refresh, self._copy)
        if before:  # or the keys that move through scrollback would suddenly go to the agent
            view.scrollback = before.scrollback
            view.scrollback.refit()
        view.shows_title = session.record.kind == "custom"
        self.refresh(view)

    def drop(self, index: int) -> None:
        if view := self.views.pop(index, None):
            view.close()
            self._stale.discard(view)

    def close(self) -> None:
        self._report_focus(False)
        for index in list(self.views):
            self.drop(index)

    def use(self) -> None:
        """Running panes take the size that they have in the window last used."""
        self.last_used = time.monotonic()
        for view in self.views.values():
            if view.pane.pty and view.pane.emulator.size != view.size:
                view.pane.resize(*view.size)

    def set_focus(self, gained: bool) -> None:
        if gained != self.has_focus:
            self._report_focus(False)
            self.has_focus = gained
            self._report_focus(True)
        if gained:
            self.use()

    def _report_focus(self, gained: bool) -> None:
        if self.has_focus and self.focused in self.views:
            self.views[self.focused].report_focus(gained)
            if gained and (session := self._server.sessions.at(self.focused)):
                self._server.sessions.looked_at.emit(session)

    def take_input(self, event: PaneInput) -> None:
        view, session = self.views.get(event.session), self._server.sessions.at(event.session)
        if view is None or session is None:
            return
        if not (event.mouse and event.mouse.moved):
            self.use()
        was_reviewing, self._prompt_frames = view.scrollback.is_active, _PROMPT_FRAMES
        if view.take_input(event):
            self._server.sessions.typed_in.emit(session)
        if was_reviewing or view.scrollback.is_active:
            self.refresh(view)

    def _copy(self, text: str) -> None:
        self._connection.send(Clipboard(text, from_user=True))

    def refresh(self, view: View) -> None:
        self._stale.add(view)
        wait = self._last_frame + _FRAME_SECONDS - self._loop.time()
        if self._prompt_frames or wait <= 0:
            self._prompt_frames = max(0, self._prompt_frames - 1)
            self._send_frames()
        elif not self._timer:
            self._timer = self._loop.call_later(wait, self._send_frames)

    def confirm_painted(self) -> None:
        self._unconfirmed = 0
        self._send_frames()

    def _send_frames(self) -> None:
        if self._timer:
            self._timer.cancel()
            self._timer = None
        while self._stale and self._unconfirmed < _UNCONFIRMED_BYTES:
            if frame := self._stale.pop().next_frame():
                self._unconfirmed += 64 + sum(len(text) for _, row in frame.rows for _, text in row)
                frame.confirm = self._unconfirmed >= _UNCONFIRMED_BYTES
                self._connection.send(frame)
                self._last_frame = self._loop.time()
