import contextlib
import re
from pathlib import Path

from ccsm_tui.agents.guids import GUID, as_guid
from ccsm_tui.agents.identity import RunningAgent
from ccsm_tui.agents.processes import is_author

_FOREGROUND = re.compile(f"Registering foreground session: ({GUID.pattern})")


def conversation_on_screen(agent: RunningAgent) -> str | None:
    """One process can hold several conversations. Only its log says which is in front."""
    for pid in agent.candidate_pids():
        for log in agent.home.glob(f"logs/process-*-{pid}.log"):
            if log.stat().st_mtime >= agent.started and (shown := _FOREGROUND.findall(log.read_text(errors="replace"))):
                agent.own_pid = pid
                return str(shown[-1])
    return None


def find_transcript(home: Path, guid: str, cwd: str) -> Path | None:
    events = home / "session-state" / guid / "events.jsonl"
    return events if events.is_file() else None


def open_conversations(home: Path) -> dict[str, int | None]:
    found: dict[str, int | None] = {}
    for lock in home.glob("session-state/*/inuse.*.lock"):
        with contextlib.suppress(OSError, ValueError):
            pid, guid = int(lock.name.split(".")[1]), as_guid(lock.parent.name)
            if guid and is_author(pid, lock.stat().st_mtime):
                found[guid] = pid
    # A resumed conversation has no lock until its next prompt.
    for log in home.glob("logs/process-*-*.log"):
        with contextlib.suppress(OSError, ValueError):
            began, pid = map(int, log.stem.split("-")[1:])
            if is_author(pid, began / 1000):
                found |= dict.fromkeys(_FOREGROUND.findall(log.read_text(errors="replace"))[-1:], pid)
    return found
