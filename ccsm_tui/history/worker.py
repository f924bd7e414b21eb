"""The jobs of the history workers. A command may be waiting for one to start, so each imports what it needs."""

from __future__ import annotations

import os

from ccsm_tui import jobs

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ccsm_tui.history.search import Searcher


class Jobs(jobs.Jobs):
    def __init__(self, path: str) -> None:
        self._path = path
        self._searcher: Searcher | None = None
        self._inode = 0

    def refresh(self, homes: list[tuple[str, str]], own_names: str) -> bool:
        """Sends news of how many files are done, of how many, and takes news of whether someone may be typing."""
        from ccsm_tui.history.refresh import refresh

        return refresh(self._path, homes, own_names, lambda *done: jobs.send(jobs.NEWS, done), lambda: self.news)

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

        watch(homes, lambda open_now: jobs.send(jobs.NEWS, open_now))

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

    def _explained(self, error: Exception) -> tuple[str, str]:
        import sqlite3

        from ccsm_tui.history.database import is_damage

        if isinstance(error, sqlite3.Error):
            word = jobs.DAMAGED if is_damage(error) else jobs.FAILED
            return word, f"cannot use the history index {self._path}: {error}"
        return super()._explained(error)
