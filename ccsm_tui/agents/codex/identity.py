import re
from pathlib import Path

from ccsm_tui.agents.codex.locks import held_locks
from ccsm_tui.agents.guids import as_guid
from ccsm_tui.agents.identity import RunningAgent

_ID_IN_TITLE = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{3,12}")


def conversation_on_screen(agent: RunningAgent) -> str | None:
    """The title holds the id, cut short. The rest is in the name of the conversation's lock."""
    if not (shown := _ID_IN_TITLE.search(agent.title)):
        return None
    locks = list(agent.home.glob(f"thread-writer-locks/{shown[0]}*.lock"))
    return as_guid(shown[0]) or (as_guid(locks[0].stem) if len(locks) == 1 else None)


def find_transcript(home: Path, guid: str, cwd: str) -> Path | None:
    name = f"rollout-*-{guid}*.jsonl*"
    found = [*home.glob(f"sessions/*/*/*/{name}"), *home.glob(f"archived_sessions/{name}")]
    return max(found, key=lambda path: path.name, default=None)


def open_conversations(home: Path) -> dict[str, int | None]:
    return held_locks(home)
