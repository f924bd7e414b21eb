"""Backing `state.db` up soon after a write that was promised to last, and when the server stops."""

import asyncio
import logging
import sqlite3
import time

from ccsm_tui.server.core import Server
from ccsm_tui.store import backup

log = logging.getLogger(__name__)
# A large database waits longer, so that copying it takes no more than this share of the time.
_SOONEST_SECONDS, _SHARE = 2.0, 0.005


def install(server: Server) -> None:
    _Backups(server)


class _Backups:
    def __init__(self, server: Server) -> None:
        self._server, self._delay, self._turn = server, _SOONEST_SECONDS, asyncio.Lock()
        self._timer: asyncio.TimerHandle | None = None
        server.registry.on_durable_write = self._plan
        server.cleanups.append(self._copy)

    def _plan(self) -> None:
        self._timer = self._timer or asyncio.get_running_loop().call_later(
            self._delay, lambda: self._server.run_in_background(self._copy())
        )

    async def _copy(self) -> None:
        if self._timer is None:
            return
        self._timer.cancel()
        async with self._turn:
            self._timer, began = None, time.monotonic()
            try:
                await asyncio.to_thread(backup.make, self._server.paths.registry)
            except (OSError, sqlite3.Error) as error:
                log.warning("cannot back the database up: %s", error)
            self._delay = max(_SOONEST_SECONDS, (time.monotonic() - began) / _SHARE)
