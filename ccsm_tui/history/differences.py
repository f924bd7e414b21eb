"""Comparing a scan with the index, and mending what differs."""

import contextlib
import sqlite3
from collections.abc import Callable

from ccsm_tui.agents.scan import Scan, Source
from ccsm_tui.history.database import open_index
from ccsm_tui.history.indexer import Indexer


def update(
    path: str, scan: Scan, own_names: str, tell: Callable[[int, int], None], may_be_typing: Callable[[], object]
) -> bool:
    with contextlib.closing(open_index(path, may_create=True)) as database:
        changed, gone, unreadable = _differences(database, scan)
        if not (changed or gone or unreadable):
            return False
        database.execute("PRAGMA synchronous = NORMAL")
        Indexer(database, own_names, tell, may_be_typing).run(changed, gone, unreadable)
        # Left in the log, the changes would be read through by each process that opens the index.
        database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    return True


def _differences(
    database: sqlite3.Connection, scan: Scan
) -> tuple[list[tuple[Source, int | None]], list[int], dict[str, str]]:
    known = {row[0]: row for row in database.execute("SELECT path, stamp, label, id FROM files")}
    changed = []
    for source in scan.sources:
        row = known.pop(source.path, None)
        if row is None or row[1] != source.stamp or row[2] != source.label:
            changed.append((source, row and row[3]))
    # A folder that cannot be listed has a row with no stamp, and its problem for a label.
    unreadable = {path: why for path, why in scan.unreadable.items() if known.get(path, ())[1:3] != (None, why)}
    gone = [row[3] for path, row in known.items() if path not in scan.unreadable or path in unreadable]
    return changed, gone, unreadable
