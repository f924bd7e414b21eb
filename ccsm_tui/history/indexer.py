"""Writing changes to the index, newest first, a batch at a time.

While SQLite breaks one batch into words, on a thread and without the GIL, the next batch is being read.
"""

import re
import sqlite3
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor

import msgspec

from ccsm_tui import jobs
from ccsm_tui.agents.scan import Source
from ccsm_tui.agents.transcripts import Transcript
from ccsm_tui.history.database import PASSAGE_BITS, passage_range
from ccsm_tui.history.digest import Progress, has_only_grown, new_passages, row_of, seal_of
from ccsm_tui.history.page_cache import PageCache
from ccsm_tui.history.terms import spaced
from ccsm_tui.text import is_utf8

# Batches grow, so that the first rows show at once and the rest are written efficiently.
_FIRST_BATCH, _LARGEST_BATCH = 100_000, 3_000_000
_LONGEST_BATCH_SECONDS = 0.5
# Reading more than this many bytes, the process gives way to everything else.
_BIG_JOB = 16 << 20
_COLUMNS = "id updated passages cli heading details guid cwd home title name branch context_tokens mark"
_SAVE_ROW = f"INSERT OR REPLACE INTO conversations VALUES (:{', :'.join(_COLUMNS.split())})"


class _Batch:
    def __init__(self) -> None:
        self.began, self.length = time.monotonic(), 0
        self.dropped: list[int] = []
        self.files: dict[int, tuple[object, ...]] = {}
        self.rows: dict[int, dict[str, object]] = {}
        self.passages: list[tuple[int, str, str, str | None]] = []


class Indexer:
    def __init__(
        self,
        database: sqlite3.Connection,
        own_names: str,
        tell: Callable[[int, int], None],
        may_be_typing: Callable[[], object],
    ) -> None:
        self._database, self._own_names = database, re.compile(own_names)
        self._tell, self._may_be_typing = tell, may_be_typing
        self._batch, self._batch_length = _Batch(), _FIRST_BATCH
        self._writer = ThreadPoolExecutor(1)
        self._writing: Future[None] | None = None
        self._done = self._total = 0
        (self._last_id,) = database.execute("SELECT coalesce(max(id), 0) FROM files").fetchone()

    def run(self, changed: list[tuple[Source, int | None]], gone: list[int], unreadable: dict[str, str]) -> None:
        self._database.executescript(
            "PRAGMA temp_store = MEMORY; PRAGMA secure_delete = OFF;"
            "CREATE TEMP TABLE IF NOT EXISTS fresh (id INTEGER PRIMARY KEY)"
        )
        changed = [(source, id) for source, id in changed if is_utf8(source.path)]
        changed.sort(key=lambda item: -item[0].modified)
        earlier = {id: self._progress_of(id) for _, id in changed if id}
        if sum(source.size - (earlier[id].size if id else 0) for source, id in changed) > _BIG_JOB:
            jobs.give_way()
        self._total, self._batch.dropped = len(changed), gone
        for path in filter(is_utf8, unreadable):
            id = self._new_id()
            self._batch.files[id] = (id, path, None, unreadable[path], unreadable[path], None)
        cache = PageCache([source for source, id in changed if id is None])
        with self._writer:
            for source, known_id in changed:
                self._read(source, known_id or self._new_id(), earlier.pop(known_id or 0, None))
                if known_id is None:
                    cache.note_read(source)
                self._done += 1
                self._write_if_full()
            self._write()
            self._wait()

    def _new_id(self) -> int:
        self._last_id += 1
        return int(self._last_id)

    def _progress_of(self, id: int) -> Progress:
        (saved,) = self._database.execute("SELECT progress FROM files WHERE id = ?", (id,)).fetchone()
        try:
            return msgspec.json.decode(saved or b"{}", type=Progress)
        except ValueError as error:
            raise sqlite3.DatabaseError(error) from error

    def _read(self, source: Source, id: int, earlier: Progress | None) -> None:
        progress, problem = Progress(), None
        try:
            if earlier and has_only_grown(source, earlier):
                progress = earlier
        except OSError:
            pass  # it is read afresh, which tells why it cannot be
        if earlier and progress is not earlier:
            self._batch.dropped.append(id)
        try:
            progress.seal = seal_of(source.path, source.size)
            progress.size, progress.modified = source.size, source.modified
            transcript = Transcript(source, progress.facts)
            for offsets, text in new_passages(transcript, progress):
                indexed = spaced(text)
                passage = id << PASSAGE_BITS | progress.passages
                self._batch.passages.append((passage, offsets, text, None if indexed == text else indexed))
                self._batch.length += len(text)
                if self._batch.length > _LARGEST_BATCH:
                    self._save(source, id, progress, None, is_whole=False)
                    self._write()
            transcript.all_facts()
            progress.has_records = progress.has_records or transcript.good_records > 0
            if not progress.has_records and (transcript.bad_records or transcript.position < source.size):
                problem = "no line of it is a record"
        except OSError as error:
            problem = None if isinstance(error, FileNotFoundError) else error.strerror or str(error)
        self._save(source, id, progress, problem, is_whole=True)

    def _save(self, source: Source, id: int, progress: Progress, problem: str | None, is_whole: bool) -> None:
        stamp = source.stamp if is_whole else None
        self._batch.files[id] = (id, source.path, stamp, source.label, problem, msgspec.json.encode(progress))
        if row := row_of(source, progress, self._own_names):
            self._batch.rows[id] = row | {"id": id}

    def _write_if_full(self) -> None:
        if self._batch.length > self._batch_length or time.monotonic() > self._batch.began + _LONGEST_BATCH_SECONDS:
            self._write()

    def _write(self) -> None:
        self._wait()
        database, batch = self._database, self._batch
        database.execute("BEGIN IMMEDIATE")
        for id in sorted(batch.dropped):
            self._drop(id)
        database.executemany("INSERT OR REPLACE INTO files VALUES (?, ?, ?, ?, ?, ?)", batch.files.values())
        database.executemany(_SAVE_ROW, batch.rows.values())
        database.executemany("INSERT INTO passages VALUES (?, ?, ?, ?)", batch.passages)
        database.executemany("INSERT INTO fresh VALUES (?)", [passage[:1] for passage in batch.passages])
        self._writing = self._writer.submit(self._index_words, self._done)
        jobs.keep_off_a_core(bool(self._may_be_typing()))
        self._batch, self._batch_length = _Batch(), min(_LARGEST_BATCH, self._batch_length * 4)

    def _index_words(self, done: int) -> None:
        jobs.keep_off_a_core(bool(self._may_be_typing()))
        self._database.execute(
            "INSERT INTO words (rowid, text)"
            " SELECT id, coalesce(spaced, text) FROM fresh CROSS JOIN passages USING (id)"
        )
        self._database.execute("DELETE FROM fresh")
        self._database.execute("COMMIT")
        self._tell(done, self._total)

    def _wait(self) -> None:
        if self._writing:
            self._writing.result()

    def _drop(self, id: int) -> None:
        self._database.execute(
            "INSERT INTO words (words, rowid, text)"
            " SELECT 'delete', id, coalesce(spaced, text) FROM passages WHERE id BETWEEN ? AND ?",
            passage_range(id),
        )
        self._database.execute("DELETE FROM passages WHERE id BETWEEN ? AND ?", passage_range(id))
        self._database.execute("DELETE FROM conversations WHERE id = ?", (id,))
        self._database.execute("DELETE FROM files WHERE id = ?", (id,))
