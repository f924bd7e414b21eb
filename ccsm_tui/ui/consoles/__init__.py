"""What the app draws on and is typed at: a POSIX terminal, a Windows console, or a browser tab."""

import sys
from collections.abc import Callable
from typing import NamedTuple, Protocol


class Listener(NamedTuple):
    on_input: Callable[[bytes], None]
    on_resize: Callable[[], None]
    on_gone: Callable[[], None]


class Console(Protocol):
    def open(self, listener: Listener) -> None:
        """Make it raw. No input is read yet."""

    def read(self, is_wanted: bool) -> None: ...

    def write(self, data: bytes) -> None: ...

    def size(self) -> tuple[int, int]: ...

    def close(self) -> None: ...


def for_this_platform() -> Console:
    if sys.platform == "win32":
        from ccsm_tui.ui.consoles.windows import WindowsConsole

        return WindowsConsole()
    else:
        from ccsm_tui.ui.consoles.posix import PosixConsole

        return PosixConsole()
