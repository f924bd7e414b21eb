"""The blocking client that commands use. It speaks plain dictionaries, since msgspec is slow to import."""

from __future__ import annotations

import json
import os

from ccsm_tui import __version__
from ccsm_tui.errors import CcsmError
from ccsm_tui.protocol import PROTOCOL_VERSION, transport
from ccsm_tui.store.paths import Paths

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from ccsm_tui.protocol.transport import Channel


class ServerGoneError(CcsmError):
    pass


class OtherVersionError(CcsmError):
    pass


class Client:
    protocol = PROTOCOL_VERSION

    def __init__(self, channel: Channel, paths: Paths) -> None:
        self.channel, self.paths = channel, paths
        self.warning: str | None = None
        self.on_event: Callable[[dict[str, Any]], object] = lambda event: None
        self._received = bytearray()
        self._has_greeted = False
        self._socket: str | None = None

    @classmethod
    def if_running(cls) -> Client | None:
        """A connection that has not said hello, and so can only ask about the server or stop it."""
        paths = Paths()
        channel = transport.for_this_platform().connect(paths.socket)
        if channel is None and os.path.exists(paths.pid):
            from ccsm_tui.protocol.spawn import reach_server

            channel = reach_server(paths, may_start=False)
        return cls(channel, paths) if channel else None

    @classmethod
    def connect(cls, socket: str | None = None) -> Client:
        """A connection to the server at that socket; or else to this user's, which is started if need be."""
        try:
            return cls._greet(socket)
        except ServerGoneError:  # it was on its way out
            return cls._greet(socket)

    @classmethod
    def _greet(cls, socket: str | None) -> Client:
        paths = Paths()
        if (channel := transport.for_this_platform().connect(socket or paths.socket)) is None:
            from ccsm_tui.protocol.spawn import reach_server

            channel = reach_server(paths, may_start=True)
        assert channel
        client = cls(channel, paths)
        client._socket = socket
        client._say_hello()
        return client

    def _say_hello(self) -> None:
        environment = json.dumps(dict(os.environ))
        greeting = self.call("hello", protocol=self.protocol, version=__version__, environment=environment)
        self.warning, self._has_greeted = greeting["warning"], True

    def call(self, op: str, **fields: object) -> Any:
        try:
            self.channel.sendall(json.dumps({"op": op, "id": 1, **fields}, ensure_ascii=False).encode() + b"\n")
        except UnicodeEncodeError as error:
            raise CcsmError("an argument or the folder's path is not valid UTF-8") from error
        except OSError:  # what it said last tells why
            pass
        reply = self._read_reply()
        if (
            reply
            and "op" in reply
            and (channel := transport.for_this_platform().connect(self._socket or self.paths.socket))
        ):
            self.channel.close()
            self.channel, self._received = channel, bytearray()
            if self._has_greeted and op != "hello":
                self._say_hello()
            return self.call(op, **fields)
        if reply is None or "op" in reply:
            raise ServerGoneError(f"the server went away; its log is {self.paths.log}")
        if "error" in reply:
            raise (OtherVersionError if op == "hello" else CcsmError)(reply["error"])
        return reply["ok"]

    def _read_reply(self) -> Any:
        while (line := self._read_line()) is not None:
            if "op" not in (message := json.loads(line)) or message["op"] == "restarting":
                return message
            self.on_event(message)
        return None

    def wait_until_closed(self) -> None:
        while self._read_line() is not None:
            pass

    def _read_line(self) -> bytearray | None:
        searched = 0
        while (end := self._received.find(b"\n", searched)) < 0:
            searched = len(self._received)
            try:
                data = self.channel.recv(1 << 16)
            except OSError:
                return None
            if not data:
                return None
            self._received += data
        line, self._received = self._received[:end], self._received[end + 1 :]
        return line
