import os

from ccsm_tui.agents.scan import GUID_LENGTH, Scan

EVENTS, WORKSPACE = "events.jsonl", "workspace.yaml"


def look(scan: Scan) -> None:
    """A conversation that was carried over to a newer layout counts only there."""
    state, seen = f"{scan.home}/session-state", set()
    names = scan.names_in(state, is_trunk=True)
    for name in names:
        if len(name) == GUID_LENGTH and scan.add(name, f"{state}/{name}/{EVENTS}", _changed(f"{state}/{name}")):
            seen.add(name)
    for name in names:
        if name[GUID_LENGTH:] == ".jsonl" and name[:GUID_LENGTH] not in seen:
            seen.add(name[:GUID_LENGTH])
            scan.add(name[:GUID_LENGTH], f"{state}/{name}")
    oldest = f"{scan.home}/history-session-state"
    for name in scan.names_in(oldest):
        if name.endswith(".json") and (guid := name.removeprefix("session_")[:GUID_LENGTH]) not in seen:
            scan.add(guid, f"{oldest}/{name}")


def _changed(folder: str) -> str:
    try:
        return str(os.stat(f"{folder}/{WORKSPACE}").st_mtime_ns)
    except OSError:
        return ""
