"""Which checkouts a folder stands for, found without running git."""

import contextlib
import os
import re
from pathlib import Path

WORKSPACE_NAME = re.compile(r"ws-([1-9][0-9]*)")
MARKER = ".ccsm-place"
PARTIAL = ".ccsm-partial-"


def is_checkout(folder: Path) -> bool:
    return os.path.exists(folder / ".git")


def clones_in(workspace: Path) -> list[Path]:
    with contextlib.suppress(OSError):
        return sorted(path for path in workspace.iterdir() if is_checkout(path) and not path.name.startswith(PARTIAL))
    return []


def root_of(cwd: str) -> Path | None:
    """The checkout or the workspace that holds the folder. A repository of dotfiles in the home folder is neither."""
    for folder in (Path(cwd), *Path(cwd).parents):
        if folder == Path.home():
            break
        if is_checkout(folder) or _is_workspace(folder):
            return folder
    return None


def _is_workspace(folder: Path) -> bool:
    """In a repository, the name alone is not enough."""
    if not WORKSPACE_NAME.fullmatch(folder.name):
        return False
    return os.path.exists(folder / MARKER) or bool(clones_in(folder)) or root_of(str(folder.parent)) is None


def checkouts_of(cwd: str) -> list[Path]:
    root = root_of(cwd)
    return [] if root is None else [root] if is_checkout(root) else clones_in(root)


def is_inside(path: str, folder: Path) -> bool:
    return Path(path).is_relative_to(folder)
