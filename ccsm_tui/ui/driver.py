"""The user's terminal: its modes, its raw input, and its real cursor.

Textual's own driver parses input for widgets, and on the way turns Alt+2 into ™ and Alt+Enter into Enter.
This one decodes without loss and lets the app decide who gets each event. It runs on the event loop, with
no thread and no polling.
"""

import codecs
import contextlib
import os
import signal
import termios
import tty
from asyncio import TimerHandle
from collections.abc import Callable
from typing import Any

from textual import events
from textual.driver import Driver
from textual.geometry import Size

from ccsm_tui.terminal.input_decoder import InputDecoder, InputEvent

_INPUT, _OUTPUT = 0, 1
# Mouse with SGR coordinates, focus, bracketed paste, and word of a change between light and dark.
_MODES = (1000, 1002, 1003, 1006, 1004, 2004, 2031)
# Push the title; alternate screen; no cursor and no wrapping; then both protocols for modified keys.
_ENTER = "\x1b[22;0t\x1b[?1049h\x1b[?25l\x1b[?7l\x1b[>4;2m\x1b[>5u" + "".join(f"\x1b[?{n}h" for n in _MODES)
_LEAVE = "".join(f"\x1b[?{n}l" for n in _MODES) + "\x1b[<u\x1b[>4m\x1b[m\x1b[0 q\x1b[?7h\x1b[?1049l\x1b[?25h\x1b[23;0t"
# Below this, an update is too quick for the cursor to be seen moving or for a frame to tear.
_SMALL_UPDATE = 400


class TerminalDriver(Driver):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._on_input: Callable[[InputEvent], None] | None = None
        self._decode = codecs.getincrementaldecoder("utf-8")("replace").decode
        self._decoder = InputDecoder()
        self._patience: TimerHandle | None = None
        self._unwritten: list[str] = []
        self._cursor: tuple[int, int, int] | None = None
        self._cursor_visible, self._cursor_shape = False, 0
        self._original_modes: list[Any] | None = None

    def start_application_mode(self) -> None:
        self._original_modes = termios.tcgetattr(_INPUT)
        tty.setraw(_INPUT, termios.TCSANOW)
        self._write_now(_ENTER)
        if self._on_input:
            self.deliver_input_to(self._on_input)
        self._loop.add_signal_handler(signal.SIGWINCH, self._send_size)
        for number in (signal.SIGHUP, signal.SIGTERM, signal.SIGINT, signal.SIGQUIT):
            self._loop.add_signal_handler(number, self._app.exit)
        self._send_size()

    def deliver_input_to(self, on_input: Callable[[InputEvent], None]) -> None:
        """Until this is called, what the user types waits in the terminal."""
        self._on_input = on_input
        self._loop.add_reader(_INPUT, self._read)

    def disable_input(self) -> None:
        self._loop.remove_reader(_INPUT)

    def stop_application_mode(self) -> None:
        self.disable_input()
        if self._original_modes is not None:
            self._write_now(_LEAVE)
            with contextlib.suppress(termios.error):
                termios.tcsetattr(_INPUT, termios.TCSAFLUSH, self._original_modes)
            self._original_modes, self._cursor_visible, self._cursor_shape = None, False, 0

    @property
    def can_suspend(self) -> bool:
        return True

    def _send_size(self) -> None:
        with contextlib.suppress(OSError):
            columns, lines = os.get_terminal_size(_OUTPUT)
            size = Size(columns or 80, lines or 24)
            self._app.post_message(events.Resize(size, size))

    def _read(self) -> None:
        try:
            data = os.read(_INPUT, 1 << 16)
        except OSError:
            data = b""
        if not data:  # the terminal is gone
            self.disable_input()
            self._app.exit()
            return
        if self._patience:
            self._patience.cancel()
        self._deliver(self._decoder.feed(self._decode(data)))
        if (seconds := self._decoder.patience) is not None:
            self._patience = self._loop.call_later(seconds, lambda: self._deliver(self._decoder.flush()))

    def _deliver(self, decoded: list[InputEvent]) -> None:
        for event in decoded:
            if self._on_input:
                self._on_input(event)

    def write(self, data: str) -> None:
        """Everything written in one turn of the loop goes out as one update."""
        if not self._unwritten:
            self._loop.call_soon(self._write_update)
        self._unwritten.append(data)

    def set_cursor(self, cursor: tuple[int, int, int] | None) -> None:
        """Show the real cursor at (x, y, shape) after every update, or hide it."""
        if cursor != self._cursor:
            self._cursor = cursor
            self.write("")

    def _write_update(self) -> None:
        update, self._unwritten = "".join(self._unwritten), []
        if self._original_modes is None:
            return
        is_large = len(update) > _SMALL_UPDATE
        if self._cursor_visible and (is_large or not self._cursor):
            update, self._cursor_visible = "\x1b[?25l" + update, False
        if self._cursor:
            x, y, shape = self._cursor
            update += f"\x1b[{y + 1};{x + 1}H" + (f"\x1b[{shape} q" if shape != self._cursor_shape else "")
            update += "" if self._cursor_visible else "\x1b[?25h"
            self._cursor_visible, self._cursor_shape = True, shape
        self._write_now(f"\x1b[?2026h{update}\x1b[?2026l" if is_large else update)

    def _write_now(self, text: str) -> None:
        data = memoryview(text.encode(errors="replace"))
        with contextlib.suppress(OSError):  # reading will find that the terminal is gone
            while data:
                data = data[os.write(_OUTPUT, data) :]
