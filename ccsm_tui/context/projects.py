"""Which project a folder belongs to: a repository, with all its clones and worktrees; or else the folder itself."""

import contextlib
import os
from pathlib import Path

from ccsm_tui.workspaces.git import Checkout, GitError
from ccsm_tui.workspaces.layout import checkouts_of, root_of
from ccsm_tui.workspaces.repos import address

_MOST_HOPS = 5


def projects_of(cwd: str) -> list[str]:
    """A workspace has one for each of its clones, and none of its own, since it is used again for other work."""
    if root_of(cwd) is None:
        return [os.path.realpath(cwd)]
    with contextlib.suppress(GitError):
        return sorted({_first_source(Checkout(path)) for path in checkouts_of(cwd)})
    return []


def _first_source(checkout: Checkout) -> str:
    for _ in range(_MOST_HOPS):
        if not (origin := checkout.origin()):
            break
        if not os.path.isdir(local := checkout.path / origin.removeprefix("file://")):
            return address(origin)
        checkout = Checkout(Path(local).resolve())
    return address(str(checkout.shared_folder()))
