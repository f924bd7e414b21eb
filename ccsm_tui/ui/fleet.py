"""The sessions of every server that the window shows, keyed by host and index."""

from collections.abc import Callable
from functools import partial
from typing import Any

from ccsm_tui.protocol.base import Event
from ccsm_tui.protocol.layout import SessionKey
from ccsm_tui.protocol.link import AnEvent, Link
from ccsm_tui.protocol.rows import SessionRow
from ccsm_tui.protocol.windows import Attach, Attached, RowsChanged

# The server that the window was opened on, which `ccsm --host` makes another machine's.
LOCAL = ""


class Fleet:
    def __init__(self) -> None:
        self.links: dict[str, Link] = {}
        self.rows: dict[SessionKey, SessionRow] = {}
        # Why a host is not connected. Its rows are as they were last seen.
        self.troubles: dict[str, str] = {}
        self.listeners: list[Callable[[], None]] = []
        self.on_attached: list[Callable[[str, Attached], object]] = []  # also after a reconnection
        self._subscriptions: list[tuple[type[Event], Callable[[str, Any], object]]] = [(RowsChanged, self.apply)]

    @property
    def local(self) -> Link:
        return self.links[LOCAL]

    @property
    def hosts(self) -> list[str]:
        return sorted(host for host in self.links if host != LOCAL)

    def listen(self, kind: type[AnEvent], listener: Callable[[str, AnEvent], object]) -> None:
        """To every server, also those added later."""
        self._subscriptions.append((kind, listener))
        for host, link in self.links.items():
            link.listen(kind, partial(listener, host))

    def add(self, host: str) -> Link:
        link = self.links[host] = Link()
        for kind, listener in self._subscriptions:
            link.listen(kind, partial(listener, host))
        return link

    def remove(self, host: str) -> None:
        del self.links[host]
        self.troubles.pop(host, None)
        self.apply(host, RowsChanged(removed=[key.number for key in self.rows if key.host == host]))

    def set_trouble(self, host: str, trouble: str) -> None:
        self.troubles[host] = trouble
        self.apply(host, RowsChanged())

    async def attach(self, host: str) -> Attached:
        stale = {key.number: row for key, row in self.rows.items() if key.host == host}
        attached = await self.links[host].call(Attach())
        # An event that came in the same read as the reply is newer than it.
        rows = [row for row in attached.rows if self.rows.get(SessionKey(host, row.index)) is stale.get(row.index)]
        self.troubles.pop(host, None)
        self.apply(host, RowsChanged(rows, list(stale.keys() - {row.index for row in attached.rows})))
        for listener in self.on_attached:
            listener(host, attached)
        return attached

    def apply(self, host: str, event: RowsChanged) -> None:
        self.rows |= {SessionKey(host, row.index): row for row in event.rows}
        for index in event.removed:
            self.rows.pop(SessionKey(host, index), None)
        for listener in self.listeners:
            listener()

    def by_last_use(self) -> list[SessionKey]:
        """Most recent first, without the archived."""
        keys = (key for key, row in self.rows.items() if not row.archived)
        return sorted(keys, key=lambda key: -self.rows[key].last_used)
