"""Following a transcript as it grows, reading each byte once."""

import contextlib
import os
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

import msgspec

from ccsm_tui.agents.status import Ledger, StatusReader

# The state of a turn and the meters are in the last few records, however long the file is.
TAIL = 2 << 20


class Transcript:
    def __init__(self, path: Path, reader: StatusReader, since: float = 0, offset: int = 0) -> None:
        self.path, self._reader = path, reader
        self.ledger = Ledger(datetime.fromtimestamp(since, UTC).isoformat(timespec="milliseconds")[:-6])
        self._offset = self._size = offset

    def catch_up(self) -> bool:
        """Bring the ledger up to date. Returns whether the file had changed."""
        size = size_of(self.path)
        if size == self._size:
            return False
        self._offset = max(self._offset if size > self._size else 0, size - TAIL)
        self._size = size
        for _ in self.new_prompts():
            pass
        return True

    def new_prompts(self) -> Iterator[str]:
        """Those in the whole lines that have not been read yet."""
        with contextlib.suppress(OSError), open(self.path, "rb") as file:
            file.seek(self._offset)
            for line in file:
                if not line.endswith(b"\n"):
                    return
                self._offset += len(line)
                try:
                    prompt = self._reader.read_record(line, self.ledger)
                except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
                    continue
                if prompt:
                    yield prompt


def size_of(path: Path) -> int:
    try:
        return os.stat(path).st_size
    except OSError:
        return 0
