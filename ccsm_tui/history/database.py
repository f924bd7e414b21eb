"""`history.db`: a cache of what the transcripts say, which can be deleted at any time.

What was said is cut into passages of a few kilobytes, so that a conversation that grows only adds rows. A
passage's id holds its conversation's in the high bits, so that matches are counted without a join.
"""

import _sqlite3 as sqlite3  # the package adds only adapters for dates, and takes six times as long to import
import os

VERSION = 3  # raise it when the tables, or what the readers put in them, change
PASSAGE_BITS = 24
TURN_SEPARATOR = "\x1e"

_SCHEMA = f"""
PRAGMA page_size = 16384;
PRAGMA journal_mode = WAL;
BEGIN;
-- Every transcript seen, with how far it has been read.
CREATE TABLE files (
    id INTEGER PRIMARY KEY, path TEXT NOT NULL, stamp INTEGER, label TEXT, problem TEXT, progress BLOB
);
CREATE INDEX problems ON files (problem, path) WHERE problem IS NOT NULL;
-- Those that are worth a row. `heading` and `details` are in the form that queries are matched against.
CREATE TABLE conversations (
    id INTEGER PRIMARY KEY, updated REAL, passages INTEGER, cli TEXT, heading TEXT, details TEXT, guid TEXT,
    cwd TEXT, home TEXT, title TEXT, name TEXT, branch TEXT, context_tokens INTEGER, mark TEXT
);
CREATE INDEX recency ON conversations (updated, passages);
-- `offsets` has one for each turn in the text. `spaced` is the text as indexed, where that differs.
CREATE TABLE passages (id INTEGER PRIMARY KEY, offsets TEXT, text TEXT, spaced TEXT);
CREATE VIRTUAL TABLE words USING fts5 (text, content = '', columnsize = 0, tokenize = 'unicode61 remove_diacritics 2');
INSERT INTO words (words, rank) VALUES ('hashsize', 16000000), ('automerge', 16), ('crisismerge', 32);
PRAGMA user_version = {VERSION};
COMMIT;
"""


def open_index(path: str, may_create: bool) -> sqlite3.Connection:
    """An index that is not there yet reads as an empty one."""
    if may_create or os.path.exists(path):
        database = sqlite3.connect(path, timeout=30, isolation_level=None, check_same_thread=False)
        (version,) = database.execute("PRAGMA user_version").fetchone()
        if version == VERSION:
            return database
        if version:
            raise sqlite3.DatabaseError("the index is of another version")
    if not may_create:
        database = sqlite3.connect(":memory:", isolation_level=None)
    database.executescript(_SCHEMA)
    return database


def is_damage(error: sqlite3.Error) -> bool:
    """Whether starting afresh would help, as it would not with a full disk."""
    beyond_help = (sqlite3.SQLITE_FULL, sqlite3.SQLITE_BUSY, sqlite3.SQLITE_NOMEM)
    return getattr(error, "sqlite_errorcode", 0) & 0xFF not in beyond_help


def passage_range(conversation: int) -> tuple[int, int]:
    return conversation << PASSAGE_BITS, ((conversation + 1) << PASSAGE_BITS) - 1
