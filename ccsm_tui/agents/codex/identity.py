import re
from dataclasses import dataclass
from pathlib import Path

from ccsm_tui.agents.codex import locks, storage
from ccsm_tui.agents.guids import GUID, as_guid
from ccsm_tui.agents.identity import RunningAgent, Sighting
from ccsm_tui.agents.storage import names_in

_ID_IN_TITLE = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{3,12}")


@dataclass
class _Memo:
    title: str
    sighting: Sighting | None


def conversation_on_screen(agent: RunningAgent) -> Sighting | None:
    """The title holds the id, cut short. The rest is in the name of the conversation's lock or transcript."""
    memo: _Memo | None = agent.memo
    if memo and memo.title == agent.title:
        return memo.sighting
    if not (shown := _ID_IN_TITLE.search(agent.title)):
        return None
    if not (guid := as_guid(shown[0]) or _complete(agent.home, shown[0])):
        return None
    # The user can look at a subagent, which is not a conversation to resume.
    transcript = next(iter(_first_transcripts(agent.home, guid)), None)
    is_subagent = transcript and storage.header(transcript).is_subagent
    memo = agent.memo = _Memo(agent.title, None if is_subagent else Sighting(guid, "its terminal title"))
    return memo.sighting


def _complete(home: Path, start: str) -> str | None:
    names = [name for name in names_in(home / locks.FOLDER) if name.startswith(start)]
    names = names or [path.name for path in _first_transcripts(home, start)]
    guids = {guid for name in names for guid in GUID.findall(name)[:1]}
    return guids.pop() if len(guids) == 1 else None


def _first_transcripts(home: Path, guid: str) -> list[Path]:
    folders = {f"{home}/sessions/{storage.day_of(guid, offset)}" for offset in (-0.5, 0, 0.6)}
    return [Path(folder, name) for folder in folders for name in names_in(folder) if f"-{guid}" in name]


def last_conversation(agent: RunningAgent, after: float) -> Sighting | None:
    return None  # the title is all that it says, and that is followed as it arrives


def has_begun(home: Path, guid: str, cwd: str) -> bool:
    return bool(_first_transcripts(home, guid))


def find_transcript(home: Path, guid: str, cwd: str) -> Path | None:
    return next(reversed(storage.parts(home, guid, cwd)), None)


def open_conversations(home: Path) -> dict[str, int | None]:
    return locks.held_locks(home)
