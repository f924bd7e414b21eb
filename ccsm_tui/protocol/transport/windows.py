"""A named pipe that only its owner can open, and only from this machine.

Its name is random, and is kept in the file where other systems have the socket, so nobody else can take it first.
"""

from __future__ import annotations

import os
import sys

from ccsm_tui.errors import CcsmError

assert sys.platform == "win32"
import _winapi

TYPE_CHECKING = False
if TYPE_CHECKING:
    import asyncio
    from collections.abc import Callable

    from ccsm_tui.protocol.transport import Channel, Listener

_BUSY_MILLISECONDS = 2000


class _Pipe:
    """Overlapped, so that one thread can write while another waits to read."""

    def __init__(self, name: str) -> None:
        access = _winapi.GENERIC_READ | _winapi.GENERIC_WRITE
        self._handle: int | None = _winapi.CreateFile(
            name, access, 0, 0, _winapi.OPEN_EXISTING, _winapi.FILE_FLAG_OVERLAPPED, 0
        )

    def sendall(self, data: bytes, /) -> None:
        while data:
            written, _ = _winapi.WriteFile(self._handle or 0, data, overlapped=True)[0].GetOverlappedResult(True)
            data = data[written:]

    def recv(self, size: int, /) -> bytes:
        try:
            reading, _ = _winapi.ReadFile(self._handle or 0, size, overlapped=True)
            reading.GetOverlappedResult(True)
        except BrokenPipeError:
            return b""
        return reading.getbuffer() or b""

    def close(self) -> None:
        handle, self._handle = self._handle, None
        if handle:
            _winapi.CloseHandle(handle)


def connect(address: str) -> Channel | None:
    try:
        with open(address, encoding="ascii") as file:
            name = file.read()
        while True:
            try:
                return _Pipe(name)
            except OSError as error:
                if error.winerror != _winapi.ERROR_PIPE_BUSY:
                    raise
                _winapi.WaitNamedPipe(name, _BUSY_MILLISECONDS)
    except PermissionError as error:
        raise CcsmError(f"cannot open {address}: {error.strerror}") from error
    except OSError:
        return None


def peer_pid(connection: asyncio.Transport) -> int | None:
    import ctypes

    pid, pipe = ctypes.c_ulong(), ctypes.c_void_p(connection.get_extra_info("pipe").handle)
    return pid.value if ctypes.windll.kernel32.GetNamedPipeClientProcessId(pipe, ctypes.byref(pid)) else None


async def hand_to_loop(channel: Channel, protocol: asyncio.Protocol) -> None:
    from ccsm_tui.protocol.transport.threaded import ThreadedTransport

    ThreadedTransport(channel, protocol)


async def listen(address: str, accept: Callable[[], asyncio.Protocol], inherited: int | None = None) -> Listener:
    from ccsm_tui.protocol.transport.windows_listener import PipeListener

    listener = PipeListener(name := rf"\\.\pipe\ccsm-{os.urandom(16).hex()}", accept)
    with open(address, "w", encoding="ascii") as file:
        file.write(name)
    return listener
