"""Which conversation was made from which, and how."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache

from ccsm_tui.protocol.context import Node, Snapshot
from ccsm_tui.server.core import Server
from ccsm_tui.server.session import Session


class Lineage:
    def __init__(self, server: Server) -> None:
        self._server, self._registry = server, server.registry
        self._unnamed: dict[Session, tuple[str, str]] = {}
        server.sessions.changed.connect(self._follow)
        server.sessions.removed.connect(lambda session: self._unnamed.pop(session, None))

    def record(self, guid: str, parent: str, how: str, snapshot: str | None = None) -> None:
        self._registry.write("INSERT OR IGNORE INTO lineage VALUES (?, ?, ?, ?)", (guid, parent, how, snapshot))

    def record_when_known(self, session: Session, parent: str, how: str) -> None:
        """Codex names its conversation only once it runs."""
        self._unnamed[session] = parent, how
        self._follow(session)

    def _follow(self, session: Session) -> None:
        if session.record.guid and session in self._unnamed:
            self.record(session.record.guid, *self._unnamed.pop(session))

    def relatives(self, guid: str) -> tuple[set[str], set[str]]:
        """Those that differ from it only by trims; and all that it was copied from, with their own such twins."""
        copies = "SELECT guid, parent, how FROM lineage WHERE how != 'refresh' ORDER BY rowid"
        parents, originals = dict[str, str](), dict[str, str]()
        for child, parent, how in self._registry.database.execute(copies):
            parents[child], original = parent, originals.setdefault(parent, parent)
            originals[child] = original if how == "trim" else child
        line = [guid]
        while line[-1] in parents:
            line.append(parents.pop(line[-1]))
        own, above = originals.get(guid), {originals.get(each) for each in line}
        return (
            {each for each, original in originals.items() if original == own},
            {each for each, original in originals.items() if original in above},
        )

    def tree(self, snapshots: list[Snapshot]) -> list[Node]:
        """Depth first. A conversation that nothing refers to any more is left out, unless it has descendants."""
        nodes = {
            snapshot.id: Node(0, "snapshot", snapshot.name, snapshot.guid, None, snapshot.name)
            for snapshot in snapshots
        }
        parents = {snapshot.id: snapshot.guid for snapshot in snapshots}
        hows = {}
        for guid, parent, how, snapshot in self._registry.database.execute("SELECT * FROM lineage ORDER BY rowid"):
            parents[guid], hows[guid] = snapshot if snapshot in nodes else parent, how
        children = defaultdict(list)
        for child, parent in parents.items():
            children[parent].append(child)
        for session in self._server.sessions:
            for guid in session.record.guids:
                label = f"{session.index} {session.record.name}" + " (earlier)" * (guid != session.record.guid)
                nodes[guid] = Node(0, hows.get(guid, ""), label, guid, session.index)

        def walk(key: str, depth: int) -> Iterator[Node]:
            below = [node for child in children.pop(key, ()) for node in walk(child, depth + 1)]
            if key in nodes or below:
                node = nodes.get(key) or Node(0, hows.get(key, ""), key[:8], key)
                node.depth = depth
                yield from (node, *below)

        return [node for root in [key for key in children if key not in parents] for node in walk(root, 0)]


@cache
def lineage_of(server: Server) -> Lineage:
    return Lineage(server)
