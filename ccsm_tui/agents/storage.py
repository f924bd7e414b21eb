"""The interface to the files that make up a conversation.

Every function takes the CLI's folder, and works just as well on ccsm's copy of it, which has the same layout.
"""

import contextlib
import os
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import NamedTuple, Protocol, TypeVar

import msgspec

Record = TypeVar("Record")
_LONGEST_RECORD = 8 << 20
_TAIL = 256 << 10


class Header(NamedTuple):
    """What a transcript says of itself."""

    cwd: str = ""
    is_subagent: bool = False
    is_one_shot: bool = False


class Remains(NamedTuple):
    """What is left of a conversation apart from its transcript."""

    memory: list[Path]
    subagents: list[Path]
    prompts: list[str]


class Storage(Protocol):
    def transcripts(self, home: Path, cwd: str | None = None) -> Iterator[tuple[str, Path]]:
        """Every GUID and transcript. Given a folder, it may leave out those that cannot be that project's."""

    def filed_under(self, home: Path, cwd: str) -> list[tuple[str, Path]]:
        """Those that count as the project's merely by where they lie."""

    def copies(self, home: Path, guid: str) -> list[Path]:
        """Every transcript that has this GUID."""

    def header(self, transcript: Path) -> Header: ...

    def is_of_project(self, home: Path, transcript: Path, cwd: str) -> bool: ...

    def working_folder(self, transcript: Path) -> str | None:
        """Where the conversation last ran, for a CLI whose process does not say."""

    def parts(self, home: Path, guid: str, cwd: str) -> list[Path]:
        """The transcripts that a resume reads."""

    def sidecars(self, home: Path, transcript: Path) -> list[Path]:
        """The files and folders that go with a transcript. They need not exist."""

    def dependencies(self, home: Path, transcript: Path) -> list[Path]:
        """Other conversations' files that it cannot do without. It may read the whole transcript."""

    def dependants(self, home: Path, transcript: Path) -> dict[Path, str]:
        """Those of its files that another conversation needs, each with that one's GUID."""

    def current_place(self, home: Path, relative: Path) -> Path:
        """Where the file that was once at this path is now, or would be."""

    def place_name(self, transcript: Path) -> str:
        """Two transcripts with the same one repeat each other."""

    def misplacement(self, home: Path, transcript: Path) -> str | None:
        """Why the transcript does not belong where it is."""

    def relocate(self, home: Path, old: str, new: str, guids: Collection[str], whole_project: bool) -> list[Path]:
        """Make these conversations belong to another folder. Returns the transcripts that had to move."""

    def remains(self, home: Path, guid: str, cwd: str) -> Remains: ...


def has_content(path: Path) -> bool:
    try:
        return path.stat().st_size > 0
    except OSError:
        return False


def modified(path: Path) -> float:
    try:
        return path.stat().st_mtime
    except OSError:
        return 0.0


def names_in(folder: str | Path) -> list[str]:
    try:
        return os.listdir(folder)
    except OSError:
        return []


def records(path: Path, kind: type[Record], containing: str = "", tail: bool = False) -> Iterator[Record]:
    """The lines that decode as `kind`, from the start or from shortly before the end."""
    needle = containing.encode()
    with contextlib.suppress(OSError), path.open("rb") as file:
        if tail:
            file.seek(max(0, os.fstat(file.fileno()).st_size - _TAIL))
        while line := file.readline(_LONGEST_RECORD):
            if needle in line:
                try:
                    record = msgspec.json.decode(line, type=kind)
                except (ValueError, RecursionError):
                    continue
                yield record
