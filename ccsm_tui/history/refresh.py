"""Bringing the index up to date. Finding that nothing has changed is the common case, and loads no reader."""

from __future__ import annotations

from ccsm_tui.agents.scanners import scan_homes

TYPE_CHECKING = False
if TYPE_CHECKING:
    import sqlite3
    from collections.abc import Callable

    from ccsm_tui.agents.scan import Scan, Source


def refresh(
    database: sqlite3.Connection,
    homes: list[tuple[str, str]],
    own_names: str,
    tell: Callable[[int, int], None],
    may_be_typing: Callable[[], object],
) -> bool:
    """Returns whether anything changed. `tell` hears how many files are done, of how many, as rows appear."""
    scan = scan_homes(homes)
    # Workers are started with a fixed hash seed. Were they not, this would only never match.
    fingerprint = hash((*[(source.path, source.stamp, source.label) for source in scan.sources], *scan.unreadable))
    if database.execute("SELECT fingerprint FROM scan").fetchone() == (fingerprint,):
        return False
    database.executescript("PRAGMA synchronous = NORMAL; DELETE FROM scan")
    changed, gone, unreadable = _differences(database, scan)
    if has_changed := bool(changed or gone or unreadable):
        from ccsm_tui.history.indexer import Indexer

        Indexer(database, own_names, tell, may_be_typing).run(changed, gone, unreadable)
    database.execute("INSERT INTO scan VALUES (?)", (fingerprint,))
    if has_changed:  # left in the log, the changes would be read through by each process that opens the index
        database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    return has_changed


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
