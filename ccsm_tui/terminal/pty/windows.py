"""ConPTY, through pywinpty. Its calls block, so each child has a thread that reads and one that writes."""

import asyncio
import contextlib
import queue
import sys
import threading
from collections.abc import Mapping, Sequence

import psutil

from ccsm_tui.errors import CcsmError
from ccsm_tui.terminal.pty import MOST_QUEUED_INPUT, Handed, Line, Pty, PtyListener
from ccsm_tui.terminal.pty.shims import command_line

assert sys.platform == "win32"
import winpty

# There is no hang-up to send. Ctrl+C twice ends each of the CLIs in its own way.
_INTERRUPTS, _PATIENCE, _DRAIN_SECONDS = (0, 0.3, 0.6), 4, 0.2


class WindowsPool:
    def spawn(
        self, argv: Sequence[str], cwd: str, env: Mapping[str, str], size: tuple[int, int], listener: PtyListener
    ) -> Pty:
        program, rest = command_line(argv, env)
        try:
            console = winpty.PTY(*size)
            variables = "".join(f"{name}={value}\0" for name, value in env.items())
            console.spawn(program, cmdline=f" {rest}" if rest else None, cwd=cwd, env=variables)
        except winpty.WinptyError as error:
            raise OSError(str(error)) from error
        return WindowsPty(console, listener)

    def adopt(self, descriptor: int, handed: Handed, listener: PtyListener) -> Pty:
        raise CcsmError("Windows cannot hand a terminal to another process")


class WindowsPty:
    def __init__(self, console: winpty.PTY, listener: PtyListener) -> None:
        self.pid: int = console.pid
        self.read_size = 1 << 16
        self._console, self._listener, self._loop = console, listener, asyncio.get_running_loop()
        self._input: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._given = self._written = 0
        self._has_ended = False
        self._room = threading.Semaphore(4)  # pieces that the loop has yet to take
        self._reader = threading.Thread(target=self._read, daemon=True)
        for thread in (
            self._reader,
            *(threading.Thread(target=work, daemon=True) for work in (self._write, self._wait)),
        ):
            thread.start()

    def _read(self) -> None:
        with contextlib.suppress(winpty.WinptyError, RuntimeError):
            while not self._has_ended:
                if text := self._console.read(blocking=True):
                    self._room.acquire()
                    self._loop.call_soon_threadsafe(self._deliver, text.encode(errors="replace"))

    def _deliver(self, data: bytes) -> None:
        self._room.release()
        if not self._has_ended:
            self._listener.pty_output(data)

    def _write(self) -> None:
        with contextlib.suppress(winpty.WinptyError):
            while data := self._input.get():
                self._console.write(data.decode(errors="replace"))
                self._written += len(data)

    def _wait(self) -> None:
        status = 0
        with contextlib.suppress(psutil.Error):
            status = psutil.Process(self.pid).wait() or 0
        self._reader.join(_DRAIN_SECONDS)
        with contextlib.suppress(RuntimeError):  # the loop has closed
            self._loop.call_soon_threadsafe(self._finish, status)

    def _finish(self, status: int) -> None:
        self._has_ended = True
        self._input.put(b"")
        self._listener.pty_exited(status)

    def write(self, data: bytes) -> None:
        if self._given - self._written + len(data) > MOST_QUEUED_INPUT:
            raise CcsmError(f"the program is not reading its input, and {MOST_QUEUED_INPUT >> 20} MB is the limit")
        if data:
            self._given += len(data)
            self._input.put(data)

    def resize(self, columns: int, lines: int) -> None:
        with contextlib.suppress(winpty.WinptyError):
            self._console.set_size(columns, lines)

    def set_urgent(self, urgent: bool) -> None:
        """Output is never batched here."""

    def line(self) -> Line | None:
        return None

    def revive(self) -> None:
        """Nothing suspends itself here."""

    def stop(self) -> None:
        for delay in _INTERRUPTS:
            self._loop.call_later(delay, self._input.put, b"\x03")
        self._loop.call_later(_PATIENCE, self._terminate)

    def _terminate(self) -> None:
        with contextlib.suppress(psutil.Error):
            for process in (
                () if self._has_ended else (*psutil.Process(self.pid).children(True), psutil.Process(self.pid))
            ):
                with contextlib.suppress(psutil.Error):
                    process.kill()

    def handed(self) -> tuple[int, Handed]:
        raise CcsmError("Windows cannot hand a terminal to another process")
