"""A worker process: takes jobs from the server on standard input, one at a time, and dies when that closes.

A message is a length and a marshalled pair. To the worker it is a job's name and arguments; from it, one of the
words below and a value. A command may be waiting for the process to start, so each job imports what it needs.
"""

from __future__ import annotations

import _thread
import marshal
import os
import sys
from _queue import SimpleQueue

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ccsm_tui.history.search import Searcher

NEWS, DONE, FAILED, DAMAGED, CRASHED = "news", "done", "failed", "damaged", "crashed"
LENGTH_BYTES = 4


def framed(word: str, value: Any) -> bytes:
    message = marshal.dumps((word, value))
    return len(message).to_bytes(LENGTH_BYTES) + message


def _send(word: str, value: object) -> None:
    sys.stdout.buffer.write(framed(word, value))
    sys.stdout.buffer.flush()


class _Jobs:
    def __init__(self, path: str) -> None:
        self._path = path
        self._searcher: Searcher | None = None
        self._inode = 0

    def refresh(self, homes: list[tuple[str, str]], own_names: str) -> bool:
        from ccsm_tui.history.database import open_index
        from ccsm_tui.history.refresh import refresh

        database = open_index(self._path, may_create=True)
        try:
            return refresh(database, homes, own_names, lambda done, total: _send(NEWS, (done, total)))
        finally:
            database.close()

    def search(self, **arguments: Any) -> object:
        return self._current_searcher().search(**arguments)

    def with_guid(self, start: str) -> object:
        return self._current_searcher().with_guid(start)

    def count(self) -> int:
        return self._current_searcher().count()

    def skipped(self) -> object:
        return self._current_searcher().skipped()

    def page(self, **arguments: Any) -> object:
        from ccsm_tui.history.pages import page

        return page(**arguments)

    def markdown(self, **arguments: Any) -> object:
        from ccsm_tui.history.pages import markdown

        return markdown(**arguments)

    def watch(self, homes: list[tuple[str, str]]) -> None:
        from ccsm_tui.history.watch import watch

        watch(homes, lambda open_now: _send(NEWS, open_now))

    def _current_searcher(self) -> Searcher:
        """The index may have been made, or deleted and made again, since the last job."""
        from ccsm_tui.history.database import open_index
        from ccsm_tui.history.search import Searcher

        inode = os.stat(self._path).st_ino if os.path.exists(self._path) else 0
        if self._searcher is None or inode != self._inode:
            database = open_index(self._path, may_create=False)
            is_stand_in = not database.execute("PRAGMA database_list").fetchone()[2]
            self._searcher, self._inode = Searcher(database), -1 if is_stand_in else inode
        return self._searcher


def _listen(inbox: SimpleQueue[bytes]) -> None:
    """On a thread of its own, so that the worker ends with the server even in the middle of a job."""
    while length := sys.stdin.buffer.read(LENGTH_BYTES):
        inbox.put(sys.stdin.buffer.read(int.from_bytes(length)))
    os._exit(0)


def main() -> None:
    jobs = _Jobs(sys.argv[1])
    inbox: SimpleQueue[bytes] = SimpleQueue()
    _thread.start_new_thread(_listen, (inbox,))
    while True:
        name, arguments = marshal.loads(inbox.get())
        try:
            _send(DONE, getattr(jobs, name)(**arguments))
        except Exception as error:
            _send(*_explained(error))


def _explained(error: Exception) -> tuple[str, str]:
    import sqlite3
    import traceback

    from ccsm_tui.history.database import is_damage

    if isinstance(error, sqlite3.Error):
        return DAMAGED if is_damage(error) else FAILED, f"cannot use the history index {sys.argv[1]}: {error}"
    if isinstance(error, OSError):
        return FAILED, f"cannot read {error.filename or 'the transcript'}: {error.strerror}"
    return CRASHED, traceback.format_exc()
