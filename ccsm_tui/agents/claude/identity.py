from pathlib import Path

from ccsm_tui.agents.claude.folders import project_folder
from ccsm_tui.agents.claude.manifest import live_manifests, read_manifest
from ccsm_tui.agents.guids import as_guid
from ccsm_tui.agents.identity import RunningAgent


def conversation_on_screen(agent: RunningAgent) -> str | None:
    manifest = read_manifest(agent)
    return as_guid(manifest.session_id) if manifest else None


def find_transcript(home: Path, guid: str, cwd: str) -> Path | None:
    if (own := project_folder(home, cwd) / f"{guid}.jsonl").is_file():
        return own
    return next(home.glob(f"projects/*/{guid}.jsonl"), None)


def open_conversations(home: Path) -> dict[str, int | None]:
    return {guid: pid for pid, manifest in live_manifests(home).items() if (guid := as_guid(manifest.session_id))}
