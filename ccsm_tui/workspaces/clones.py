"""Bringing one repository into a workspace: by cloning it, or by fetching the clone that is there."""

import asyncio
import contextlib
import re
import shutil
from collections.abc import Callable
from pathlib import Path

from ccsm_tui.errors import CcsmError
from ccsm_tui.store.settings import Repo
from ccsm_tui.text import short_path
from ccsm_tui.workspaces.git import Checkout, Environment, GitError
from ccsm_tui.workspaces.layout import PARTIAL
from ccsm_tui.workspaces.streaming import follow
from ccsm_tui.workspaces.unsaved import note_as_pushed

Report = Callable[[str, float | None], None]  # what it is doing, and how much of the whole is done
_PROGRESS = re.compile(r"(?:remote: )?([^:]+): +(\d+)% \(\d+/\d+\)(?:, ([\d.]+ \w+))?")
# Where each of git's phases begins on the bar, and how much of it it takes.
_SHARES = {
    "Counting objects": (0.0, 0.03),
    "Compressing objects": (0.03, 0.07),
    "Receiving objects": (0.1, 0.65),
    "Unpacking objects": (0.1, 0.65),
    "Resolving deltas": (0.75, 0.15),
    "Updating files": (0.9, 0.1),
}
_MOST_SILENCE = 300


class StuckError(CcsmError):
    """The fault is in the clone, so trying it again would not help."""


async def bring(repo: Repo, workspace: Path, environment: Environment, report: Report) -> None:
    if (clone := workspace / repo.name).exists():
        await _freshen(Checkout(clone, environment), report)
        return
    # It gets its name only once it is whole.
    draft = Checkout(workspace / f"{PARTIAL}{repo.name}", environment)
    try:
        command = ["git", "clone", "--progress", "--origin", "origin", "--", repo.url, str(draft.path)]
        await _with_progress(command, workspace, draft.environment, report)
        await asyncio.to_thread(note_as_pushed, draft)
        draft.path.rename(clone)
    finally:
        await asyncio.shield(asyncio.to_thread(shutil.rmtree, draft.path, ignore_errors=True))


async def _freshen(clone: Checkout, report: Report) -> None:
    await asyncio.to_thread(note_as_pushed, clone)
    # Unless it is pruned, a deleted `fix` stands in the way of a new `fix/again`.
    fetching = clone.command("fetch", "--progress", "--prune", "origin")
    await _with_progress(fetching, clone.path, clone.environment, report)
    with contextlib.suppress(CcsmError):  # an empty remote has no default branch
        asking = clone.command("remote", "set-head", "origin", "--auto")
        await _with_progress(asking, clone.path, clone.environment, report)
    await asyncio.to_thread(_return_to_default_branch, clone)


def _return_to_default_branch(clone: Checkout) -> None:
    """The clone held nothing unpushed, so moving the branch loses nothing."""
    if upstream := clone.ask("symbolic-ref", "--quiet", "refs/remotes/origin/HEAD"):
        branch = upstream.removeprefix("refs/remotes/origin/")
        try:
            clone.run("checkout", "--quiet", "--no-overwrite-ignore", "--track", "-B", branch, upstream, "--")
        except GitError as error:
            where = short_path(str(clone.path))
            raise StuckError(f"in {where}: {error}; trying again takes another workspace") from error
    note_as_pushed(clone)


async def _with_progress(command: list[str], cwd: Path, environment: Environment, report: Report) -> None:
    def on_line(line: str) -> bool:
        if found := _PROGRESS.match(line):
            start, share = _SHARES.get(found[1], (0.0, 1.0))
            report(", ".join(filter(None, (found[1].lower(), found[3]))), start + share * int(found[2]) / 100)
        return bool(found) or line.startswith(("remote: Enumerating", "remote: Total"))

    await follow(command, cwd, environment, on_line, _MOST_SILENCE)
