"""An emulator and the PTY that feeds it. The emulator outlives the child, to show its last screen."""

import asyncio
import contextlib
import time
from collections.abc import Callable, Mapping, Sequence

from ccsm_tui.errors import CcsmError
from ccsm_tui.server.signals import Signal
from ccsm_tui.terminal.crop import margin
from ccsm_tui.terminal.emulator import Emulator
from ccsm_tui.terminal.pty import Pool, Pty
from ccsm_tui.terminal.screen import Report

# A flood is gathered into large pieces, which are cheaper by the byte, but never into more than can be
# emulated in a few milliseconds, or typing elsewhere would stall.
_FLOOD, _GATHER_SECONDS, _SLICE_SECONDS = 4000, 0.004, 0.002
_SMALLEST_SLICE, _LARGEST_SLICE = 8 << 10, 256 << 10
# When to give up on the end of a synchronized frame.
_FRAME_SILENCE_SECONDS, _FRAME_SECONDS = 0.5, 2.0


class Pane:
    def __init__(self, emulator: Emulator) -> None:
        self.emulator = emulator
        self.pty: Pty | None = None
        self.changed: Signal[[]] = Signal()
        self.reported: Signal[[Report]] = Signal()
        self.exited: Signal[[int]] = Signal()
        # While set, output is dropped: a program that is told to stop wipes its screen on the way out.
        self.frozen = False
        self.last_written = b""
        self._loop = asyncio.get_running_loop()
        self._gathered = bytearray()
        self._slice = _SMALLEST_SLICE
        self._gather_timer: asyncio.TimerHandle | None = None
        self._frame_timer: asyncio.TimerHandle | None = None
        self._last_output = 0.0
        self._watchers = 0

    def start(self, pool: Pool, argv: Sequence[str], cwd: str, env: Mapping[str, str]) -> int:
        self.pty = pool.spawn(argv, cwd, env, self.emulator.size, self)
        return self.pty.pid

    def watch(self, on_change: Callable[[], None]) -> Callable[[], None]:
        """Keep the screen current to the millisecond until the returned function is called."""
        disconnect = self.changed.connect(on_change)
        self._count_watchers(1)

        def unwatch() -> None:
            disconnect()
            self._count_watchers(-1)

        return unwatch

    def _count_watchers(self, change: int) -> None:
        self._watchers += change
        self.emulator.is_watched = self._watchers > 0
        if self.pty:
            self.pty.set_urgent(self._watchers > 0)

    def write(self, data: bytes) -> None:
        if self.pty is None:
            raise CcsmError("the session is stopped; resume it first")
        self.pty.write(data)
        self.last_written = data[-16:]

    def resize(self, columns: int, lines: int) -> None:
        before = self.emulator.size
        self.catch_up()
        self.emulator.resize(columns, lines)
        if self.emulator.size != before:
            if self.pty:
                self.pty.resize(*self.emulator.size)
            self.changed.emit()

    def send_replies(self) -> None:
        replies = self.emulator.screen.replies
        with contextlib.suppress(CcsmError):  # a child that asks and never reads goes unanswered
            self.write("".join(replies).encode())
        replies.clear()

    def pty_output(self, data: bytes) -> None:
        if self.frozen:
            return
        self._gathered += data
        if len(data) < _FLOOD or len(self._gathered) >= self._slice:
            self.catch_up()
        elif not self._gather_timer:
            self._gather_timer = self._loop.call_later(_GATHER_SECONDS, self.catch_up)

    def pty_exited(self, status: int) -> None:
        self.catch_up()
        self.pty = None
        if not self.emulator.screen.on_alternate:
            self.emulator.feed(b"\n" * margin(self.emulator.size[1]))
        self.emulator.end_frame()
        self.changed.emit()
        self.exited.emit(status)

    def catch_up(self) -> None:
        if self._gather_timer:
            self._gather_timer.cancel()
            self._gather_timer = None
        if not self._gathered:
            return
        data, began = bytes(self._gathered), time.monotonic()
        self._gathered.clear()
        self.emulator.feed(data)
        self._last_output = time.monotonic()
        if len(data) >= _FLOOD and self.pty:
            affordable = int(len(data) * _SLICE_SECONDS / max(self._last_output - began, 1e-6))
            self._slice = self.pty.read_size = max(_SMALLEST_SLICE, min(affordable, _LARGEST_SLICE))
        screen = self.emulator.screen
        if screen.replies:
            self.send_replies()
        if screen.reports:
            reports, screen.reports = screen.reports, []
            for report in reports:
                self.reported.emit(report)
        if self.emulator.is_mid_frame and not self._frame_timer:
            self._watch_frame(self.emulator.frames_begun, self._last_output)
        self.changed.emit()

    def _watch_frame(self, frame: int, began: float) -> None:
        self._frame_timer, now = None, time.monotonic()
        if not self.emulator.is_mid_frame:
            return
        if frame != self.emulator.frames_begun:
            frame, began = self.emulator.frames_begun, self._last_output
        deadline = min(self._last_output + _FRAME_SILENCE_SECONDS, began + _FRAME_SECONDS)
        if now < deadline:
            self._frame_timer = self._loop.call_later(deadline - now, self._watch_frame, frame, began)
        else:
            self.emulator.end_frame()
            self.changed.emit()
