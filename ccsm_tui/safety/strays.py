"""Finding transcripts that could be loaded by mistake: in another project's folder, or repeating a GUID.

A whole folder takes a while, so that is done in a process: `python -m ccsm_tui.safety.strays`.
"""

import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

import msgspec

from ccsm_tui.agents.storage import has_content, modified
from ccsm_tui.agents.storages import STORAGES
from ccsm_tui.protocol.safety import Stray
from ccsm_tui.text import short_path


class Search(msgspec.Struct):
    homes: list[tuple[str, str]]  # kind and folder
    # By GUID, the folder of the session that has it. That project's copy is the right one.
    owners: dict[str, str]
    accepted: set[str]  # paths that the user said are fine


def everywhere(search: Search) -> list[Stray]:
    homes = [(kind, Path(home)) for kind, home in search.homes]
    return [stray for kind, home in homes for stray in _among(kind, home, STORAGES[kind].transcripts(home), search)]


def near(kind: str, home: Path, guid: str | None, cwd: str, search: Search) -> list[Stray]:
    """Those that have this GUID, or that this project's `--continue` or `/resume` would come upon."""
    storage = STORAGES[kind]
    same = [(guid, path) for path in storage.copies(home, guid)] if guid else []
    return list(_among(kind, home, {*same, *storage.filed_under(home, cwd)}, search))


def _among(kind: str, home: Path, transcripts: Iterable[tuple[str, Path]], search: Search) -> Iterator[Stray]:
    storage = STORAGES[kind]
    alike: defaultdict[tuple[str, str], list[Path]] = defaultdict(list)
    for guid, path in transcripts:
        alike[guid, storage.place_name(path)] += [path] if has_content(path) else []
    for (guid, _), paths in sorted(alike.items()):
        owner = search.owners.get(guid)
        owned = {path for path in paths if owner and storage.is_of_project(home, path, owner)}
        reasons = {path: None if path in owned else storage.misplacement(home, path) for path in paths}
        paths.sort(key=lambda path: (path in owned, not reasons[path], path.stat().st_size, modified(path)))
        for path in paths:
            repeats = path != paths[-1] and f"it repeats the GUID of {short_path(str(paths[-1]))}"
            if (reason := repeats or reasons[path]) and str(path) not in search.accepted:
                yield Stray(kind, str(home), guid, str(path), reason, path.stat().st_size, modified(path))


if __name__ == "__main__":
    sys.stdout.buffer.write(msgspec.json.encode(everywhere(msgspec.json.decode(sys.stdin.buffer.read(), type=Search))))
