import re
from pathlib import Path

from ccsm_tui.agents.guids import GUID
from ccsm_tui.agents.identity import RunningAgent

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
