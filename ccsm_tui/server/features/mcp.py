"""Requests from the agents' relays. The SDK answers them, in a worker that runs only while tools are in use."""

import asyncio
import hashlib
import importlib.util
import inspect
import json
import os
from functools import cached_property
from typing import Any

import msgspec

from ccsm_tui.errors import CcsmError
from ccsm_tui.protocol import tools
from ccsm_tui.protocol.channels import McpRequest
from ccsm_tui.server.agents.roster import roster_of
from ccsm_tui.server.agents.services import Call, services_of
from ccsm_tui.server.connection import Connection
from ccsm_tui.server.core import Server
from ccsm_tui.server.worker import LingeringWorker

Json = dict[str, Any]
_LINGER_SECONDS, _MOST_REMEMBERED = 600, 64


def install(server: Server) -> None:
    server.handle(McpRequest, _Mcp(server).answer)


class _Mcp:
    def __init__(self, server: Server) -> None:
        self._server, self._worker = server, LingeringWorker("ccsm_tui.router.sdk_worker", _LINGER_SECONDS)
        server.cleanups.append(self._worker.close)

    @cached_property
    def _remembered(self) -> dict[str, Json]:
        return self._server.registry.fact("mcp replies", dict[str, Json]) or {}

    @cached_property
    def _code_stamp(self) -> list[int]:
        sdk = importlib.util.find_spec("mcp")
        return [os.stat(path).st_mtime_ns for path in (tools.__file__, sdk and sdk.origin) if path]

    async def answer(self, connection: Connection, request: McpRequest) -> Json:
        if request.message.get("method") != "tools/call":
            return await self._unchanging_reply(request) | {"id": request.message.get("id")}
        reply, wanted = await self._ask_sdk(request)
        return (await self._ask_sdk(request, await self._run(connection, request, *wanted)))[0] if wanted else reply

    async def _ask_sdk(self, request: McpRequest, result: tuple[str, bool] | None = None) -> tuple[Json, Any]:
        answer: tuple[Json, Any] = await self._worker.do(
            "answer", opening=request.opening, message=request.message, result=result
        )
        return answer

    async def _unchanging_reply(self, request: McpRequest) -> Json:
        """The SDK takes a second to load, which no agent's start should wait for twice."""
        asked = [message | {"id": None} for message in (request.opening or {}, request.message)]
        key = hashlib.sha256(json.dumps([self._code_stamp, asked]).encode()).hexdigest()[:24]
        if key not in self._remembered:
            reply, _ = await self._ask_sdk(request)
            self._remembered = dict([*self._remembered.items(), (key, reply)][-_MOST_REMEMBERED:])
            self._server.registry.set_fact("mcp replies", self._remembered, durable=False)
        return self._remembered[key]

    async def _run(self, connection: Connection, request: McpRequest, name: str, arguments: Json) -> tuple[str, bool]:
        server = self._server
        try:
            if not server.settings.refresh().messaging.enabled:
                raise CcsmError("the user has turned ccsm's tools off")
            if name not in tools.TOOLS:
                raise CcsmError(f"there is no tool called {name!r}")
            tool = msgspec.convert(arguments, tools.TOOLS[name], strict=False)
            agent = roster_of(server).caller(connection, request.cli, request.message["params"].get("_meta") or {})
            result = services_of(server).tools[type(tool)](Call(agent, request.key, connection.peer_pid), tool)
            result = await asyncio.shield(result) if inspect.isawaitable(result) else result
        except (CcsmError, msgspec.ValidationError) as error:
            return str(error), True
        return result if isinstance(result, str) else msgspec.json.encode(result).decode(), False
