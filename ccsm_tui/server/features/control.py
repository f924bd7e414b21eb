"""The greeting, the server's own status, and when it stops."""

import asyncio
import logging
import os

from ccsm_tui import __version__
from ccsm_tui.errors import CcsmError
from ccsm_tui.installation import running_build
from ccsm_tui.protocol import PROTOCOL_VERSION
from ccsm_tui.protocol.control import Greeting, Hello, ServerInfo, ServerStatus, StopServer
from ccsm_tui.server.connection import Connection
from ccsm_tui.server.core import Server

log = logging.getLogger(__name__)


def install(server: Server) -> None:
    server.handle(Hello, _greet)
    server.handle(
        ServerStatus,
        lambda connection, request: ServerInfo(os.getpid(), __version__, _running(server), running_build()),
    )
    server.handle(StopServer, lambda connection, request: server.stopping.set())
    _exit_when_unused(server)


def _running(server: Server) -> list[int]:
    return [session.index for session in server.sessions if session.agent]


def _greet(connection: Connection, hello: Hello) -> Greeting:
    if hello.protocol != PROTOCOL_VERSION:
        raise CcsmError(
            f"the running server is ccsm {__version__} (protocol {PROTOCOL_VERSION}) and this is "
            f"{hello.version} (protocol {hello.protocol}); run `ccsm server restart`"
        )
    server = connection.server
    connection.environment_json = hello.environment
    server.settings.refresh()
    server.greeted.emit(connection)
    told_once, server.registry.warning = server.registry.warning, None
    if told_once:
        log.warning("%s", told_once)
    return Greeting(told_once or server.settings.problem)


def _exit_when_unused(server: Server) -> None:
    timer: asyncio.TimerHandle | None = None

    def exit_if_still_unused() -> None:
        if not server.connections and not _running(server):
            server.stopping.set()

    def start_counting(*_: object) -> None:
        nonlocal timer
        if timer:
            timer.cancel()
        seconds = server.settings.last_good.server_idle_seconds
        timer = asyncio.get_running_loop().call_later(seconds, exit_if_still_unused)

    server.disconnected.connect(start_counting)
    server.sessions.ended.connect(start_counting)
    start_counting()
