"""Telling the system which transcripts will be read next, and which not again."""

import contextlib
import os
import sys
from collections import deque

from ccsm_tui.agents.scan import Source

_FILES_AHEAD, _BYTES_AHEAD = 16, 16 << 20
# The newest may soon be opened. Kept too, the rest would push the user's own files out of memory.
_BYTES_KEPT = 1 << 30


class PageCache:
    def __init__(self, sources: list[Source]) -> None:
        """`sources` will be read whole, in that order. Old transcripts are seldom in memory."""
        self._not_asked_for, self._bytes_read = deque(sources[_FILES_AHEAD:]), 0

    def note_read(self, source: Source) -> None:
        self._bytes_read += source.size
        if self._not_asked_for:
            _advise(self._not_asked_for.popleft(), _BYTES_AHEAD, is_wanted=True)
        if self._bytes_read > _BYTES_KEPT:
            _advise(source, source.size, is_wanted=False)


def _advise(source: Source, length: int, is_wanted: bool) -> None:
    if sys.platform == "linux":
        with contextlib.suppress(OSError), open(source.path, "rb", buffering=0) as file:
            os.posix_fadvise(file.fileno(), 0, length, os.POSIX_FADV_WILLNEED if is_wanted else os.POSIX_FADV_DONTNEED)
