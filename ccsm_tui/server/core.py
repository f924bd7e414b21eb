"""What the parts of the server share."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Coroutine
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from ccsm_tui.protocol.base import Event, Request, tag_of
from ccsm_tui.server.lifecycle import Lifecycle
from ccsm_tui.server.sessions import Sessions
from ccsm_tui.server.signals import Signal
from ccsm_tui.store.paths import Paths
from ccsm_tui.store.registry import Registry
from ccsm_tui.store.settings_file import SettingsFile
from ccsm_tui.terminal.pty import open_pool

if TYPE_CHECKING:
    from ccsm_tui.server.connection import Connection

log = logging.getLogger(__name__)
ARequest = TypeVar("ARequest", bound=Request[Any])


class Route(NamedTuple):
    request_type: type[Request[Any]]
    handler: Callable[["Connection", Any], object]
    # Work is finished even if its client leaves; a request that only waits for something is not.
    only_waits: bool


class Server:
    def __init__(self, paths: Paths, child_umask: int) -> None:
        self.paths = paths
        self.settings = SettingsFile(paths.settings)
        self.registry = Registry(paths.registry)
        self.sessions = Sessions(self.registry)
        self.child_umask, self.pool = child_umask, open_pool(child_umask)
        self.lifecycle = Lifecycle(self.sessions, self.settings, self.registry, paths, self.pool)
        self.routes: dict[str, Route] = {}
        self.connections: set[Connection] = set()
        self.started: Signal[[]] = Signal()  # a while after, for chores that can wait
        self.greeted: Signal[[Connection]] = Signal()
        self.attached: Signal[[Connection]] = Signal()
        self.disconnected: Signal[[Connection]] = Signal()
        # Before each reply, so that events about what a request did reach a window ahead of its answer.
        self.answering: Signal[[]] = Signal()
        self.requests_at_work = 0  # not those that only wait
        self.is_restarting = False
        self.stopping = asyncio.Event()
        # Awaited at shutdown, once the agents have ended and before the registry closes.
        self.cleanups: list[Callable[[], Awaitable[None]]] = []
        self._tasks: set[asyncio.Task[Any]] = set()

    def handle(
        self,
        request_type: type[ARequest],
        handler: Callable[["Connection", ARequest], object],
        only_waits: bool = False,
    ) -> None:
        """The handler returns the reply, or a coroutine for it, or raises CcsmError."""
        self.routes[tag_of(request_type)] = Route(request_type, handler, only_waits)

    def broadcast(self, event: Event) -> None:
        for connection in self.connections:
            if connection.window:
                connection.send(event)

    def run_in_background(self, work: Coroutine[Any, Any, object]) -> asyncio.Task[Any]:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._forget)
        return task

    def _forget(self, task: asyncio.Task[Any]) -> None:
        self._tasks.discard(task)
        if not task.cancelled() and task.exception():
            log.error("a background task failed", exc_info=task.exception())

    async def shut_down(self) -> None:
        await self.lifecycle.shut_down()
        for cleanup in self.cleanups:
            await cleanup()
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        self.registry.close()
