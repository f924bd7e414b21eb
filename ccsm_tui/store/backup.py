"""A copy of `state.db`, and going back to it when that is damaged."""

import contextlib
import os
import shutil
import sqlite3
import time

_SUFFIX = ".backup"


def is_sound(path: str) -> bool:
    """Raises sqlite3.Error for what is no fault of the file's, such as a folder that cannot be written."""
    try:
        with contextlib.closing(sqlite3.connect(path)) as database:
            has_tables = database.execute("PRAGMA user_version").fetchone() != (0,)
            return bool(has_tables and database.execute("PRAGMA quick_check(1)").fetchone() == ("ok",))
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorcode & 0xFF in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            return False
        raise


def make(path: str) -> None:
    """From any thread. A damaged database never replaces a sound copy."""
    draft = f"{path}{_SUFFIX}.new"
    try:
        with contextlib.closing(sqlite3.connect(path)) as source, contextlib.closing(sqlite3.connect(draft)) as copy:
            source.backup(copy)
            copy.execute("PRAGMA journal_mode = DELETE")
        if is_sound(draft):
            os.replace(draft, path + _SUFFIX)
    finally:
        with contextlib.suppress(FileNotFoundError):
            os.unlink(draft)


def fall_back(path: str) -> str | None:
    """Sets the damaged database aside. Returns what to tell the user, unless there was nothing to lose."""
    backup, aside = path + _SUFFIX, f"{path}.damaged-{time.strftime('%Y%m%d-%H%M%S')}"
    has_backup = os.path.exists(backup) and is_sound(backup)
    if not (has_backup or (os.path.exists(path) and os.path.getsize(path) > 4096)):
        _move(path, None)
        return None
    _move(path, aside)
    if not has_backup:
        return f"{path} was damaged and had no backup; it is kept as {aside}. `ccsm history` finds the conversations"
    shutil.copyfile(backup, path)
    when = time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(os.path.getmtime(backup)))
    return f"{path} was damaged, so its backup of {when} is in use; the damaged file is kept as {aside}"


def _move(path: str, aside: str | None) -> None:
    for suffix in ("", "-wal", "-shm"):
        with contextlib.suppress(FileNotFoundError):
            os.replace(path + suffix, aside + suffix) if aside else os.unlink(path + suffix)
