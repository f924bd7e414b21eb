"""Messages about the server itself. These keep their shape in every version, so an old server can be stopped."""

from msgspec import Struct

from ccsm_tui.protocol.base import Request


class Greeting(Struct):
    warning: str | None = None


class Hello(Request[Greeting], tag="hello"):
    protocol: int
    version: str
    # JSON within JSON, because a variable need not be valid UTF-8.
    environment: str = "{}"


class ServerInfo(Struct):
    pid: int
    version: str
    sessions_running: list[int]


class ServerStatus(Request[ServerInfo], tag="server_status"):
    pass


class StopServer(Request[None], tag="stop_server"):
    """The connection closes once the agents and the server have ended."""
