"""`thread-writer-locks/<id>.lock`: empty files, of which only those that a process has locked mean anything."""

import contextlib
import os
import sys
from pathlib import Path

from ccsm_tui.agents.guids import as_guid

FOLDER = "thread-writer-locks"


def lock_files(home: Path) -> dict[str, os.DirEntry[str]]:
    with contextlib.suppress(OSError), os.scandir(home / FOLDER) as entries:
        return {guid: entry for entry in entries if (guid := as_guid(entry.name.removesuffix(".lock")))}
    return {}


def held_locks(home: Path) -> dict[str, int | None]:
    files, holders = lock_files(home), _holders_by_inode()
    if holders is None:
        return {guid: None for guid, entry in files.items() if _is_locked(entry.path)}
    # Trying a free lock would hold it for an instant, so only those that the kernel lists are tried. That
    # rules out a file with the same inode number on another disk.
    listed = {guid: entry for guid, entry in files.items() if entry.inode() in holders}
    return {guid: holders[entry.inode()] for guid, entry in listed.items() if _is_locked(entry.path)}


def _holders_by_inode() -> dict[int, int | None] | None:
    """None on a system that does not list its locks."""
    try:
        rows = [line.split() for line in Path("/proc/locks").read_text().splitlines()]
    except OSError:
        return None
    return {int(row[5].rpartition(":")[2]): max(int(row[4]), 0) or None for row in rows if row[1] == "FLOCK"}


def _is_locked(path: str) -> bool:
    try:
        with open(path, "rb", buffering=0) as file:
            if sys.platform == "win32":
                file.read(1)  # a lock there keeps readers out
            else:
                import fcntl

                fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except OSError as error:
        return isinstance(error, PermissionError if sys.platform == "win32" else BlockingIOError)
    return False
