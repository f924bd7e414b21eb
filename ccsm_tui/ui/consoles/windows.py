"""A Windows console, in the modes in which it reads and writes the same sequences as any other terminal."""

import codecs
import contextlib
import ctypes
import os
import sys

from ccsm_tui.ui.consoles import Listener
from ccsm_tui.ui.consoles.threaded import ThreadedConsole

assert sys.platform == "win32"
from textual.drivers import win32

_KEY_EVENT, _SIZE_EVENT, _WINDOW_INPUT, _AT_ONCE = 1, 4, 8, 1024


class WindowsConsole(ThreadedConsole):
    def open(self, listener: Listener) -> None:
        super().open(listener)
        assert sys.__stdin__ and sys.__stdout__
        self._output = sys.__stdout__.buffer
        self._restore = win32.enable_application_mode()
        win32.set_console_mode(sys.__stdin__, win32.ENABLE_VIRTUAL_TERMINAL_INPUT | _WINDOW_INPUT)

    def _read_until_gone(self) -> None:
        handle, records, count = (
            win32.GetStdHandle(win32.STD_INPUT_HANDLE),
            (win32.INPUT_RECORD * _AT_ONCE)(),
            ctypes.c_ulong(),
        )
        # The two halves of an emoji come as two events.
        decode = codecs.getincrementaldecoder("utf-16-le")("replace").decode
        while win32.KERNEL32.ReadConsoleInputW(
            ctypes.c_void_p(handle), ctypes.byref(records), _AT_ONCE, ctypes.byref(count)
        ):
            keys = [record.Event.KeyEvent for record in records[: count.value] if record.EventType == _KEY_EVENT]
            # A modifier on its own has no character; Ctrl+Space is a real NUL.
            typed = (
                key.uChar.UnicodeChar
                for key in keys
                if key.bKeyDown and (key.uChar.UnicodeChar != "\0" or key.wVirtualKeyCode in (0, 32, 50))
            )
            if text := decode("".join(typed).encode("utf-16-le", "surrogatepass")):
                self._tell(self._listener.on_input, text.encode())
            if any(record.EventType == _SIZE_EVENT for record in records[: count.value]):
                self._tell(self._listener.on_resize)

    def write(self, data: bytes) -> None:
        with contextlib.suppress(OSError):
            self._output.write(data)
            self._output.flush()

    def size(self) -> tuple[int, int]:
        columns, lines = os.get_terminal_size(1)
        return columns, lines

    def close(self) -> None:
        self._restore()
