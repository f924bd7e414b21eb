"""Keeping a copy of one file. The copy of a transcript only ever grows."""

import os
import re
import shutil
from pathlib import Path
from typing import IO, NamedTuple

from ccsm_tui.safety import files

_SAMPLE = 4096
_TIMESTAMP = re.compile(rb'"timestamp": ?"([^"]+)"')


class _Mark(NamedTuple):
    """How far an original that has parted from its copy was read, and the bytes that led up to there."""

    offset: int
    sample: bytes


def _read_at(file: IO[bytes], size: int, start: int) -> bytes:
    position = file.tell()
    file.seek(start)
    data = file.read(size)
    file.seek(position)
    return data


def _sample(file: IO[bytes], end: int) -> bytes:
    """The first and last bytes before `end`. A transcript that matches in both was only appended to."""
    return b"".join(_read_at(file, min(end, _SAMPLE), start) for start in (0, max(0, end - _SAMPLE)))


def _begin_alike(first: IO[bytes], second: IO[bytes]) -> bool:
    lines = [_read_at(file, _SAMPLE, 0).partition(b"\n")[0] for file in (first, second)]
    return lines[0] == lines[1]


def _has_hole(source: IO[bytes], kept: IO[bytes]) -> bool:
    """A power cut can leave a file its length, with zeros for what had not reached the disk."""
    holes = [b"\0" in _sample(file, os.fstat(file.fileno()).st_size) for file in (source, kept)]
    return holes == [True, False]


def _times(file: IO[bytes]) -> set[bytes]:
    file.seek(0)
    return {time for line in file for time in _TIMESTAMP.findall(line)}


def _is_rewritten(source: IO[bytes], kept: IO[bytes]) -> bool:
    """As by a change of format, which keeps the records' times. One that was deleted and begun again has others."""
    if _begin_alike(source, kept) or _has_hole(source, kept):
        return False
    new, old = _times(source), _times(kept)
    return not (new and old and new.isdisjoint(old))


def set_aside(copy: Path) -> None:
    copy.rename(files.free_name(copy.with_name(f"{copy.name}.old")))


def is_damaged(original: Path, copy: Path) -> bool:
    """Whether the original was cut short, zeroed, or deleted and then begun again by a CLI that was still running."""
    if original.suffix != ".jsonl":
        return False
    with original.open("rb") as source, copy.open("rb") as kept:
        if _has_hole(source, kept):
            return True
        if (size := original.stat().st_size) >= copy.stat().st_size:
            return False
        if _sample(source, size) == _sample(kept, size):
            return True
        first = source.readline()
        return not first.strip(b"\0 \r\n") or (not _begin_alike(source, kept) and first in kept)


class Mirror:
    def __init__(self) -> None:
        self._marks: dict[Path, _Mark] = {}

    def update(self, original: Path, copy: Path) -> None:
        now, kept = original.stat(), copy.stat() if copy.exists() else None
        mark = self._marks.get(copy)
        if kept and (kept.st_mtime_ns, mark.offset if mark else kept.st_size) == (now.st_mtime_ns, now.st_size):
            return
        if kept and original.suffix == ".jsonl":
            self._extend(original, copy, now.st_size, kept.st_size)
        elif kept is None or now.st_size >= (kept.st_size if original.suffix == ".zst" else 1):
            files.copy(original, copy)
        os.utime(copy, ns=(now.st_atime_ns, now.st_mtime_ns))

    def _extend(self, original: Path, copy: Path, size: int, kept_size: int) -> None:
        with original.open("rb") as source, copy.open("a+b") as kept:
            common, mark = min(size, kept_size), self._marks.pop(copy, None)
            if _sample(source, common) == _sample(kept, common):
                source.seek(kept_size)
                shutil.copyfileobj(source, kept, 1 << 20)
            elif mark and _sample(source, mark.offset) == mark.sample:
                self._append_lines(source, mark.offset, kept, copy, known=set())
            elif size >= kept_size and _is_rewritten(source, kept):
                # The two formats do not mix, so the old copy is set aside.
                kept.close()  # Windows renames no open file
                set_aside(copy)
                files.copy(original, copy)
            else:
                kept.seek(0)
                self._append_lines(source, 0, kept, copy, known=set(map(hash, kept)))

    def _append_lines(self, source: IO[bytes], offset: int, kept: IO[bytes], copy: Path, known: set[int]) -> None:
        if (end := kept.seek(0, os.SEEK_END)) and _read_at(kept, 1, end - 1) != b"\n":
            kept.write(b"\n")
        source.seek(offset)
        for line in source:
            if not line.endswith(b"\n"):
                break
            offset += len(line)
            if hash(line) not in known and line.strip(b"\0 \r\n"):
                kept.write(line)
        self._marks[copy] = _Mark(offset, _sample(source, offset))
