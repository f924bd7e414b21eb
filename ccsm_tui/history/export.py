"""What the reader, an export and `ccsm show` have in common."""

import time

from ccsm_tui.text import one_line

SPEAKERS = {"user": "You", "command": "You", "agent": "Agent", "tool": "Agent"}


def front_matter(title: str, cli: str, guid: str, cwd: str, branch: str, updated: float) -> str:
    when = time.strftime("%Y-%m-%d %H:%M", time.localtime(updated))
    facts = {"CLI": cli, "GUID": guid, "Folder": cwd, "Branch": branch, "Last active": when}
    listed = "".join(f"- {name}: {one_line(value)}\n" for name, value in facts.items() if value)
    return f"# {one_line(title)}\n\n{listed}"
