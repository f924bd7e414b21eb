"""ClaudeCM: `sessions.txt` has `GUID|DIR|DESC|TOKENS` a line, and `[archived]` before the archived ones."""

import os
import re
from collections.abc import Mapping
from pathlib import Path

from ccsm_tui.agents.guids import as_guid
from ccsm_tui.predecessors.found import Found, FoundSession, read

TITLE = "ClaudeCM"
_TOKENS = re.compile(r"[\d,._ ]*[kKM]?")


def folder_in(environment: Mapping[str, str]) -> Path | None:
    folder = Path(environment.get("HOME") or Path.home(), ".claudecm")
    return folder if os.path.isfile(folder / "sessions.txt") else None


def load(folder: Path) -> Found:
    found, is_archived = Found(), False
    if machine := read(folder / "machine-name.txt").strip():
        found.settings["machine_name"] = machine.splitlines()[0]
    for number, line in enumerate(read(folder / "sessions.txt").split("\n"), 1):
        first, *rest = line.strip().split("|")
        if first.strip().lower() == "[archived]":
            is_archived = True
        elif (guid := as_guid(first.strip())) and rest and rest[0].strip():
            cwd, title = _folder_and_title(rest[:-1] if rest[2:] and _TOKENS.fullmatch(rest[-1]) else rest)
            found.sessions.append(FoundSession(guid, title, "claude", cwd, guid, archived=is_archived))
        elif line.strip("| \t") and not first.startswith("#"):
            found.problems.append(f"{folder / 'sessions.txt'}, line {number}: not GUID|DIR|DESC|TOKENS")
    return found


def _folder_and_title(fields: list[str]) -> tuple[str, str]:
    """Pipes are not escaped. They belong to the description, unless there is a folder with them in its name."""
    splits = [
        ("|".join(fields[:at]).strip(), "|".join(fields[at:]).strip()) for at in range(1, min(len(fields), 8) + 1)
    ]
    return next((split for split in reversed(splits) if os.path.isdir(split[0])), splits[0])
