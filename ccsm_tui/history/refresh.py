"""Bringing the index up to date.

Finding that nothing has changed is the common case, and a command is waiting, so it does not even open the index:
a file beside it has a hash of the scan that it was last made to match, and of its own size and time.
"""

from __future__ import annotations

import os

from ccsm_tui.agents.scanners import scan_homes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable


def refresh(
    path: str,
    homes: list[tuple[str, str]],
    own_names: str,
    tell: Callable[[int, int], None],
    may_be_typing: Callable[[], object],
) -> bool:
    """Returns whether anything changed. `tell` hears how many files are done, of how many, as rows appear."""
    scan = scan_homes(homes)
    # Workers are started with a fixed hash seed. Were they not, this would only never match.
    seen = hash((*[(source.path, source.stamp, source.label) for source in scan.sources], *scan.unreadable))
    os.makedirs(os.path.dirname(path), mode=0o700, exist_ok=True)
    with open(f"{path}-scan", "a+b", buffering=0) as fingerprint:
        fingerprint.seek(0)
        if os.path.exists(path) and fingerprint.read() == _fingerprint(seen, path):
            return False
        fingerprint.truncate(0)

        from ccsm_tui.history.differences import update

        has_changed = update(path, scan, own_names, tell, may_be_typing)
        if os.path.exists(path):  # it may be deleted at any time
            fingerprint.write(_fingerprint(seen, path))
    return has_changed


def _fingerprint(seen: int, path: str) -> bytes:
    index = os.stat(path)
    return b"%d" % hash((seen, index.st_ino, index.st_size, index.st_mtime_ns))
