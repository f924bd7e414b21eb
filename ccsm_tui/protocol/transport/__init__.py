"""How a client reaches this user's server, and no one else's. Each platform has one module."""

from __future__ import annotations

import sys

TYPE_CHECKING = False  # importing `typing` would slow every command
if TYPE_CHECKING:
    import asyncio
    from collections.abc import Callable
    from typing import Protocol

    class Channel(Protocol):
        def sendall(self, data: bytes, /) -> None: ...
        def recv(self, size: int, /) -> bytes: ...
        def close(self) -> None: ...

    class Listener(Protocol):
        def close(self) -> None: ...

    class Transport(Protocol):
        def connect(self, address: str) -> Channel | None:
            """A blocking connection, or None if no server is listening."""

        def peer_pid(self, connection: asyncio.Transport) -> int | None: ...

        async def hand_to_loop(self, channel: Channel, protocol: asyncio.Protocol) -> None: ...

        async def listen(
            self, address: str, accept: Callable[[], asyncio.Protocol], inherited: int | None = None
        ) -> Listener:
            """Only the holder of the server lock may call this: it takes the address over."""


def for_this_platform() -> Transport:
    if sys.platform == "win32":
        from ccsm_tui.protocol.transport import windows

        return windows
    else:
        from ccsm_tui.protocol.transport import unix

        return unix
