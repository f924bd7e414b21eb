"""A blocking channel as an asyncio transport, for those that an event loop cannot watch on every system."""

import asyncio
import contextlib
import contextvars
import functools
import queue
import threading
from collections.abc import Callable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ccsm_tui.protocol.transport import Channel


def from_any_thread() -> Callable[..., object]:
    """Calls on this loop, with the context variables of now, in which Textual finds its app."""
    return functools.partial(asyncio.get_running_loop().call_soon_threadsafe, context=contextvars.copy_context())


class ThreadedTransport(asyncio.Transport):
    def __init__(self, channel: "Channel", protocol: asyncio.Protocol) -> None:
        super().__init__()
        self._channel, self._protocol, self._tell = channel, protocol, from_any_thread()
        self._unsent: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        protocol.connection_made(self)
        for work in (self._receive, self._send):
            threading.Thread(target=work, daemon=True).start()

    def write(self, data: bytes | bytearray | memoryview) -> None:
        self._unsent.put(bytes(data))

    def close(self) -> None:
        self._channel.close()

    def _send(self) -> None:
        with contextlib.suppress(OSError, ValueError):
            while data := self._unsent.get():
                self._channel.sendall(data)

    def _receive(self) -> None:
        with contextlib.suppress(RuntimeError):  # the loop has closed
            with contextlib.suppress(OSError, ValueError):
                while data := self._channel.recv(1 << 16):
                    self._tell(self._protocol.data_received, data)
            self._unsent.put(b"")
            self._channel.close()
            self._tell(self._protocol.connection_lost, None)
