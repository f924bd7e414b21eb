"""Messages about the server itself. These keep their shape in every version, so an old server can be stopped."""

from msgspec import Struct

from ccsm_tui.protocol.base import Event, Request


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
    build: str  # the version, and the commit if that is known


class ServerStatus(Request[ServerInfo], tag="server_status"):
    pass


class StopServer(Request[None], tag="stop_server"):
    """The connection closes once the agents and the server have ended."""


class RestartServer(Request[None], tag="restart_server"):
    python: str  # of the installation to run the new one from


class Restarting(Event, tag="restarting"):
    """The last thing on a connection. A request that has no answer yet was not carried out, and can be sent again."""
