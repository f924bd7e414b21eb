"""`state.db`: sessions, their last screens, and small facts. Only the server that holds the lock opens it."""

import contextlib
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

import msgspec

from ccsm_tui.errors import CcsmError
from ccsm_tui.store import backup
from ccsm_tui.store.records import SessionRecord
from ccsm_tui.store.schema import MIGRATIONS

T = TypeVar("T")


class Registry:
    def __init__(self, path: str) -> None:
        self._path = path
        self.on_durable_write: Callable[[], None] = lambda: None
        # What the user must be told, if the database had to be replaced.
        self.warning: str | None = None
        try:
            if not (backup.is_sound(path) and self._open()):
                self.warning = backup.fall_back(path)
                self._open()
        except sqlite3.Error as error:
            raise CcsmError(f"cannot open {path}: {error}") from error

    def _open(self) -> bool:
        """False if a record cannot be read, which SQLite's own check does not notice."""
        self.database = sqlite3.connect(self._path, isolation_level=None)
        self._migrate()
        try:
            self.sessions()
        except (ValueError, sqlite3.DatabaseError):
            self.close()
            return False
        return True

    def _migrate(self) -> None:
        (version,) = self.database.execute("PRAGMA user_version").fetchone()
        if version > len(MIGRATIONS):
            raise CcsmError(f"{self._path} was written by a newer ccsm; upgrade this one")
        self.database.executescript("PRAGMA journal_mode = WAL; PRAGMA foreign_keys = ON")
        for reached, script in enumerate(MIGRATIONS[version:], version + 1):
            self.database.executescript(f"BEGIN; {script}; PRAGMA user_version = {reached}; COMMIT")

    def close(self) -> None:
        self.database.close()

    def write(self, statement: str, values: Sequence[object], durable: bool = True) -> sqlite3.Cursor:
        """A write that is not durable survives a crash of ccsm, but may not survive a power cut."""
        try:
            if not self.database.in_transaction:
                self.database.execute(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
            cursor = self.database.execute(statement, values)
        except sqlite3.Error as error:
            raise CcsmError(f"cannot write to {self._path}: {error}") from error
        if durable:
            self.on_durable_write()
        return cursor

    @contextlib.contextmanager
    def transaction(self, durable: bool = True) -> Iterator[None]:
        """Nothing may be awaited inside one. One inside another is part of that."""
        if self.database.in_transaction:
            yield
            return
        self.write("BEGIN", (), durable)
        try:
            yield
            self.write("COMMIT", ())
        finally:
            self.database.rollback()

    def sessions(self) -> list[SessionRecord]:
        rows = self.database.execute("SELECT record FROM sessions ORDER BY idx")
        return [msgspec.json.decode(record, type=SessionRecord) for (record,) in rows]

    def save(self, record: SessionRecord, durable: bool = True) -> None:
        statement = "INSERT INTO sessions VALUES (?, ?) ON CONFLICT (idx) DO UPDATE SET record = excluded.record"
        self.write(statement, (record.index, msgspec.json.encode(record).decode()), durable)

    def delete(self, index: int) -> None:
        self.write("DELETE FROM sessions WHERE idx = ?", (index,))

    def save_screen(self, index: int, size: tuple[int, int], dump: str) -> None:
        self.write("INSERT OR REPLACE INTO screens VALUES (?, ?, ?, ?)", (index, *size, dump), durable=False)

    def screen(self, index: int) -> tuple[tuple[int, int], str] | None:
        row = self.database.execute("SELECT columns, lines, dump FROM screens WHERE idx = ?", (index,)).fetchone()
        return row and ((row[0], row[1]), row[2])

    def fact(self, key: str, kind: type[T]) -> T | None:
        row = self.database.execute("SELECT value FROM facts WHERE key = ?", (key,)).fetchone()
        return msgspec.json.decode(row[0], type=kind) if row else None

    def set_fact(self, key: str, value: object, durable: bool = True) -> None:
        encoded = msgspec.json.encode(value).decode()
        self.write("INSERT OR REPLACE INTO facts VALUES (?, ?)", (key, encoded), durable)
