"""What the reader, an export and `ccsm show` have in common."""

import time

from ccsm_tui.text import one_line

SPEAKERS = {"user": "You", "command": "You", "agent": "Agent", "tool": "Agent"}
# Controls other than tab and line feed, which a terminal would act on, and the overrides that reorder text.
_UNSAFE = dict.fromkeys((*range(9), *range(11, 32), *range(0x7F, 0xA0), *range(0x202A, 0x202F), *range(0x2066, 0x206A)))


def harmless(text: str) -> str:
    """Text of many lines, with nothing left in it that a terminal would act on."""
    return text.translate(_UNSAFE)


def front_matter(title: str, cli: str, guid: str, cwd: str, branch: str, updated: float) -> str:
    when = time.strftime("%Y-%m-%d %H:%M", time.localtime(updated))
    facts = {"CLI": cli, "GUID": guid, "Folder": cwd, "Branch": branch, "Last active": when}
    listed = "".join(f"- {name}: {one_line(value)}\n" for name, value in facts.items() if value)
    return f"# {one_line(title)}\n\n{listed}"
