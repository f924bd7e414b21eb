from ccsm_tui.agents.scan import GUID_LENGTH, Scan

ARCHIVE = "archived_sessions"


def look(scan: Scan) -> None:
    """Editing an earlier message starts a new file for the same conversation. The newest stands for it."""
    newest = {thread: path for _, thread, _, path in rollouts(scan)}
    names = _name_records(scan.home)
    for thread, path in newest.items():
        scan.add(thread, path, names.get(thread, ""))


def rollouts(scan: Scan) -> list[tuple[str, str, str, str]]:
    """Oldest first: a key to sort by, the conversation's id, the file's own id, and its path."""
    found = []
    for top, depth in (("sessions", 3), (ARCHIVE, 0)):
        folders = [(f"{scan.home}/{top}", depth)]
        for folder, levels in folders:
            for name in scan.names_in(folder, is_trunk=True):
                if name.startswith("rollout-") and name.endswith((".jsonl", ".jsonl.zst")):
                    stem = name.rpartition(".jsonl")[0]
                    thread, _, own = stem.partition("_")
                    # A file's own id begins with the time in UTC; its name, with the local time, which can go back.
                    order = f"{own} {name.endswith('.jsonl')}"
                    found.append((order, thread[-GUID_LENGTH:], stem[-GUID_LENGTH:], f"{folder}/{name}"))
                elif levels:
                    folders.append((f"{folder}/{name}", levels - 1))
    return sorted(found)


def _name_records(home: str) -> dict[str, str]:
    """Each conversation's last line in the index of names. Only a line that has changed is ever parsed."""
    try:
        with open(f"{home}/session_index.jsonl", encoding="utf-8-sig", errors="replace") as lines:
            return {line.partition('"id"')[2].partition('"')[2][:GUID_LENGTH]: line for line in lines}
    except OSError:
        return {}
