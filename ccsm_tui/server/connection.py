"""One client: reads its requests, runs their handlers, and answers."""

import asyncio
import json
import logging
from collections.abc import Coroutine
from functools import cached_property
from typing import TYPE_CHECKING, Any, cast

import msgspec

from ccsm_tui.errors import CcsmError
from ccsm_tui.protocol import transport
from ccsm_tui.protocol.base import LineSplitter, read_envelope, to_line
from ccsm_tui.protocol.windows import Notice
from ccsm_tui.server.core import Server

if TYPE_CHECKING:
    from ccsm_tui.server.window import Window

log = logging.getLogger(__name__)
_WITHOUT_HELLO = ("hello", "server_status", "stop_server", "restart_server", "hook")
# A client this far behind has stopped reading.
_MOST_UNSENT = 64 << 20


class Connection(asyncio.Protocol):
    def __init__(self, server: Server) -> None:
        self.server = server
        self.window: Window | None = None
        self.environment_json: str | None = None
        self._lines = LineSplitter()
        self._waits: set[asyncio.Task[Any]] = set()

    @cached_property
    def environment(self) -> dict[str, str]:
        """The client's, which is what its children get."""
        return dict(json.loads(self.environment_json or "{}"))

    @cached_property
    def peer_pid(self) -> int | None:
        """As the system tells it, not the client."""
        return transport.for_this_platform().peer_pid(self._transport)

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)
        self.server.connections.add(self)

    def connection_lost(self, exc: Exception | None) -> None:
        self.server.connections.discard(self)
        for task in self._waits:
            task.cancel()
        self.server.disconnected.emit(self)

    def send(self, message: object) -> None:
        if self._transport.get_write_buffer_size() > _MOST_UNSENT:
            self._transport.abort()
        if not self._transport.is_closing():
            self._transport.write(to_line(message))

    def data_received(self, data: bytes) -> None:
        try:
            for line in self._lines.feed(data):
                envelope = read_envelope(line)
                self._dispatch(envelope.op, envelope.id, line)
        except (CcsmError, ValueError, RecursionError) as error:
            self.send({"id": None, "error": f"not a ccsm message: {error}"})
            self._transport.close()

    def _dispatch(self, op: str, request_id: int | None, line: bytes) -> None:
        try:
            if (route := self.server.routes.get(op)) is None:
                raise CcsmError(f"the running server does not know {op!r}; run `ccsm server restart`")
            if self.environment_json is None and op not in _WITHOUT_HELLO:
                raise CcsmError("a client must say hello first")
            result = route.handler(self, msgspec.json.decode(line, type=route.request_type))
        except Exception as error:
            self._refuse(op, request_id, error)
            return
        if asyncio.iscoroutine(result):
            task = self.server.run_in_background(self._finish(op, request_id, result))
            if route.only_waits:
                self._waits.add(task)
                task.add_done_callback(self._waits.discard)
            else:
                self.server.requests_at_work += 1
                task.add_done_callback(self._count_out)
        else:
            self._answer(request_id, result)

    def _count_out(self, task: object) -> None:
        self.server.requests_at_work -= 1

    def _answer(self, request_id: int | None, result: object) -> None:
        if request_id is not None:
            self.server.answering.emit()
            self.send({"id": request_id, "ok": result})

    async def _finish(self, op: str, request_id: int | None, work: Coroutine[Any, Any, object]) -> None:
        try:
            self._answer(request_id, await work)
        except Exception as error:
            self._refuse(op, request_id, error)

    def _refuse(self, op: str, request_id: int | None, error: Exception) -> None:
        message = str(error)
        if not isinstance(error, CcsmError | msgspec.ValidationError):
            log.error("%s failed", op, exc_info=error)
            message = f"{op} failed: {error!r}; see {self.server.paths.log}"
        message = message.encode(errors="replace").decode()
        self.send(Notice(message) if request_id is None else {"id": request_id, "error": message})
