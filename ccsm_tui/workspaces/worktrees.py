"""Making a git worktree for a session, and taking back one that could not be finished."""

import asyncio
import contextlib
import itertools
import os
import re
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path

from ccsm_tui.errors import CcsmError
from ccsm_tui.text import short_path
from ccsm_tui.workspaces import umask
from ccsm_tui.workspaces.clones import Report
from ccsm_tui.workspaces.git import Checkout, Environment, GitError
from ccsm_tui.workspaces.streaming import follow

_MOST_SILENCE = 1800


class Worktree:
    def __init__(self, cwd: str, branch: str, environment: Environment) -> None:
        """Checks all that can be checked beforehand. It runs git."""
        try:
            self.source = Checkout(
                Path(Checkout(Path(cwd), environment).run("rev-parse", "--show-toplevel")), environment
            )
        except GitError as error:
            raise CcsmError(f"cannot make a worktree from {short_path(cwd)}: {error}") from error
        is_odd = branch.startswith("-") or branch in ("HEAD", "@") or not branch.isprintable()
        if is_odd or self.source.ask("check-ref-format", f"refs/heads/{branch}") is None:
            raise CcsmError(f"{branch!r} is not a valid branch name")
        self.base = self.source.head()
        if self.base is None:
            raise CcsmError(f"{short_path(cwd)} has no commit yet to start a worktree from")
        self.branch, self._upstream = self._local_and_remote(branch)
        self._is_new, self._others = not self._has(f"refs/heads/{self.branch}"), self.source.worktrees()
        if lost := [path for path, held in self._others.items() if held == self.branch and not path.exists()]:
            raise CcsmError(
                f"git has {self.branch} checked out in {short_path(str(lost[0]))}, which is gone; if it was moved, "
                "run `git worktree repair` where it is now, and otherwise `git worktree prune`"
            )
        self._subfolder = os.path.relpath(cwd, self.source.path)
        shared = self.source.shared_folder()
        self._project = shared.parent.name if shared.name == ".git" else shared.name
        self._made_branch = False

    def _has(self, ref: str) -> bool:
        return self.source.ask("show-ref", "--verify", "--quiet", ref) is not None

    def _local_and_remote(self, given: str) -> tuple[str, str | None]:
        """A new branch called `origin/main`, or after a tag, would hide that name from every git command."""
        if self._has(f"refs/heads/{given}"):
            return given, None
        if given.startswith("refs/") or self._has(f"refs/tags/{given}"):
            raise CcsmError(f"{given} is a tag or a full ref; give a branch's name")
        remote, _, name = given.partition("/")
        if not (name and remote in self.source.run("remote").split()):
            found = self.source.run("for-each-ref", "--format=%(refname)", f"refs/remotes/*/{given}").split()
            return given, min(found, key=lambda ref: not ref.startswith("refs/remotes/origin/"), default=None)
        if not self._has(ref := f"refs/remotes/{given}") or name == "HEAD" or name.startswith("-"):
            raise CcsmError(f"{remote} has no branch {name} that git knows of; run `git fetch {remote}`")
        followed = self.source.run("for-each-ref", "--format=%(upstream)", f"refs/heads/{name}")
        if self._has(f"refs/heads/{name}") and followed != ref:
            raise CcsmError(f"there is a local branch {name} already, and it does not follow {given}")
        return name, ref

    def claim_folder(self, work_folder: Path) -> Path:
        parent, name = work_folder / "worktrees" / self._project, re.sub(r"[^\w.-]+", "-", self.branch)[:100]
        umask.make_folder(parent, exist_ok=True)
        for number in itertools.count(1):
            self.path = parent / (name if number == 1 else f"{name}-{number}")
            with contextlib.suppress(FileExistsError):
                # Git may still have a record of one that was moved away, which `take_back` would destroy.
                if self.path not in self._others:
                    umask.make_folder(self.path)
                    break
        return self.path

    @property
    def cwd(self) -> Path:
        """The same subfolder that the user was in."""
        return inside.resolve() if (inside := self.path / self._subfolder).is_dir() else self.path

    async def make(self, copy: Sequence[str], setup: str, report: Report) -> None:
        def on_line(line: str) -> bool:
            report(line.strip(), None)
            return line.startswith("Updating files")

        source = self.source
        if self._is_new:
            start = ("--track", self.branch, self._upstream) if self._upstream else (self.branch, str(self.base))
            await asyncio.to_thread(source.run, "branch", *start)
            self._made_branch = True
        command = source.command("worktree", "add", "--", str(self.path), self.branch)
        await follow(command, source.path, source.environment, on_line, _MOST_SILENCE)
        await asyncio.to_thread(self._copy_in, copy)
        if setup:
            shell = ["cmd", "/c"] if sys.platform == "win32" else ["/bin/sh", "-c"]
            environment = source.environment | {"CCSM_SOURCE": str(source.path), "CCSM_BRANCH": self.branch}
            try:
                await follow([*shell, setup], self.path, environment, on_line, _MOST_SILENCE)
            except CcsmError as error:
                raise CcsmError(f"the set-up command failed: {error}") from error

    def _copy_in(self, patterns: Sequence[str]) -> None:
        wanted = [f":(glob){pattern}" for pattern in patterns]
        listing = ("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--", *wanted)
        for name in self.source.run(*listing).split("\0")[:-1] if wanted else ():
            source, target = self.source.path / name, self.path / name
            # The branch may have a link where the original has a folder.
            if source.is_file() and not os.path.lexists(target) and target.resolve().is_relative_to(self.path):
                umask.make_folder(target.parent, exist_ok=True)
                shutil.copy2(source, target)

    def take_back(self) -> None:
        """No agent has run in it, so it holds nothing but what was just put there."""
        self.source.ask("worktree", "remove", "--force", "--force", "--", str(self.path))
        shutil.rmtree(self.path, ignore_errors=True)
        if self._made_branch:
            self.source.ask("branch", "-D", "--", self.branch)
