"""The user's terminal: its modes, its raw input, and its real cursor.

Textual's own driver parses input for widgets, and on the way turns Alt+2 into ™ and Alt+Enter into Enter.
This one decodes without loss and lets the app decide who gets each event.
"""

import codecs
from asyncio import TimerHandle
from collections.abc import Callable
from typing import Any, cast

from textual import events
from textual.driver import Driver
from textual.geometry import Size

from ccsm_tui.terminal.input_decoder import InputDecoder, InputEvent
from ccsm_tui.ui.consoles import Console, Listener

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
        self._console: Console = cast(Any, self._app).console_in_use
        self._is_open = False

    def start_application_mode(self) -> None:
        self._console.open(Listener(self._take, self._send_size, self._app.exit))
        self._is_open = True
        self._write_now(_ENTER)
        self._console.read(self._on_input is not None)
        self._send_size()

    def deliver_input_to(self, on_input: Callable[[InputEvent], None]) -> None:
        """Until this is called, what the user types waits in the terminal."""
        self._on_input = on_input
        self._console.read(True)

    def disable_input(self) -> None:
        self._console.read(False)

    def stop_application_mode(self) -> None:
        self.disable_input()
        if self._is_open:
            self._write_now(_LEAVE)
            self._console.close()
            self._is_open, self._cursor_visible, self._cursor_shape = False, False, 0

    def _send_size(self) -> None:
        columns, lines = self._console.size()
        size = Size(columns or 80, lines or 24)
        self._app.post_message(events.Resize(size, size))

    def _take(self, data: bytes) -> None:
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
        if not self._is_open:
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
        self._console.write(text.encode(errors="replace"))
