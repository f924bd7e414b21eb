"""What would be lost if a checkout were reused or deleted. Whatever git cannot vouch for counts as unsaved."""

import filecmp
import os
from pathlib import Path

from ccsm_tui.workspaces.git import Checkout, Environment, GitError
from ccsm_tui.workspaces.layout import MARKER, PARTIAL, is_checkout

_TAGS = "ccsm-fetched-tags"
_JUNK = (".DS_Store", "Thumbs.db", "desktop.ini")


def note_fetched_tags(clone: Checkout) -> None:
    """Git keeps no record of which tags came from the remote, and one may be on no branch."""
    (clone.git_folder() / _TAGS).write_text(clone.run("for-each-ref", "--format=^%(objectname)", "refs/tags"))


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
        if found := _in_files(clone, count_ignored):
            return found
        if clone.ask("rev-parse", "--verify", "--quiet", "refs/stash"):
            return "stashed changes"
        tags = file.read_text() if (file := clone.git_folder() / _TAGS).exists() else ""
        if clone.run("rev-list", "-1", "--ignore-missing", "--stdin", "--all", "--not", "--remotes", given=tags):
            return "unpushed commits"
        if clone.run("worktree", "list", "--porcelain").count("\nworktree "):
            return "worktrees of its own"
    except GitError as error:
        return f"a state that git cannot read ({error})"
    return None


def in_worktree(worktree: Checkout, original: Path) -> str | None:
    try:
        if found := _in_files(worktree, count_ignored=True, original=original):
            return f"it has {found}"
        branch = worktree.ask("symbolic-ref", "--quiet", "--short", "HEAD")
        others = (*([f"--exclude={branch}"] if branch else []), "--branches", "--remotes")
        return "it has unpushed commits" if worktree.run("rev-list", "-1", "HEAD", "--not", *others) else None
    except GitError as error:
        return f"git cannot read it ({error})"


def _in_files(checkout: Checkout, count_ignored: bool, original: Path | None = None) -> str | None:
    if changed := checkout.paths("status", "--porcelain", "--untracked-files=normal", "--ignore-submodules=none"):
        return f"uncommitted changes, such as {changed[0][3:]}"
    # Marked assume-unchanged or skip-worktree, their changes do not show.
    hidden = (entry[2:] for entry in checkout.paths("ls-files", "-v") if entry[0] != "H")
    if unchecked := next((name for name in hidden if os.path.lexists(checkout.path / name)), None):
        return f"a file that git was told not to check, {unchecked}"
    listing = ("ls-files", "--others", "--ignored", "--exclude-standard")
    for name in checkout.paths(*listing, *([] if original else ["--directory"])) if count_ignored else ():
        if not (original and _is_copy(checkout.path / name, original / name)) and Path(name).name not in _JUNK:
            return f"ignored files, such as {name}"
    if (checkout.path / ".gitmodules").exists():
        for name in checkout.run("submodule", "foreach", "--quiet", 'printf "%s\\n" "$sm_path"').splitlines():
            if found := in_clone(Checkout(checkout.path / name, checkout.environment), count_ignored):
                return f"{found} in {name}"
    return None


def _is_copy(file: Path, original: Path) -> bool:
    return original.is_file() and file.is_file() and filecmp.cmp(file, original, shallow=False)
