"""Edits to the settings, and telling windows of them. The file is watched only while a window is attached."""

import asyncio
import contextlib
import os
import threading

from ccsm_tui.errors import CcsmError
from ccsm_tui.protocol.settings import ChangeSetting, SettingsChanged
from ccsm_tui.server.connection import Connection
from ccsm_tui.server.core import Server
from ccsm_tui.store.themes import users_folder

# watchfiles wakes this often to look at its queue, and reports a change after one more quiet step.
_STEP_MILLISECONDS = 400


def install(server: Server) -> None:
    _LiveSettings(server)


class _LiveSettings:
    def __init__(self, server: Server) -> None:
        self._server, self._loop = server, asyncio.get_running_loop()
        self._stop: threading.Event | None = None
        self._watcher: threading.Thread | None = None
        server.handle(ChangeSetting, self._change)
        server.attached.connect(self._review)
        server.disconnected.connect(self._review)
        server.cleanups.append(self._shut_down)

    def _change(self, connection: Connection, request: ChangeSetting) -> None:
        if not request.keys:
            raise CcsmError("no setting was named")
        self._server.settings.change(request.keys, request.value)
        self._announce()

    def _announce(self) -> None:
        settings = self._server.settings
        self._server.broadcast(SettingsChanged(settings.refresh(), settings.problem))

    def _review(self, connection: Connection) -> None:
        is_wanted = any(client.window for client in self._server.connections)
        if is_wanted and not self._stop:
            self._stop = threading.Event()
            self._watcher = threading.Thread(target=self._keep_watching, args=(self._stop,), daemon=True)
            self._watcher.start()
        elif self._stop and not is_wanted:
            self._stop.set()
            self._stop = None

    async def _shut_down(self) -> None:
        if self._stop and self._watcher:
            self._stop.set()
        if self._watcher:  # native code must not be left running as the interpreter ends
            await asyncio.to_thread(self._watcher.join)

    def _keep_watching(self, stop: threading.Event) -> None:
        """A watch fails for want of a folder or of watches, or when a name that is not UTF-8 turns up beside it."""
        pause = _STEP_MILLISECONDS / 1000
        while True:
            with contextlib.suppress(OSError, RuntimeError):
                self._watch(stop)
            if stop.wait(pause):
                return
            pause *= 2
            self._loop.call_soon_threadsafe(self._announce)

    def _watch(self, stop: threading.Event) -> None:
        import watchfiles

        paths = self._server.paths
        themes = users_folder(paths.config)
        files = {paths.settings, os.path.realpath(paths.settings)}
        themes.mkdir(mode=0o700, exist_ok=True)
        changes = watchfiles.watch(
            themes,
            *map(os.path.dirname, files),
            watch_filter=lambda _, path: path in files or path.startswith(str(themes)),
            step=_STEP_MILLISECONDS,
            debounce=2 * _STEP_MILLISECONDS,
            stop_event=stop,
            recursive=False,
        )
        for _ in changes:
            self._loop.call_soon_threadsafe(self._announce)
