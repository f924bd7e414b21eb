"""Following a project to another folder."""

import contextlib
import os
import re
import time
from collections import deque
from collections.abc import Collection
from pathlib import Path
from typing import Any

from msgspec import structs

from ccsm_tui.agents.identities import IDENTITIES
from ccsm_tui.agents.storages import STORAGES
from ccsm_tui.safety.vault import Vault
from ccsm_tui.store.records import SessionRecord

_SEARCH_SECONDS, _SEARCH_DEPTH = 0.5, 4


def likely_place(old: str, inode: int | None, last_seen: float) -> str | None:
    """A nearby folder that is the same one renamed, or failing that has the same name."""
    deadline, namesake = time.monotonic() + _SEARCH_SECONDS, None
    above = [str(folder) for folder in Path(old).parents if folder.is_dir()][:2]
    queue, seen = deque((folder, 1) for folder in dict.fromkeys([*above, str(Path.home())])), set()
    while queue and time.monotonic() < deadline:
        folder, depth = queue.popleft()
        with contextlib.suppress(OSError), os.scandir(folder) as entries:
            for entry in entries:
                if entry.path in seen or entry.name[0] == "." or not entry.is_dir(follow_symlinks=False):
                    continue
                seen.add(entry.path)
                if entry.inode() == inode and _existed_at(entry.path, last_seen):
                    return entry.path
                namesake = namesake or (entry.path if entry.name == os.path.basename(old) else None)
                if depth < _SEARCH_DEPTH and entry.name != "node_modules":
                    queue.append((entry.path, depth + 1))
    return namesake


def _existed_at(folder: str, when: float) -> bool:
    """A deleted folder's inode goes to the next that is made. A rename leaves the times of what is inside."""
    with os.scandir(folder) as entries:
        times = [entry.stat(follow_symlinks=False).st_ctime for entry in entries]
    return min(times, default=os.path.getmtime(folder)) <= when


def following(record: SessionRecord, old: str, new: str) -> dict[str, Any]:
    """The record's fields for when its project, or the folder above that, has moved."""
    inside = re.compile(rf"^(-[^=]*=)?{re.escape(old)}(?=[/\\]|$)")

    def moved(text: str) -> str:
        return inside.sub(lambda found: (found[1] or "") + new, text)

    cwd = moved(record.cwd)
    earlier = [structs.replace(left, cwd=cwd) if left.cwd == record.cwd else left for left in record.earlier]
    if os.path.isdir(old):  # so what the session names there is still to be found
        return {"cwd": cwd, "earlier": earlier}
    return {
        "cwd": cwd,
        "earlier": earlier,
        "args": [*map(moved, record.args)],
        "env": {name: moved(value) for name, value in record.env.items()},
        "command": record.command and moved(record.command),
        "home": record.home and moved(record.home),
    }


def _of_namesakes(kind: str, home: Path, old: str) -> set[str]:
    """The conversations of other projects that the CLI files in the same place, as Claude does `a.b` and `a-b`."""
    storage = STORAGES[kind]
    return {
        guid
        for guid, path in storage.filed_under(home, old)
        if (cwd := storage.header(path).cwd) != old and os.path.isdir(cwd) and storage.is_of_project(home, path, cwd)
    }


def move_conversations(vault: Vault, kind: str, home: Path, old: str, new: str, guids: Collection[str]) -> list[Path]:
    """These, and if the old folder has gone all its others too. Returns the transcripts that moved."""
    storage, is_gone = STORAGES[kind], not os.path.isdir(old) or os.path.realpath(old) != old
    others = {guid for guid, _ in storage.transcripts(home, old)} if is_gone else set()
    foreign = _of_namesakes(kind, home, old) - set(guids) if is_gone else set()
    moving = set(guids) | (others - foreign)
    moving -= IDENTITIES[kind].open_conversations(home).keys()
    with vault.lock:
        # The copies go too, or a resume would put a transcript back in the old place.
        storage.relocate(vault.shelf(kind, home), old, new, moving, False)
        return storage.relocate(home, old, new, moving, is_gone and not foreign)
