from pathlib import Path

import msgspec

from ccsm_tui.agents.claude import storage
from ccsm_tui.agents.claude.folders import project_folder
from ccsm_tui.agents.claude.manifest import live_manifests, read_manifest
from ccsm_tui.agents.claude.settings import NOTE
from ccsm_tui.agents.guids import as_guid
from ccsm_tui.agents.identity import RunningAgent, Sighting
from ccsm_tui.agents.storage import has_content, modified, records


class _SessionStart(msgspec.Struct):
    session_id: str
    cwd: str = ""
    transcript_path: str = ""


def conversation_on_screen(agent: RunningAgent) -> Sighting | None:
    if (manifest := read_manifest(agent)) and (guid := as_guid(manifest.session_id)):
        return Sighting(guid, f"sessions/{agent.own_pid}.json", manifest.cwd)
    return None


def last_conversation(agent: RunningAgent, after: float) -> Sighting | None:
    """Claude removes its manifest as it exits, even after a crash of ccsm. Our hook's note stays."""
    notes = list(agent.notes.glob(f"{NOTE}{agent.own_pid or '*'}")) if agent.notes else []
    if len(notes) != 1 or modified(notes[0]) < after:
        return None
    for start in records(notes[0], _SessionStart):
        if guid := as_guid(start.session_id):
            is_project = storage.is_of_project(agent.home, Path(start.transcript_path), start.cwd)
            return Sighting(guid, "its SessionStart hook", start.cwd if is_project else None)
    return None


def has_begun(home: Path, guid: str, cwd: str) -> bool:
    return has_content(project_folder(home, cwd) / f"{guid}.jsonl")


def find_transcript(home: Path, guid: str, cwd: str) -> Path | None:
    return next(iter(storage.parts(home, guid, cwd)), None)


def open_conversations(home: Path) -> dict[str, int | None]:
    return {guid: pid for pid, manifest in live_manifests(home).items() if (guid := as_guid(manifest.session_id))}
