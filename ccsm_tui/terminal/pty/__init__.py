"""A child process on a pseudo-terminal, behind an interface that each platform implements."""

import sys
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple, Protocol

from ccsm_tui.errors import CcsmError


class Line(NamedTuple):
    """The state of the terminal's line discipline."""

    foreground: int  # the process group that has the terminal
    is_cooked: bool  # the kernel edits the line
    echoes: bool


class PtyListener(Protocol):
    def pty_output(self, data: bytes) -> None: ...

    def pty_exited(self, status: int) -> None:
        """Called once, after the last output. A negative status is the signal that ended the child."""


class Pty(Protocol):
    pid: int
    # The most that one call of `pty_output` should carry.
    read_size: int

    def write(self, data: bytes) -> None:
        """Queue input. Never blocks; raises CcsmError if too much is already waiting."""

    def resize(self, columns: int, lines: int) -> None: ...

    def set_urgent(self, urgent: bool) -> None:
        """Deliver output at once, rather than with the next batch."""

    def line(self) -> Line | None: ...

    def revive(self) -> None:
        """Wake a child that suspended itself and waits for a shell that is not there."""

    def stop(self) -> None:
        """Ask the child to end, and insist only if it takes long."""


Spawn = Callable[[Sequence[str], str, Mapping[str, str], tuple[int, int], PtyListener], Pty]


def open_pool(child_umask: int) -> Spawn:
    """The function that starts children on this platform. Call it once, inside the running event loop."""
    if sys.platform == "win32":
        raise CcsmError("ccsm does not run on Windows yet; use it inside WSL")
    from ccsm_tui.terminal.pty.posix import PosixPool

    return PosixPool(child_umask).spawn
