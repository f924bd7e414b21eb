"""A child process on a pseudo-terminal, behind an interface that each platform implements."""

import sys
from collections.abc import Mapping, Sequence
from typing import NamedTuple, Protocol

MOST_QUEUED_INPUT = 64 << 20


class Line(NamedTuple):
    """The state of the terminal's line discipline."""

    foreground: int  # the process group that has the terminal
    is_cooked: bool  # the kernel edits the line
    echoes: bool


class Handed(NamedTuple):
    """What another server needs, beside the descriptor, to carry on with a child."""

    pid: int
    unwritten: bytes
    was_raw: bool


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

    def handed(self) -> tuple[int, Handed]: ...


class Pool(Protocol):
    def spawn(
        self, argv: Sequence[str], cwd: str, env: Mapping[str, str], size: tuple[int, int], listener: PtyListener
    ) -> Pty: ...

    def adopt(self, descriptor: int, handed: Handed, listener: PtyListener) -> Pty: ...


def open_pool(child_umask: int) -> Pool:
    """Call it once, inside the running event loop."""
    if sys.platform == "win32":
        from ccsm_tui.terminal.pty.windows import WindowsPool

        return WindowsPool()
    else:
        from ccsm_tui.terminal.pty.posix import PosixPool

        return PosixPool(child_umask)
