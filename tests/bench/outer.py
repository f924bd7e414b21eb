"""The user's terminal, reduced to what timing needs: a PTY that is always read and answers the basic queries."""

import fcntl
import os
import select
import struct
import subprocess
import termios
import time

COLUMNS, LINES = 160, 44
_ANSWERS = {b"\x1b[c": b"\x1b[?62;22c", b"\x1b]11;?": b"\x1b]11;rgb:0000/0000/0000\x1b\\"}


class Outer:
    def __init__(self, argv):
        self._master, self._tty = os.openpty()
        fcntl.ioctl(self._master, termios.TIOCSWINSZ, struct.pack("4H", LINES, COLUMNS, 0, 0))
        self.began = time.perf_counter()
        self.process = subprocess.Popen(argv, preexec_fn=lambda: os.login_tty(self._tty))

    def type(self, text):
        os.write(self._master, text.encode())
        return time.perf_counter()

    def _read(self, timeout):
        data = os.read(self._master, 1 << 16) if select.select([self._master], [], [], max(0, timeout))[0] else b""
        for query, answer in _ANSWERS.items():
            if query in data:
                os.write(self._master, answer)
        return data

    def until(self, *texts, timeout=120):
        """The time at which the last of these has been printed."""
        wanted, recent, deadline = [text.encode() for text in texts], b"", time.monotonic() + timeout
        while wanted:
            assert time.monotonic() < deadline, f"never saw {wanted} in {recent}"
            recent = recent[-200:] + self._read(1)
            wanted = [text for text in wanted if text not in recent]
        return time.perf_counter()

    def drain(self, seconds):
        """Read for this long. Returns the time of the last output, if there was any."""
        deadline, last = time.perf_counter() + seconds, None
        while (left := deadline - time.perf_counter()) > 0:
            last = time.perf_counter() if self._read(left) else last
        return last

    def close(self):
        os.close(self._master)
        os.close(self._tty)
        try:
            self.process.wait(10)
        except subprocess.TimeoutExpired:
            self.process.kill()
