"""Noticing changes while a picker is open.

No watch is recursive: a project can hold 100,000 subagent files, and the system allows only so many watches.
"""

import os
from collections.abc import Callable
from pathlib import Path

import watchfiles

from ccsm_tui.agents.identities import IDENTITIES
from ccsm_tui.agents.scanners import scan_homes
from ccsm_tui.text import is_utf8

_MOST_WATCHES = 400
_QUIET_MS, _LONGEST_WAIT_MS = 200, 1500
# Some changes are in no watched folder, such as an agent ending, so everything is looked at this often as well.
_LOOK_ANYWAY_MS = 10_000


def watch(homes: list[tuple[str, str]], tell: Callable[[list[str]], None]) -> None:
    """Never returns. After each change, `tell` hears which conversations some process has open."""
    tell(_open_conversations(homes))
    polls = None
    while True:
        folders = _folders(homes)
        changes = watchfiles.watch(
            *folders,
            watch_filter=None,
            recursive=False,
            step=_QUIET_MS,
            debounce=_LONGEST_WAIT_MS,
            rust_timeout=_LOOK_ANYWAY_MS,
            yield_on_timeout=True,
            ignore_permission_denied=True,
            force_polling=polls,
            poll_delay_ms=_LONGEST_WAIT_MS,
        )
        try:
            for changed in changes:
                tell(_open_conversations(homes))
                if any(change == watchfiles.Change.added for change, _ in changed) and _folders(homes) != folders:
                    break
        except FileNotFoundError:  # a folder went between the scan and the watch
            continue
        except (OSError, RuntimeError):  # the system has no watches left
            if polls:
                raise
            polls = True


def _folders(homes: list[tuple[str, str]]) -> set[str]:
    """The homes, where each CLI notes every prompt, and the folders last changed under them."""
    scan = scan_homes(homes)
    by_age = sorted(scan.sources, key=lambda source: source.modified)
    changed = {os.path.dirname(source.path): source.modified for source in by_age}
    for trunk in scan.trunks:
        changed[trunk] = max(changed.get(trunk, 0), os.stat(trunk).st_mtime_ns if os.path.isdir(trunk) else 0)
    newest = sorted(changed, key=changed.__getitem__)[-_MOST_WATCHES:]
    return {*filter(is_utf8, newest), *(home if os.path.isdir(home) else _existing_parent(home) for _, home in homes)}


def _existing_parent(path: str) -> str:
    return str(next(parent for parent in Path(path).parents if os.path.isdir(parent)))


def _open_conversations(homes: list[tuple[str, str]]) -> list[str]:
    return sorted(guid for kind, home in homes for guid in IDENTITIES[kind].open_conversations(Path(home)))
