"""Keeps the index current for as long as someone wants it, and then lets the workers go.

One worker writes the index and another reads it, so a search never waits for indexing. A third watches the
folders, but only while a picker is open: at other times nothing runs, and the next search catches up first.
"""

import asyncio
import contextlib
import logging
import os
import re
from collections.abc import Awaitable, Callable, Iterator
from pathlib import Path
from typing import Any

from msgspec import structs

from ccsm_tui.errors import CcsmError
from ccsm_tui.protocol.history import HistoryChanged
from ccsm_tui.server import names
from ccsm_tui.server.connection import Connection
from ccsm_tui.server.core import Server
from ccsm_tui.server.history.homes import Homes
from ccsm_tui.server.signals import Signal
from ccsm_tui.server.worker import DamagedIndexError, Worker, WorkerGoneError

log = logging.getLogger(__name__)
# Long enough for the `adopt` or `show` that follows a search.
_LINGER_SECONDS = 15
_MANY_FILES = 50
_JOBS = "ccsm_tui.history.worker"
_MADE_UP = rf"(?:{'|'.join(names._ADJECTIVES.split())})-(?:{'|'.join(names._ANIMALS.split())})"


class History:
    def __init__(self, server: Server) -> None:
        self._server, self._homes = server, Homes(server)
        self._path = os.path.join(server.paths.cache, "history.db")
        self._writer = Worker(_JOBS, self._path, on_news=self._on_progress)
        self._reader = Worker(_JOBS, self._path)
        self._watcher = Worker(_JOBS, self._path, on_news=self._on_disk_changed)
        self._followers: set[Connection] = set()
        self._state = HistoryChanged()
        self.changed: Signal[[HistoryChanged]] = Signal()
        self._refreshing = asyncio.Lock()
        self._next_refresh: asyncio.Task[bool | CcsmError] | None = None
        self._watching: asyncio.Task[None] | None = None
        self._changes = self._discards = self._users = 0
        self._discarding = asyncio.Lock()
        self._linger_until = 0.0
        self._timer: asyncio.TimerHandle | None = None
        server.disconnected.connect(lambda connection: self.follow(connection, False))
        server.cleanups.append(self._close)

    async def ask(self, job: str, fresh: bool = False, linger: bool = True, **arguments: object) -> Any:
        """Run a job of the reader's. If `fresh`, the answer holds all that was on disk at the call."""

        async def attempt() -> Any:
            # Mostly nothing has changed, so the job is run during the check rather than after it.
            changes, refresh = self._changes, self._refresh() if fresh else None
            answer = await self._reader.do(job, **arguments)
            if refresh and isinstance(outcome := await asyncio.shield(refresh), CcsmError):
                raise outcome
            return await self._reader.do(job, **arguments) if fresh and changes != self._changes else answer

        with self._in_use(linger):
            return await self._with_second_try(attempt)

    def follow(self, connection: Connection, following: bool) -> None:
        if following:
            self._followers.add(connection)
            self._refresh().add_done_callback(lambda _: connection.send(self._state))
            self._watching = self._watching or self._server.run_in_background(self._watch())
        elif connection in self._followers:
            self._followers.remove(connection)
            if not self._followers and self._watching:
                self._watching.cancel()
                self._watching = None

    async def _watch(self) -> None:
        with self._in_use(linger=False):
            try:
                await self._watcher.do("watch", homes=self._homes.all())
            except CcsmError as error:
                self._announce(problem=f"new conversations will not appear here: {error}")

    def _on_progress(self, progress: tuple[int, int]) -> None:
        self._announce(done=progress[0], total=progress[1])
        # Whoever is in a picker is waiting for the index, and not typing to an agent.
        self._writer.tell(any(connection.window for connection in self._server.connections - self._followers))

    def _on_disk_changed(self, open_now: list[str]) -> None:
        if open_now != self._state.open:
            self._announce(open=open_now)
        self._refresh()

    def _announce(self, **changes: Any) -> None:
        self._state = structs.replace(self._state, **changes)
        for connection in self._followers:
            connection.send(self._state)
        self.changed.emit(self._state)

    def _refresh(self) -> asyncio.Task[bool | CcsmError]:
        """One that is under way may have missed something, so all who ask meanwhile share the next."""
        self._next_refresh = self._next_refresh or self._server.run_in_background(self._run_refresh())
        return self._next_refresh

    async def _run_refresh(self) -> bool | CcsmError:
        # ccsm calls a conversation "<machine> - <session>", which is a title only if the user chose the name.
        machine = re.escape(self._server.settings.last_good.machine_name)
        own_names = rf".* - {_MADE_UP}(?:-\d+)?(?: \(.*\))?$|{machine} - (?P<chosen>.+)"
        with self._in_use(linger=False):
            async with self._refreshing:
                self._next_refresh = None
                try:
                    changed = await self._with_second_try(
                        lambda: self._writer.do("refresh", homes=self._homes.all(), own_names=own_names)
                    )
                except CcsmError as error:
                    self._announce(done=0, total=0, problem=str(error))
                    return error
                self._changes += changed
                if self._state.total > _MANY_FILES:  # it has grown, and has lowered its priority for good
                    self._writer.stop()
                if self._state.total or self._state.problem:
                    self._announce(done=0, total=0, problem=None)
                return bool(changed)

    async def _with_second_try(self, work: Callable[[], Awaitable[Any]]) -> Any:
        discards = self._discards
        try:
            return await work()
        except DamagedIndexError as error:
            async with self._discarding:
                if discards == self._discards:  # both workers may have met the same damage
                    log.warning("%s; building it again", error)
                    await self._discard_index()
        except WorkerGoneError:
            async with self._discarding:
                pass
        return await work()

    async def _discard_index(self) -> None:
        await asyncio.gather(self._reader.stop_and_wait(), self._writer.stop_and_wait())
        for suffix in ("", "-wal", "-shm"):
            with contextlib.suppress(OSError):
                Path(self._path + suffix).unlink()
        self._discards, self._changes = self._discards + 1, self._changes + 1
        self._refresh()

    @contextlib.contextmanager
    def _in_use(self, linger: bool) -> Iterator[None]:
        loop = asyncio.get_running_loop()
        self._users += 1
        if self._timer:
            self._timer.cancel()
        try:
            yield
        finally:
            self._users -= 1
            if linger:
                self._linger_until = loop.time() + _LINGER_SECONDS
            if not self._users:
                self._timer = loop.call_at(self._linger_until, self._let_workers_go)

    def _let_workers_go(self) -> None:
        self._reader.stop()
        self._writer.stop()

    async def _close(self) -> None:
        for task in (self._watching, self._next_refresh):
            if task:
                task.cancel()
        await asyncio.gather(*(worker.close() for worker in (self._reader, self._writer, self._watcher)))
