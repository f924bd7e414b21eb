"""Which project a folder belongs to: a repository, with all its clones and worktrees; or else the folder itself."""

import contextlib
import os
from pathlib import Path

from ccsm_tui.workspaces.git import Checkout, GitError
from ccsm_tui.workspaces.layout import WORKSPACE_NAME, checkouts_of, root_of
from ccsm_tui.workspaces.repos import address

_MOST_HOPS = 5


def projects_of(cwd: str) -> list[str]:
    """A workspace has one for each of its clones, and none of its own, since it is used again for other work."""
    if root_of(cwd) is None:
        return [os.path.realpath(cwd)]
    with contextlib.suppress(GitError):
        return sorted({_first_source(Checkout(path)) for path in checkouts_of(cwd)})
    return []


def former_projects_of(cwd: str) -> list[str]:
    """What its repositories were called before they had a remote."""
    with contextlib.suppress(GitError):
        chains = (_with_local_sources(Checkout(path)) for path in checkouts_of(cwd))
        folders = (checkout.shared_folder() for chain in chains for checkout in chain)
        return [address(str(folder)) for folder in folders if not any(map(WORKSPACE_NAME.fullmatch, folder.parts))]
    return []


def _with_local_sources(checkout: Checkout) -> list[Checkout]:
    """And the folder that it was cloned from, and so on."""
    chain = [checkout]
    while len(chain) <= _MOST_HOPS and (origin := chain[-1].origin()):
        if not os.path.isdir(local := chain[-1].path / origin.removeprefix("file://")):
            break
        chain.append(Checkout(Path(local).resolve()))
    return chain


def _first_source(checkout: Checkout) -> str:
    first = _with_local_sources(checkout)[-1]
    return address(first.origin() or str(first.shared_folder()))
