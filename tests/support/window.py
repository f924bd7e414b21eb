"""A program in a real PTY, with Ghostty's emulator as the user's terminal."""

import contextlib
import fcntl
import os
import select
import signal
import struct
import subprocess
import termios
import threading

from pyghostty import Terminal

from tests.support.ghostty import ghostty_cell
from tests.support.waiting import wait_for

PREFIX = "\x1c"


class Window:
    def __init__(self, argv, cwd, size=(120, 30), env=None, background=(16, 16, 24)):
        self.terminal = Terminal(*size, fg=(220, 220, 220), bg=background)
        self.terminal.feed("\x1b[?2027h")
        self.output = bytearray()
        self.reading = threading.Event()  # cleared, it is a terminal that has stopped reading
        self.reading.set()
        self._lock, self._closed = threading.RLock(), False
        self._master, self.tty = os.openpty()
        self.resize(*size)
        self.terminal.on_reply(self.type)
        self.process = subprocess.Popen(
            argv, cwd=cwd, env=os.environ | (env or {}), preexec_fn=self._become_its_terminal
        )
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def _become_its_terminal(self):
        os.login_tty(self.tty)
        signal.signal(signal.SIGINT, signal.SIG_DFL)  # a shell ignores it for a job in the background

    def _read(self):
        while not self._closed:
            if self.reading.wait(0.05) and select.select([self._master], [], [], 0.05)[0]:
                with self._lock:
                    data = os.read(self._master, 1 << 16)
                    self.output += data
                    self.terminal.feed(data)

    def type(self, keys):
        data = keys.encode() if isinstance(keys, str) else keys
        while data:
            data = data[os.write(self._master, data) :]

    def command(self, keys):
        self.type(PREFIX + keys)

    def mouse(self, code, x, y, released=False):
        self.type(f"\x1b[<{code};{x + 1};{y + 1}{'m' if released else 'M'}")

    def click(self, x, y):
        self.mouse(0, x, y)
        self.mouse(0, x, y, released=True)

    def drag(self, start, end):
        self.mouse(0, *start)
        self.mouse(32, *end)
        self.mouse(0, *end, released=True)

    def resize(self, columns, lines):
        with self._lock:
            self.terminal.resize(columns, lines)
            fcntl.ioctl(self._master, termios.TIOCSWINSZ, struct.pack("4H", lines, columns, 0, 0))

    def text(self):
        with self._lock:
            return self.terminal.text()

    def cell(self, x, y):
        with self._lock:
            return ghostty_cell(self.terminal, x, y)

    def cursor(self):
        with self._lock:
            return self.terminal.cursor if self.terminal.get("cursor_visible", "bool") else None

    def wait_for(self, text):
        """Where the text appears, as (x, y) if its line holds no wide character."""

        def find():
            return next(((line.index(text), y) for y, line in enumerate(self.text().split("\n")) if text in line), None)

        return wait_for(find, lambda: f"{text!r} in\n{self.text()}")

    def wait_until_gone(self, text):
        wait_for(lambda: text not in self.text(), lambda: f"{text!r} gone from\n{self.text()}")

    def wait_for_exit(self):
        status = self.process.wait(40)
        wait_for(lambda: not select.select([self._master], [], [], 0)[0])
        with self._lock:
            return status

    def close(self):
        """Hang up, as closing the terminal or losing SSH does."""
        if not self._closed:
            self._closed = True
            self._reader.join()
            os.close(self._master)
            os.close(self.tty)
            with contextlib.suppress(subprocess.TimeoutExpired):
                self.process.wait(10)
            self.process.kill()
