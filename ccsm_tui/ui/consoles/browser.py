"""A browser tab, through textual-serve: packets of a kind, a length and a body on the standard streams."""

import contextlib
import json
import os
import sys

from ccsm_tui.ui.consoles import Listener
from ccsm_tui.ui.consoles.threaded import ThreadedConsole

_DATA, _META = b"D", b"M"


class BrowserConsole(ThreadedConsole):
    def __init__(self, size: tuple[int, int]) -> None:
        self._size, self._output = size, sys.stdout.buffer

    def open(self, listener: Listener) -> None:
        super().open(listener)
        self._output.write(b"__GANGLION__\n")

    def _read_until_gone(self) -> None:
        with open(os.dup(0), "rb") as packets:
            while head := packets.read(5):
                body = packets.read(int.from_bytes(head[1:]))
                if head[:1] == _DATA:
                    self._tell(self._listener.on_input, body)
                elif (meta := json.loads(body))["type"] == "resize":
                    self._size = meta["width"], meta["height"]
                    self._tell(self._listener.on_resize)
                elif meta["type"] == "quit":
                    return

    def _send(self, kind: bytes, body: bytes) -> None:
        with contextlib.suppress(OSError):
            self._output.write(kind + len(body).to_bytes(4) + body)
            self._output.flush()

    def write(self, data: bytes) -> None:
        self._send(_DATA, data)

    def size(self) -> tuple[int, int]:
        return self._size

    def close(self) -> None:
        self._send(_META, b'{"type": "exit"}')
