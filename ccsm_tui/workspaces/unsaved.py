"""What would be lost if a checkout were reused or deleted. Whatever git cannot vouch for counts as unsaved."""

import filecmp
import os
from pathlib import Path

from ccsm_tui.workspaces.git import Checkout, Environment, GitError
from ccsm_tui.workspaces.layout import MARKER, PARTIAL, is_checkout

_PUSHED = "ccsm-fetched-tags"
_JUNK = (".DS_Store", "Thumbs.db", "desktop.ini")
# A rebase or a merge may hold uncommitted changes in a stash that `git stash` does not list.
_UNFINISHED = {
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
    "MERGE_HEAD": "merge",
    "MERGE_AUTOSTASH": "merge",
    "sequencer": "cherry-pick or revert",
    "BISECT_LOG": "bisection",
}
_NESTED_REPOSITORY = "160000"


def note_as_pushed(clone: Checkout) -> None:
    """For a clone with nothing unpushed. Git keeps no record of which tags came from the remote, nor of a branch
    that has since been deleted there."""
    tips = clone.run("for-each-ref", "--format=^%(objectname)", "refs/tags", "refs/heads")
    (clone.git_folder() / _PUSHED).write_text(tips)


def in_workspace(workspace: Path, environment: Environment, count_ignored: bool) -> str | None:
    for path in sorted(workspace.iterdir()):
        if path.name in (MARKER, *_JUNK) or path.name.startswith(PARTIAL):
            continue
        if path.is_symlink() or not is_checkout(path):
            return f"it holds {path.name}, which is in no repository"
        if found := in_clone(Checkout(path, environment), count_ignored):
            return f"{path.name} has {found}"
    return None


def in_clone(clone: Checkout, count_ignored: bool) -> str | None:
    try:
        return _in_checkout(clone, count_ignored) or _in_history(clone)
    except GitError as error:
        return f"a state that git cannot read ({error})"


def in_worktree(worktree: Checkout, original: Path) -> str | None:
    try:
        if found := _in_checkout(worktree, count_ignored=True, original=original):
            return f"it has {found}"
        if (worktree.git_folder() / "locked").exists():
            return "it is locked; see `git worktree unlock`"
        branch = worktree.ask("symbolic-ref", "--quiet", "--short", "HEAD")
        others = (*([f"--exclude={branch}"] if branch else []), "--branches", "--remotes")
        return "it has unpushed commits" if worktree.run("rev-list", "-1", "HEAD", "--not", *others) else None
    except GitError as error:
        return f"git cannot read it ({error})"


def _in_history(clone: Checkout) -> str | None:
    if clone.ask("rev-parse", "--verify", "--quiet", "refs/stash"):
        return "stashed changes"
    pushed = file.read_text() if (file := clone.git_folder() / _PUSHED).exists() else ""
    if clone.run("rev-list", "-1", "--ignore-missing", "--stdin", "--all", "--not", "--remotes", given=pushed):
        return "unpushed commits"
    return "worktrees of its own" if len(clone.worktrees()) > 1 else None


def _in_checkout(checkout: Checkout, count_ignored: bool, original: Path | None = None) -> str | None:
    if changed := checkout.paths("status", "--porcelain", "--untracked-files=normal", "--ignore-submodules=none"):
        return f"uncommitted changes, such as {changed[0][3:]}"
    git_folder = checkout.git_folder()
    if unfinished := next((what for name, what in _UNFINISHED.items() if (git_folder / name).exists()), None):
        return f"an unfinished {unfinished}"
    listing = ("ls-files", "--others", "--ignored", "--exclude-standard")
    for name in checkout.paths(*listing, *([] if original else ["--directory"])) if count_ignored else ():
        if not (original and _is_copy(checkout.path / name, original / name)) and Path(name).name not in _JUNK:
            return f"ignored files, such as {name}"
    return _in_tracked(checkout, count_ignored) or _in_stored_submodules(git_folder / "modules", checkout.environment)


def _in_tracked(checkout: Checkout, count_ignored: bool) -> str | None:
    """What `git status` does not show."""
    for about, _, name in (entry.partition("\t") for entry in checkout.paths("ls-files", "-v", "--stage")):
        # Marked assume-unchanged or skip-worktree.
        if about[0] != "H" and os.path.lexists(checkout.path / name):
            return f"a file that git was told not to check, {name}"
        is_repository = about.startswith(_NESTED_REPOSITORY, 2) and is_checkout(checkout.path / name)
        if is_repository and (found := in_clone(Checkout(checkout.path / name, checkout.environment), count_ignored)):
            return f"{found} in {name}"
    return None


def _in_stored_submodules(modules: Path, environment: Environment) -> str | None:
    """Their commits stay here even when they are not checked out."""
    for folder, inside, files in os.walk(modules):
        if "HEAD" in files:
            inside[:] = ["modules"] * ("modules" in inside)
            stored = Checkout(Path(folder), environment)
            stored.environment |= {"GIT_DIR": ".", "GIT_WORK_TREE": "."}
            if found := _in_history(stored):
                return f"{found} in the submodule {stored.path.name}"
    return None


def _is_copy(file: Path, original: Path) -> bool:
    return original.is_file() and file.is_file() and filecmp.cmp(file, original, shallow=False)
