"""A Unix socket that only its owner can open."""

from __future__ import annotations

import _socket  # `socket` spends 5 ms building enums
import os
import sys

from ccsm_tui.errors import CcsmError

assert sys.platform != "win32"
TYPE_CHECKING = False
if TYPE_CHECKING:
    import asyncio
    from collections.abc import Callable

    from ccsm_tui.protocol.transport import Channel

_LONGEST_ADDRESS = 100


def _at(address: str, use: Callable[[str], None]) -> None:
    """An address holds about a hundred bytes, so a longer one is reached from inside its folder."""
    if len(os.fsencode(address)) <= _LONGEST_ADDRESS:
        use(address)
        return
    import contextlib

    with contextlib.chdir(os.path.dirname(address)):
        use(os.path.basename(address))


def connect(address: str) -> Channel | None:
    channel = _socket.socket(_socket.AF_UNIX)
    try:
        _at(address, channel.connect)
    except OSError as error:
        channel.close()
        if isinstance(error, PermissionError):
            raise CcsmError(f"cannot open {address}: {error.strerror}") from error
        return None
    return channel


def peer_pid(connection: asyncio.Transport) -> int | None:
    if sys.platform == "linux":
        level, option = _socket.SOL_SOCKET, _socket.SO_PEERCRED
    else:
        level, option = 0, 2  # SOL_LOCAL and LOCAL_PEERPID
    try:
        return (
            int.from_bytes(connection.get_extra_info("socket").getsockopt(level, option, 12)[:4], sys.byteorder) or None
        )
    except OSError:
        return None


async def hand_to_loop(channel: Channel, protocol: asyncio.Protocol) -> None:
    import asyncio
    import socket

    assert isinstance(channel, _socket.socket)
    connected = socket.socket(fileno=channel.detach())
    await asyncio.get_running_loop().create_unix_connection(lambda: protocol, sock=connected)


async def listen(
    address: str, accept: Callable[[], asyncio.Protocol], inherited: int | None = None
) -> asyncio.AbstractServer:
    import asyncio
    import socket
    from pathlib import Path

    listener = socket.socket(socket.AF_UNIX, fileno=inherited)
    if inherited is None:
        Path(address).unlink(missing_ok=True)
        _at(address, listener.bind)
        os.chmod(address, 0o600)
    return await asyncio.get_running_loop().create_unix_server(accept, sock=listener, backlog=1024)
