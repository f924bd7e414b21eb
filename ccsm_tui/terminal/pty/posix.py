"""PTYs on Linux and macOS. A child is only a descriptor and a pid; ptyprocess is used to spawn it and no more."""

import asyncio
import contextlib
import os
import signal
import struct
import sys
from collections.abc import Mapping, Sequence

from ccsm_tui.errors import CcsmError
from ccsm_tui.terminal.pty import MOST_QUEUED_INPUT, Handed, Line, PtyListener
from ccsm_tui.terminal.pty.batching import BatchReader

assert sys.platform != "win32"
import fcntl
import resource
import termios

from ptyprocess import PtyProcess

from ccsm_tui.terminal.pty.exits import when_ended

# SIGKILL comes late because it has lasting effects: Claude Code turns its full-screen mode off for good.
_STOP_SIGNALS = ((0, signal.SIGHUP), (0, signal.SIGCONT), (4, signal.SIGTERM), (10, signal.SIGKILL))
_IUTF8, _DESCRIPTORS = 0x4000, 4096
# After this much at once, the child is probably blocked on the kernel's buffer.
_FULL_BUFFER = 8000 if sys.platform == "linux" else 1000


class PosixPool:
    def __init__(self, child_umask: int) -> None:
        self._child_umask = child_umask
        self._child_descriptors = usual, most = resource.getrlimit(resource.RLIMIT_NOFILE)
        with contextlib.suppress(ValueError, OSError):  # macOS begins with 256
            resource.setrlimit(
                resource.RLIMIT_NOFILE, (max(usual, min(_DESCRIPTORS, most if most > 0 else _DESCRIPTORS)), most)
            )
        self.batch = BatchReader()
        self.children: dict[int, PosixPty] = {}
        asyncio.get_running_loop().add_signal_handler(signal.SIGCHLD, self._reap)

    def spawn(
        self,
        argv: Sequence[str],
        cwd: str,
        env: Mapping[str, str],
        size: tuple[int, int],
        listener: PtyListener,
    ) -> "PosixPty":
        def prepare_child() -> None:
            # Not ptyprocess's `cwd`, whose failure would not be reported.
            os.chdir(cwd)
            os.umask(self._child_umask)
            resource.setrlimit(resource.RLIMIT_NOFILE, self._child_descriptors)
            for number in signal.valid_signals() - {signal.SIGKILL, signal.SIGSTOP}:
                signal.signal(number, signal.SIG_DFL)
            attributes = termios.tcgetattr(0)
            attributes[0] |= _IUTF8
            termios.tcsetattr(0, termios.TCSANOW, attributes)

        # It needs this many, and would give any lack of them as "out of pty devices".
        with contextlib.ExitStack() as trial:
            for descriptor in (end for make in (os.openpty, os.pipe, os.pipe) for end in make()):
                trial.callback(os.close, descriptor)
        server = os.getpid()
        try:
            process = PtyProcess.spawn(list(argv), env=dict(env), preexec_fn=prepare_child, dimensions=size[::-1])
        finally:
            if os.getpid() != server:  # the fork failed before its exec, and must not carry on as a second server
                os._exit(1)
        # Marked closed, or its finaliser would sleep and then kill the child.
        process.closed = True
        with process.fileobj:
            child = self.children[process.pid] = PosixPty(self, os.dup(process.fd), process.pid, listener)
        return child

    def adopt(self, descriptor: int, handed: Handed, listener: PtyListener) -> "PosixPty":
        """Only its parent could learn its exit status, so that is given as 0."""
        child = self.children[handed.pid] = PosixPty(self, descriptor, handed.pid, listener)
        child.is_adopted, child.was_raw = True, handed.was_raw
        when_ended(handed.pid, lambda: self.children.pop(handed.pid).finish(0))
        if handed.unwritten:
            asyncio.get_running_loop().call_soon(child.write, handed.unwritten)
        return child

    def _reap(self) -> None:
        for pid, child in [(pid, child) for pid, child in self.children.items() if not child.is_adopted]:
            found, status = os.waitpid(pid, os.WNOHANG | os.WUNTRACED)
            if found and os.WIFSTOPPED(status):
                child.signal_group(signal.SIGCONT)
            elif found:
                del self.children[pid]
                asyncio.get_running_loop().call_soon(child.finish, os.waitstatus_to_exitcode(status))


class PosixPty:
    def __init__(self, pool: PosixPool, descriptor: int, pid: int, listener: PtyListener) -> None:
        self.pid = pid
        self.read_size = 1 << 16
        self._pool, self._descriptor, self._listener = pool, descriptor, listener
        self._loop = asyncio.get_running_loop()
        self._input = bytearray()
        self._urgent = False
        self._readable = self._open = True
        self.was_raw = self.is_adopted = False
        os.set_blocking(descriptor, False)
        self._start_reading()

    def write(self, data: bytes) -> None:
        if len(self._input) + len(data) > MOST_QUEUED_INPUT:
            raise CcsmError(f"the program is not reading its input, and {MOST_QUEUED_INPUT >> 20} MB is the limit")
        if self._readable:
            self.revive()
            was_waiting = bool(self._input)
            self._input += data
            if not was_waiting and not self._write_some():
                self._loop.add_writer(self._descriptor, self._on_writable)

    def resize(self, columns: int, lines: int) -> None:
        if self._open:
            fcntl.ioctl(self._descriptor, termios.TIOCSWINSZ, struct.pack("4H", lines, columns, 0, 0))

    def set_urgent(self, urgent: bool) -> None:
        if self._readable and urgent != self._urgent:
            self._stop_reading()
            self._urgent = urgent
            self._start_reading()

    def line(self) -> Line | None:
        with contextlib.suppress(OSError, termios.error):
            if self._open:
                flags = termios.tcgetattr(self._descriptor)[3]
                return Line(os.tcgetpgrp(self._descriptor), bool(flags & termios.ICANON), bool(flags & termios.ECHO))
        return None

    def revive(self) -> None:
        # With no shell above it, the kernel drops a child's SIGTSTP. All that shows is that it gave the
        # terminal back in cooked mode, to wait for a SIGCONT.
        if line := self.line():
            if self.was_raw and line.is_cooked and line.foreground == self.pid:
                self.signal_group(signal.SIGCONT)
            self.was_raw |= not line.is_cooked

    def stop(self) -> None:
        for delay, number in _STOP_SIGNALS:
            self._loop.call_later(delay, self.signal_group, number)

    def handed(self) -> tuple[int, Handed]:
        return self._descriptor, Handed(self.pid, bytes(self._input), self.was_raw)

    def signal_group(self, number: int) -> None:
        # Once the child is reaped, its pid may belong to anyone.
        if self._pool.children.get(self.pid) is self:
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(self.pid, number)

    def finish(self, status: int) -> None:
        try:
            self.read_size = 1 << 20
            self._read()
        finally:
            self._hang_up()
            self._open = False
            os.close(self._descriptor)
            self._listener.pty_exited(status)

    def _start_reading(self) -> None:
        (self._loop.add_reader if self._urgent else self._pool.batch.add)(self._descriptor, self._read)

    def _stop_reading(self) -> None:
        (self._loop.remove_reader if self._urgent else self._pool.batch.remove)(self._descriptor)

    def _hang_up(self) -> None:
        if self._readable:
            self._readable = False
            self._stop_reading()
            self._loop.remove_writer(self._descriptor)
            self._input.clear()

    def _read(self) -> bool:
        pieces, total = [], 0
        try:
            while self._readable and total < self.read_size:
                if not (piece := os.read(self._descriptor, 65536)):
                    self._hang_up()
                pieces.append(piece)
                total += len(piece)
                if len(piece) < 1000 and len(pieces) == 1 and self.pid in self._pool.children:
                    break  # a short read took all that there was
        except BlockingIOError:
            pass
        except OSError:  # Linux reports a closed terminal as EIO
            self._hang_up()
        if total:
            self._listener.pty_output(b"".join(pieces))
        return total >= min(_FULL_BUFFER, self.read_size)

    def _write_some(self) -> bool:
        try:
            del self._input[: os.write(self._descriptor, self._input[:65536])]
        except BlockingIOError:
            pass
        except OSError:
            self._input.clear()
        return not self._input

    def _on_writable(self) -> None:
        if self._write_some():
            self._loop.remove_writer(self._descriptor)
