"""Keeping the window connected: to its own server across a restart, and to other machines across a dropped link."""

import asyncio
import contextlib
import threading
from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from ccsm_tui.errors import CcsmError
from ccsm_tui.protocol import PROTOCOL_VERSION, transport
from ccsm_tui.protocol.client import Client
from ccsm_tui.protocol.control import Restarting
from ccsm_tui.protocol.link import Link
from ccsm_tui.protocol.windows import Attached
from ccsm_tui.store.settings import Host
from ccsm_tui.ui.fleet import LOCAL

if TYPE_CHECKING:
    from ccsm_tui.protocol.ssh import Bridge
    from ccsm_tui.protocol.transport import Channel
    from ccsm_tui.ui.app import CcsmApp

T = TypeVar("T")
_FIRST_PAUSE, _LONGEST_PAUSE = 0.5, 20


class Primary(NamedTuple):
    """The server that the window was opened on, already connected."""

    channel: "Channel"
    warning: str | None
    remote: tuple[str, Host] | None = None


async def in_background(work: Callable[[], T]) -> T:
    """Unlike `asyncio.to_thread`, it neither waits for a free thread nor holds up the app's exit."""
    import concurrent.futures

    outcome: concurrent.futures.Future[T] = concurrent.futures.Future()
    outcome.set_running_or_notify_cancel()

    def run() -> None:
        try:
            outcome.set_result(work())
        except Exception as error:
            outcome.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return await asyncio.wrap_future(outcome)


def require_same_protocol(name: str, bridge: "Bridge") -> None:
    if str(bridge.greeting.get("protocol")) != str(PROTOCOL_VERSION):
        bridge.close()
        raise CcsmError(f"{name} has another version of ccsm; run `ccsm upgrade` on both")


class Connections:
    def __init__(self, app: "CcsmApp", primary: Primary) -> None:
        self._app, self._fleet, self.primary = app, app.fleet, primary
        self._keepers: dict[str, tuple[Host, asyncio.Task[None]]] = {}
        self._is_restarting = False
        self._fleet.listen(Restarting, self._on_restarting)

    def _on_restarting(self, host: str, event: Restarting) -> None:
        self._is_restarting |= host == LOCAL

    async def open(self) -> Attached:
        link = self._fleet.add(LOCAL)
        await self._connect(link, self.primary.channel, is_remote=bool(self.primary.remote))
        attached = await self._fleet.attach(LOCAL)
        self._app.spawn(self._keep_primary(link))
        return attached

    @staticmethod
    async def _connect(link: Link, channel: "Channel", is_remote: bool) -> None:
        if is_remote:
            from ccsm_tui.protocol.transport.threaded import ThreadedTransport

            ThreadedTransport(channel, link)
        else:
            await transport.for_this_platform().hand_to_loop(channel, link)

    async def _keep_primary(self, link: Link) -> None:
        await link.lost.wait()
        if self.primary.remote:
            await self._keep_remote(LOCAL, *self.primary.remote)
        while self._is_restarting:
            self._is_restarting = False
            try:
                await self._connect(link, (await in_background(Client.connect)).channel, is_remote=False)
                await self._fleet.attach(LOCAL)
            except CcsmError as error:
                self._app.exit(f"{error}. Run `ccsm` again.")
                return
            await link.lost.wait()
        self._app.exit("The ccsm server has stopped.")

    def follow(self, hosts: dict[str, Host]) -> None:
        """A window that was opened on another machine shows only that one."""
        for name, (host, keeper) in list(self._keepers.items()):
            if hosts.get(name) != host:
                keeper.cancel()
                del self._keepers[name]
                self._fleet.remove(name)
        for name, host in {} if self.primary.remote else hosts.items():
            if name not in self._keepers:
                self._fleet.add(name)
                self._keepers[name] = host, self._app.spawn(self._keep_remote(name, name, host))

    async def _keep_remote(self, key: str, name: str, host: Host) -> None:
        from ccsm_tui.protocol.ssh import Bridge

        link, pause, trouble = (
            self._fleet.links[key],
            _FIRST_PAUSE,
            "connecting…" if key else "link lost; reconnecting…",
        )
        while True:
            self._fleet.set_trouble(key, trouble)
            try:
                with contextlib.closing(Bridge(name, host, may_ask=False)) as bridge:
                    require_same_protocol(name, await in_background(bridge.wait_until_ready))
                    await self._connect(link, bridge, is_remote=True)
                    await self._fleet.attach(key)
                    pause = _FIRST_PAUSE
                    await link.lost.wait()
                trouble = "link lost; reconnecting…"
            except CcsmError as error:
                trouble = f"offline: {error}"
            self._fleet.set_trouble(key, trouble)
            await asyncio.sleep(pause)
            pause = min(pause * 2, _LONGEST_PAUSE)
