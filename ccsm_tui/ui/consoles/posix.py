"""Read on the event loop, with no thread and no polling."""

import asyncio
import contextlib
import os
import signal
import sys

from ccsm_tui.ui.consoles import Listener

assert sys.platform != "win32"
import termios
import tty

_INPUT, _OUTPUT = 0, 1


class PosixConsole:
    def open(self, listener: Listener) -> None:
        self._listener, self._loop = listener, asyncio.get_running_loop()
        self._original_modes = termios.tcgetattr(_INPUT)
        tty.setraw(_INPUT, termios.TCSANOW)
        self._loop.add_signal_handler(signal.SIGWINCH, listener.on_resize)
        for number in (signal.SIGHUP, signal.SIGTERM, signal.SIGINT, signal.SIGQUIT):
            self._loop.add_signal_handler(number, listener.on_gone)

    def read(self, is_wanted: bool) -> None:
        if is_wanted:
            self._loop.add_reader(_INPUT, self._on_readable)
        else:
            self._loop.remove_reader(_INPUT)

    def _on_readable(self) -> None:
        try:
            data = os.read(_INPUT, 1 << 16)
        except OSError:
            data = b""
        if data:
            self._listener.on_input(data)
        else:
            self.read(False)
            self._listener.on_gone()

    def write(self, data: bytes) -> None:
        rest = memoryview(data)
        with contextlib.suppress(OSError):  # reading will find that the terminal is gone
            while rest:
                rest = rest[os.write(_OUTPUT, rest) :]

    def size(self) -> tuple[int, int]:
        with contextlib.suppress(OSError):
            columns, lines = os.get_terminal_size(_OUTPUT)
            return columns, lines
        return 0, 0

    def close(self) -> None:
        with contextlib.suppress(termios.error):
            termios.tcsetattr(_INPUT, termios.TCSAFLUSH, self._original_modes)
