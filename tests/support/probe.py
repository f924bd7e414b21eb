"""A child that prints what a test tells it to, and records every byte that it is sent."""

import itertools
import os

from tests.support.waiting import wait_for

_SOURCE = """
import os, select, sys, tty
tty.setraw(0)
orders = os.open(sys.argv[1] + ".fifo", os.O_RDWR)
received = open(sys.argv[1], "ab", buffering=0)
sys.stdout.buffer.write(os.fsencode(sys.argv[2]))
sys.stdout.flush()
while True:
    for ready in select.select([0, orders], [], [])[0]:
        (received if ready == 0 else sys.stdout.buffer).write(os.read(ready, 512 if ready == 0 else 65536))
        sys.stdout.flush()
"""
_numbers = itertools.count()


class Probe:
    def __init__(self, machine, first_output="", *options):
        self._log = machine.home / f"probe-{next(_numbers)}"
        os.mkfifo(f"{self._log}.fifo")
        machine.program("probe", _SOURCE)
        self.index = machine.new(*options, "--", "probe", self._log, f"{first_output}probe ready\r\n")["index"]
        machine.wait_for_text(self.index, "probe ready")
        self._seen = 0

    def print(self, output):
        with open(f"{self._log}.fifo", "wb") as orders:
            orders.write(output.encode())

    def expect(self, wanted):
        """Exactly this has arrived since the last call."""
        wanted = wanted.encode()
        wait_for(lambda: self._log.stat().st_size >= self._seen + len(wanted), lambda: self._log.read_bytes()[-200:])
        received, self._seen = self._log.read_bytes()[self._seen :], self._seen + len(wanted)
        assert received == wanted

    def window(self, machine, **options):
        window = machine.open(self.index, **options)
        window.wait_for("probe ready")
        return window
