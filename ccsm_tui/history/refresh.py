"""Bringing the index up to date. Finding that nothing has changed is the common case, and loads no reader."""

from __future__ import annotations

from ccsm_tui.agents.scanners import scan_homes

TYPE_CHECKING = False
if TYPE_CHECKING:
    import sqlite3
    from collections.abc import Callable


def refresh(
    database: sqlite3.Connection, homes: list[tuple[str, str]], own_names: str, tell: Callable[[int, int], None]
) -> bool:
    """Returns whether anything changed. `tell` hears how many files are done, of how many, as rows appear."""
    scan = scan_homes(homes)
    known = {row[0]: row for row in database.execute("SELECT path, stamp, label, id FROM files INDEXED BY stamps")}
    changed = []
    for source in scan.sources:
        row = known.pop(source.path, None)
        if row is None or row[1] != source.stamp or row[2] != source.label:
            changed.append((source, row and row[3]))
    # A folder that cannot be listed has a row with no stamp, and its problem for a label.
    unreadable = {path: why for path, why in scan.unreadable.items() if known.get(path, ())[1:3] != (None, why)}
    gone = [row[3] for path, row in known.items() if path not in scan.unreadable or path in unreadable]
    if not (changed or gone or unreadable):
        return False

    from ccsm_tui.history.indexer import Indexer

    Indexer(database, own_names, tell).run(changed, gone, unreadable)
    return True
