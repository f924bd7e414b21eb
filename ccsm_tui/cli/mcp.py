"""`ccsm mcp`: one runs beside every agent, so it only carries requests to the server and answers back."""

import json
import os
import sys

from ccsm_tui.errors import CcsmError
from ccsm_tui.protocol.client import Client, ServerGoneError

_TRIES = 4
_PARSE_ERROR, _INVALID_REQUEST, _INTERNAL_ERROR = -32700, -32600, -32603


class _Relay:
    def __init__(self, cli: str) -> None:
        self._cli = cli
        self._client: Client | None = None
        self._opening: object = None

    def reply_to(self, line: bytes) -> object:
        try:
            message = json.loads(line.decode("utf-8-sig", errors="replace"))
        except (ValueError, RecursionError):
            return _error(None, _PARSE_ERROR, "not JSON")
        if isinstance(message, dict) and not {"id", "method"} <= message.keys():
            return None  # a notification: none of them needs anything done
        if not isinstance(message, dict) or type(message["id"]) not in (int, str) or type(message["method"]) is not str:
            return _error(None, _INVALID_REQUEST, "not a request")
        is_opening = message["method"] == "initialize"
        try:
            reply = self._ask(message=message, opening=None if is_opening else self._opening, key=os.urandom(12).hex())
        except CcsmError as error:
            return _error(message["id"], _INTERNAL_ERROR, str(error))
        if is_opening and isinstance(reply, dict) and "result" in reply:
            self._opening = message
        return reply

    def _ask(self, **request: object) -> object:
        """The key lets a new server tell that the last one had already done it."""
        for tries_left in reversed(range(_TRIES)):
            try:
                self._client = self._client or Client.connect(os.environ.get("CCSM_SOCKET"))
                return self._client.call("mcp", cli=self._cli, **request)
            except ServerGoneError:
                self._client = None
                if not tries_left:
                    raise
        return None


def _error(request: object, code: int, message: str) -> object:
    return {"jsonrpc": "2.0", "id": request, "error": {"code": code, "message": message}}


def run_mcp(words: list[str]) -> None:
    if "--help" in words or "-h" in words:
        print(
            "usage: ccsm mcp [CLI]\n\nAn MCP server on standard input and output. In a pane, it acts as that session."
        )
        return
    relay = _Relay(words[0] if words else "")
    for line in sys.stdin.buffer:
        if line.strip() and (reply := relay.reply_to(line)):
            print(json.dumps(reply), flush=True)
