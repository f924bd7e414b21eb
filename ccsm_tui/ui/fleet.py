"""The sessions of every connected server, keyed by host and index."""

from collections.abc import Callable

from ccsm_tui.protocol.layout import SessionKey
from ccsm_tui.protocol.link import Link
from ccsm_tui.protocol.rows import SessionRow
from ccsm_tui.protocol.windows import Attach, Attached, RowsChanged

LOCAL = ""


class Fleet:
    def __init__(self) -> None:
        self.links: dict[str, Link] = {}
        self.rows: dict[SessionKey, SessionRow] = {}
        self.listeners: list[Callable[[], None]] = []

    @property
    def local(self) -> Link:
        return self.links[LOCAL]

    async def attach(self, host: str, link: Link) -> Attached:
        self.links[host] = link
        link.listen(RowsChanged, lambda event: self.apply(host, event))
        attached = await link.call(Attach())
        # An event that came in the same read as the reply is newer than it.
        unseen = [row for row in attached.rows if SessionKey(host, row.index) not in self.rows]
        self.apply(host, RowsChanged(unseen))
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
