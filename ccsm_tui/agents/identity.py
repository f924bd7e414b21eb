"""The interface for learning which conversation a running CLI has on screen, and where its transcript is."""

import contextlib
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import psutil


class Sighting(NamedTuple):
    guid: str
    witness: str  # for the user: where this was read
    cwd: str | None = None


@dataclass
class RunningAgent:
    pid: int
    started: float
    home: Path
    title: str = ""
    # The CLI's own process, which is below `pid` when a wrapper starts it. Fixed while it lives, so that an
    # agent run by the agent is never taken for it.
    own_pid: int | None = None
    # The folder that this launch may leave notes in.
    notes: Path | None = None
    # Whatever the CLI's adapter keeps so as not to read the same thing twice.
    memo: Any = None
    _descendants: list[int] = field(default_factory=list)
    _listed: float = 0.0

    def candidate_pids(self) -> Iterator[int]:
        """Parents before their children."""
        yield self.own_pid or self.pid
        # Listing children reads the whole process table, so it is done less often as the agent ages.
        if not self.own_pid and (now := time.time()) - self._listed > min((now - self.started) / 10, 5):
            self.list_descendants()
        yield from () if self.own_pid else self._descendants

    def list_descendants(self) -> list[int]:
        self._listed = time.time()
        with contextlib.suppress(psutil.Error):
            self._descendants = [child.pid for child in psutil.Process(self.pid).children(recursive=True)]
        return self._descendants


class Identity(Protocol):
    def conversation_on_screen(self, agent: RunningAgent) -> Sighting | None:
        """What the running process says. It is asked often, and must cost next to nothing."""

    def last_conversation(self, agent: RunningAgent, after: float) -> Sighting | None:
        """What a process that has ended left word of, unless that is known to be older than `after`."""

    def has_begun(self, home: Path, guid: str, cwd: str) -> bool:
        """A cheap look for the transcript of a new conversation, only where it would appear."""

    def find_transcript(self, home: Path, guid: str, cwd: str) -> Path | None:
        """An empty file is no transcript."""

    def open_conversations(self, home: Path) -> dict[str, int | None]:
        """The GUIDs that any live process has open, with its pid where that is known. It reads many files."""
