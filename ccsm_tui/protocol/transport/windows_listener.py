"""The server's end of the named pipe. asyncio's own would let every user open it for reading."""

import asyncio
import contextlib
import ctypes
import sys
from collections.abc import Callable
from typing import Any

assert sys.platform == "win32"
import _winapi
from asyncio.windows_utils import PipeHandle

_REJECT_REMOTE_CLIENTS, _TOKEN_QUERY, _TOKEN_USER, _BUFFER = 8, 8, 1, 1 << 16


class _SecurityAttributes(ctypes.Structure):
    _fields_ = [("length", ctypes.c_ulong), ("descriptor", ctypes.c_void_p), ("is_inherited", ctypes.c_int)]


def _for_this_user_only() -> _SecurityAttributes:
    security, token, user = ctypes.windll.advapi32, ctypes.c_void_p(), (ctypes.c_void_p * 64)()
    name, descriptor, this_process = ctypes.c_wchar_p(), ctypes.c_void_p(), ctypes.c_void_p(-1)
    if not (
        security.OpenProcessToken(this_process, _TOKEN_QUERY, ctypes.byref(token))
        and security.GetTokenInformation(token, _TOKEN_USER, user, ctypes.sizeof(user), ctypes.byref(ctypes.c_ulong()))
        and security.ConvertSidToStringSidW(ctypes.c_void_p(user[0]), ctypes.byref(name))
        and security.ConvertStringSecurityDescriptorToSecurityDescriptorW(
            f"D:P(A;;GA;;;{name.value})", 1, ctypes.byref(descriptor), None
        )
    ):
        raise ctypes.WinError()
    return _SecurityAttributes(ctypes.sizeof(_SecurityAttributes), descriptor, 0)


class PipeListener:
    sockets = ()

    def __init__(self, name: str, accept: Callable[[], asyncio.Protocol]) -> None:
        self._name, self._accept, self._security = name, accept, _for_this_user_only()
        self._next = self._new_end(_winapi.FILE_FLAG_FIRST_PIPE_INSTANCE)
        self._task = asyncio.create_task(self._serve())

    def _new_end(self, flags: int = 0) -> PipeHandle:
        flags |= _winapi.PIPE_ACCESS_DUPLEX | _winapi.FILE_FLAG_OVERLAPPED
        sizes = (_winapi.PIPE_UNLIMITED_INSTANCES, _BUFFER, _BUFFER, _winapi.NMPWAIT_WAIT_FOREVER)
        return PipeHandle(
            _winapi.CreateNamedPipe(self._name, flags, _REJECT_REMOTE_CLIENTS, *sizes, ctypes.addressof(self._security))
        )

    async def _serve(self) -> None:
        loop: Any = asyncio.get_running_loop()
        while True:
            with contextlib.suppress(OSError):  # the client has already gone, which reading will find
                await loop._proactor.accept_pipe(self._next)
            connected, self._next = self._next, self._new_end()
            loop._make_duplex_pipe_transport(connected, self._accept(), extra={"addr": self._name})

    def close(self) -> None:
        self._task.cancel()
        self._next.close()
