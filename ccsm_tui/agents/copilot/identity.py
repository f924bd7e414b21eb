"""One Copilot process can hold several conversations. Only its log says which is in front."""

import contextlib
import os
import re
from collections.abc import Iterable
from pathlib import Path

import psutil

from ccsm_tui.agents.copilot import storage
from ccsm_tui.agents.guids import GUID, as_guid
from ccsm_tui.agents.identity import RunningAgent, Sighting
from ccsm_tui.agents.processes import is_author
from ccsm_tui.agents.storage import has_content, names_in

_LOG_NAME = re.compile(r"process-(\d+)-(\d+)\.log")
_FOREGROUND = re.compile(rf"^\S+ \[\w+\] Registering foreground session: ({GUID.pattern})".encode(), re.M)


class _Log:
    """Reads each line once."""

    def __init__(self, path: str) -> None:
        self._path, self._read = path, 0
        self._sighting: Sighting | None = None

    def foreground(self) -> Sighting | None:
        with contextlib.suppress(OSError):
            if (size := os.stat(self._path).st_size) != self._read:
                with open(self._path, "rb") as file:
                    start = file.seek(self._read if size > self._read else 0)
                    added = file.read()
                self._read = start + added.rfind(b"\n") + 1
                for guid in _FOREGROUND.findall(added)[-1:]:
                    self._sighting = Sighting(guid.decode(), f"logs/{os.path.basename(self._path)}")
        return self._sighting


def _logs(home: Path) -> list[tuple[float, int, str]]:
    """When each was begun, its pid and its path; oldest first."""
    matches = filter(None, map(_LOG_NAME.fullmatch, names_in(home / "logs")))
    return sorted((int(match[1]) / 1000, int(match[2]), f"{home}/logs/{match[0]}") for match in matches)


def _find_log(agent: RunningAgent, pids: Iterable[int]) -> _Log | None:
    # The first with its pid: a later one is from another process that was given the same.
    logs = {pid: path for began, pid, path in reversed(_logs(agent.home)) if began >= agent.started - 0.01}
    for pid in pids if logs else ():
        if pid in logs and (log := _Log(logs[pid])).foreground():
            agent.own_pid = pid
            return log
    return None


def conversation_on_screen(agent: RunningAgent) -> Sighting | None:
    if agent.memo and agent.own_pid and not psutil.pid_exists(agent.own_pid):  # an update replaces the process
        last: Sighting | None = agent.memo.foreground()
        agent.memo = agent.own_pid = None
        return last
    log = agent.memo = agent.memo or _find_log(agent, agent.candidate_pids())
    return log.foreground() if log else None


def last_conversation(agent: RunningAgent, after: float) -> Sighting | None:
    log = agent.memo or _find_log(agent, [agent.own_pid or agent.pid])
    return log.foreground() if log else None


def has_begun(home: Path, guid: str, cwd: str) -> bool:
    return has_content(storage.transcript_of(home, guid))


def find_transcript(home: Path, guid: str, cwd: str) -> Path | None:
    return next(iter(storage.copies(home, guid)), None)


def open_conversations(home: Path) -> dict[str, int | None]:
    found: dict[str, int | None] = {}
    for lock in home.glob("session-state/*/inuse.*.lock"):
        with contextlib.suppress(OSError, ValueError):
            pid, guid = int(lock.name.split(".")[1]), as_guid(lock.parent.name)
            if guid and is_author(pid, lock.stat().st_mtime):
                found[guid] = pid
    # A resumed conversation has no lock until its next prompt.
    for began, pid, path in _logs(home):
        if is_author(pid, began) and (sighting := _Log(path).foreground()):
            found[sighting.guid] = pid
    return found
