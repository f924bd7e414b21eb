"""A window's connection to one server: typed requests out; replies and events in."""

import asyncio
import itertools
from collections.abc import Callable, Coroutine
from typing import Any, TypeVar, cast

import msgspec

from ccsm_tui.errors import CcsmError
from ccsm_tui.protocol.base import Event, LineSplitter, Request, Result, read_envelope, tag_of, to_line

AnEvent = TypeVar("AnEvent", bound=Event)


async def _awaited(reply: asyncio.Future[Result]) -> Result:
    return await reply


class Link(asyncio.Protocol):
    """It outlives its connections: listeners stay when it is given a new one."""

    def __init__(self) -> None:
        self.lost = asyncio.Event()
        self._lines = LineSplitter()
        self._ids = itertools.count(1)
        self._waiting: dict[int, tuple[asyncio.Future[Any], Any]] = {}
        self._listeners: dict[str, tuple[type[Event], list[Callable[[Any], object]]]] = {}
        self._transport: asyncio.Transport | None = None

    def listen(self, kind: type[AnEvent], listener: Callable[[AnEvent], object]) -> Callable[[], None]:
        """Returns the function that stops listening."""
        _, listeners = self._listeners.setdefault(tag_of(kind), (kind, []))
        listeners.append(listener)
        return lambda: listeners.remove(listener)

    def send(self, request: Request[Any]) -> None:
        if self._transport:
            self._transport.write(to_line(request))

    def call(self, request: Request[Result]) -> Coroutine[Any, Any, Result]:
        """It is sent at once, so other work can be done before the answer is awaited."""
        reply: asyncio.Future[Result] = asyncio.get_running_loop().create_future()
        if self._transport:
            request.id = next(self._ids)
            self._waiting[request.id] = (reply, request.result_type())
            self.send(request)
        else:
            reply.set_exception(CcsmError("that server is not connected"))
        return _awaited(reply)

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport, self._lines = cast(asyncio.Transport, transport), LineSplitter()
        self.lost.clear()

    def data_received(self, data: bytes) -> None:
        for line in self._lines.feed(data):
            envelope = read_envelope(line)
            if envelope.id in self._waiting:
                reply, result_type = self._waiting.pop(envelope.id)
                if reply.cancelled():
                    continue
                if envelope.error is None:
                    reply.set_result(msgspec.json.decode(envelope.ok, type=result_type))
                else:
                    reply.set_exception(CcsmError(envelope.error))
            elif envelope.op in self._listeners:
                kind, listeners = self._listeners[envelope.op]
                event = msgspec.json.decode(line, type=kind)
                for listener in tuple(listeners):
                    listener(event)

    def connection_lost(self, exc: Exception | None) -> None:
        self._transport = None
        for reply, _ in self._waiting.values():
            if not reply.done():
                reply.set_exception(CcsmError("the connection to the server was lost"))
        self._waiting.clear()
        self.lost.set()
