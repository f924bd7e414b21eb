"""The git branch of a folder, read from the files: running git for twenty sessions would cost too much."""

import contextlib
import os

from ccsm_tui.text import one_line


def branch_of(folder: str) -> str | None:
    """Its name, or the start of the commit's id if none is checked out."""
    while not os.path.exists(git := os.path.join(folder, ".git")):
        if folder == (folder := os.path.dirname(folder)):
            return None
    with contextlib.suppress(OSError, ValueError):
        if os.path.isfile(git):  # a worktree or a submodule
            git = os.path.join(folder, _first_line(git).removeprefix("gitdir: "))
        head = _first_line(os.path.join(git, "HEAD"))
        name = head.removeprefix("ref: ").removeprefix("refs/heads/") if head.startswith("ref: ") else head[:7]
        # With the reftable format, HEAD is a placeholder.
        return one_line(name) if name and name != ".invalid" else None
    return None


def _first_line(path: str) -> str:
    with open(path, "rb") as file:
        return os.fsdecode(file.readline(4096)).strip().encode(errors="replace").decode()
