"""The one process that runs the MCP SDK, for every agent.

It keeps nothing between requests: each is served in a session of its own, after the client's `initialize`. A tool
call takes two passes, so that no agent waits here for another's. The first says which tool is wanted; the second is
given the result.
"""

import asyncio
import json
import logging
from collections.abc import AsyncIterator
from typing import Any

import mcp_types as types
import msgspec
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from ccsm_tui import __version__, jobs
from ccsm_tui.protocol.tools import INSTRUCTIONS, TOOLS, Tool

Json = dict[str, Any]
_PATIENCE = 5


def _described(name: str, tool: type[Tool]) -> types.Tool:
    schema = msgspec.json.schema(tool)["$defs"][tool.__name__]
    del schema["title"]
    return types.Tool(name=name, description=schema.pop("description"), input_schema=schema)


class _Wire:
    """Both of the SDK's standard streams."""

    def __init__(self, opening: Json | None, message: Json) -> None:
        self._opening, self._message = opening, message
        self._replies: asyncio.Queue[Json] = asyncio.Queue()
        self.reply: Json = {}

    async def __aiter__(self) -> AsyncIterator[str]:
        if self._opening:
            yield json.dumps(self._opening)
            await self._replies.get()
            yield json.dumps({"jsonrpc": "2.0", "method": "notifications/initialized"})
        yield json.dumps(self._message)
        self.reply = await self._replies.get()

    async def write(self, line: str) -> None:
        if "id" in (message := json.loads(line)):
            self._replies.put_nowait(message)

    async def flush(self) -> None:
        pass


class Jobs(jobs.Jobs):
    def __init__(self) -> None:
        logging.disable()
        self._tools = types.ListToolsResult(tools=[_described(*item) for item in TOOLS.items()])
        self._server: Server[Any] = Server(
            "ccsm", version=__version__, instructions=INSTRUCTIONS, on_list_tools=self._list, on_call_tool=self._call
        )
        self._runner = asyncio.Runner()
        self._wanted: tuple[str, Json] | None = None
        self._result: tuple[str, bool] | None = None

    def answer(self, opening: Json | None, message: Json, result: tuple[str, bool] | None) -> tuple[Json, object]:
        """The reply, and the tool that has to be run before it counts."""
        wire: Any = _Wire(opening, message)
        self._wanted, self._result = None, result

        async def serve() -> None:
            async with asyncio.timeout(_PATIENCE), stdio_server(wire, wire) as (reading, writing):
                await self._server.run(reading, writing, self._server.create_initialization_options())

        self._runner.run(serve())
        return wire.reply, self._wanted

    async def _list(self, context: object, params: object) -> types.ListToolsResult:
        return self._tools

    async def _call(self, context: object, params: types.CallToolRequestParams) -> types.CallToolResult:
        self._wanted = params.name, params.arguments or {}
        text, is_error = self._result or ("", False)
        return types.CallToolResult(content=[types.TextContent(type="text", text=text)], is_error=is_error)
