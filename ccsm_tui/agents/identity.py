"""The interface for learning which conversation a running CLI has on screen, and where its transcript is."""

import contextlib
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

import psutil


@dataclass
class RunningAgent:
    pid: int
    started: float
    home: Path
    title: str = ""
    # The CLI's own process, which is below `pid` when a wrapper starts it. Fixed once found, so that an
    # agent run by the agent is never taken for it.
    own_pid: int | None = None

    def candidate_pids(self) -> list[int]:
        """Nearest to the pane first."""
        if self.own_pid:
            return [self.own_pid]
        pids = [self.pid]
        for pid in pids:
            with contextlib.suppress(psutil.Error):
                pids += [child.pid for child in psutil.Process(pid).children()]
        return pids


class Identity(Protocol):
    def conversation_on_screen(self, agent: RunningAgent) -> str | None: ...

    def find_transcript(self, home: Path, guid: str, cwd: str) -> Path | None: ...

    def open_conversations(self, home: Path) -> dict[str, int | None]:
        """The GUIDs that any live process has open, with its pid where that is known. It reads many files."""
