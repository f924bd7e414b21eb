"""The worker that keeps counts of changed lines current by watching the files."""

import contextlib
import os
import time
from pathlib import Path

from ccsm_tui import jobs
from ccsm_tui.errors import CcsmError
from ccsm_tui.text import is_utf8
from ccsm_tui.workspaces import changes
from ccsm_tui.workspaces.git import Checkout, GitError

# Past this many, changes in the deepest folders show only with the next change elsewhere.
_MOST_FOLDERS = 5000
_STEP_MILLISECONDS = 400
# Counting may take this share of one core, however busy the agents are.
_DUTY = 0.1
_GIT_FILES = ("HEAD", "index")


def _folders(root: Path) -> set[str]:
    """Those that git does not ignore. A recursive watch would take in every package under node_modules."""
    checkout = Checkout(root)
    with contextlib.suppress(GitError):
        files = checkout.paths("ls-files", "--cached", "--others", "--exclude-standard")
        empty = checkout.paths("ls-files", "--others", "--directory", "--exclude-standard")
        inside = {os.path.dirname(name) for name in (*files, *empty)}
        inside |= {str(parent) for folder in inside for parent in Path(folder).parents}
        nearest = sorted({str(root / folder) for folder in inside}, key=lambda path: (path.count(os.sep), path))
        readable = (path for path in nearest[:_MOST_FOLDERS] if os.access(os.path.join(path, "."), os.R_OK))
        return {str(root), str(checkout.git_folder()), *readable}
    return set()


def _matters(_: object, path: str) -> bool:
    return f"{os.sep}.git{os.sep}" not in path or path.endswith(_GIT_FILES)


class Jobs(jobs.Jobs):
    def watch(self, bases: dict[str, list[str | None]]) -> None:
        """For ever. `bases` has, for each checkout, the commits that its sessions started at."""
        from watchfiles._rust_notify import RustNotify

        jobs.give_way()
        folders: dict[str, set[str]] = {}
        stale, reshaped = set(bases), set(bases)
        with contextlib.ExitStack() as watching:
            while True:
                began, found = time.monotonic(), {root: _folders(Path(root)) for root in reshaped}
                if not found.items() <= folders.items():
                    folders |= found
                    watching.close()
                    paths = sorted(filter(is_utf8, set().union(*folders.values())))
                    try:
                        watcher = watching.enter_context(RustNotify(paths, False, False, 0, False, False))
                    except FileNotFoundError:  # one went in the meantime
                        folders, reshaped = {}, set(bases)
                        continue
                    except (OSError, RuntimeError) as error:  # out of watches: the counts are at least right as of now
                        self._count(set(bases), bases)
                        raise CcsmError(str(error)) from error
                    stale = set(bases)
                self._count(stale, bases)
                time.sleep((time.monotonic() - began) / _DUTY if len(stale) < len(bases) or not found else 0)
                try:
                    events = watcher.watch(4 * _STEP_MILLISECONDS, _STEP_MILLISECONDS, 0, None)
                except RuntimeError:  # a name that is not UTF-8 has changed, which puts an end to this watcher
                    folders, reshaped = {}, set(bases)
                    continue
                touched = (
                    {path for change, path in events if _matters(change, path)} if isinstance(events, set) else set()
                )
                parents = set(map(os.path.dirname, touched))
                stale = {root for root in bases if not parents.isdisjoint(folders[root])}
                is_reshaped = any(os.path.isdir(path) or path.endswith(".gitignore") for path in touched)
                reshaped = stale if is_reshaped else set()
                folders |= {root: folders[root] - touched for root in reshaped}  # one made anew has lost its watch

    def _count(self, roots: set[str], bases: dict[str, list[str | None]]) -> None:
        for root in roots:
            for started_at in bases[root]:
                with contextlib.suppress(GitError, OSError):
                    jobs.send(jobs.NEWS, (root, started_at, changes.totals(Path(root), started_at)))
