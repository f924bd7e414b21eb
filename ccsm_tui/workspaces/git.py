"""Running git so that it can never prompt, and never act on a repository other than the one named."""

import os
import re
import subprocess
import tempfile
import threading
from collections.abc import Iterable, Mapping
from pathlib import Path

from ccsm_tui.errors import CcsmError
from ccsm_tui.workspaces import umask

Environment = Mapping[str, str]
# Set when ccsm is run from a git hook or alias.
_OTHER_REPOSITORY = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY")
_NO_PROMPTS = {"GIT_TERMINAL_PROMPT": "0", "GIT_ASKPASS": "", "SSH_ASKPASS_REQUIRE": "never", "GCM_INTERACTIVE": "0"}
_CREDENTIALS = re.compile(r"(?<=://)[^/@\s]+@")
_CHATTER = (
    "hint:",
    "Cloning into",
    "Preparing worktree",
    "Please make sure you have",
    "and the repository exists",
    "Please move or remove them",
    "Aborting",
)
# A folder's own configuration may name a program as its monitor.
_OPTIONS = ["--no-optional-locks", "-c", "core.fsmonitor=false"]
_PATIENCE = 120
NOT_INSTALLED = "git is not installed, or not on PATH"


class GitError(CcsmError):
    pass


def unattended(environment: Environment) -> dict[str, str]:
    return {name: value for name, value in environment.items() if name not in _OTHER_REPOSITORY} | _NO_PROMPTS


def without_credentials(text: str) -> str:
    return _CREDENTIALS.sub("", text)


def reason(lines: Iterable[str]) -> str:
    said = [line.strip().removeprefix("fatal: ") for line in lines if line.strip() and not line.startswith(_CHATTER)]
    return without_credentials("; ".join(said[-3:]))[:600]


def _failure(status: int, said: bytes) -> GitError:
    return GitError(reason(said.decode(errors="replace").splitlines()) or f"git exited with status {status}")


def is_ours(command: list[str]) -> bool:
    """Whether a process's command line is one that `Checkout` makes."""
    return command[1 : len(_OPTIONS) + 2] == [*_OPTIONS, "-C"]


class Checkout:
    def __init__(self, path: Path, environment: Environment = os.environ) -> None:
        self.path, self.environment = path, unattended(environment)

    def command(self, *arguments: str) -> list[str]:
        return ["git", *_OPTIONS, "-C", str(self.path), *arguments]

    def run(self, *arguments: str, given: str = "") -> str:
        try:
            done = subprocess.run(
                self.command(*arguments),
                input=os.fsencode(given),
                capture_output=True,
                env=self.environment,
                timeout=_PATIENCE,
                start_new_session=True,
                umask=umask.users(),
            )
        except FileNotFoundError as error:
            raise GitError(NOT_INSTALLED) from error
        except subprocess.TimeoutExpired as error:
            raise GitError(f"git did not finish within {_PATIENCE} s in {self.path}") from error
        if done.returncode:
            raise _failure(done.returncode, done.stderr)
        return os.fsdecode(done.stdout).removesuffix("\n")

    def start_of(self, *arguments: str, most: int) -> bytes:
        """For output that may be too long to hold."""
        command, pipe, nothing = self.command(*arguments), subprocess.PIPE, subprocess.DEVNULL
        with tempfile.TemporaryFile() as said:
            with subprocess.Popen(command, stdin=nothing, stdout=pipe, stderr=said, env=self.environment) as git:
                assert git.stdout
                (patience := threading.Timer(_PATIENCE, git.kill)).start()
                output = git.stdout.read(most)
                patience.cancel()
            if git.returncode and len(output) < most:
                said.seek(0)
                raise _failure(git.returncode, said.read())
        return output

    def ask(self, *arguments: str) -> str | None:
        """For a question that git answers with no by failing."""
        try:
            return self.run(*arguments)
        except GitError:
            return None

    def paths(self, *arguments: str) -> list[str]:
        return self.run(*arguments, "-z").split("\0")[:-1]

    def head(self) -> str | None:
        return self.ask("rev-parse", "--verify", "--quiet", "HEAD")

    def origin(self) -> str | None:
        return self.ask("config", "--get", "remote.origin.url")

    def worktrees(self) -> dict[Path, str]:
        """Each that git has a record of, with its branch."""
        entries = (entry.split("\n") for entry in self.run("worktree", "list", "--porcelain").strip().split("\n\n"))
        fields = (dict(line.partition(" ")[::2] for line in entry) for entry in entries)
        return {Path(each["worktree"]): each.get("branch", "").removeprefix("refs/heads/") for each in fields}

    def git_folder(self) -> Path:
        return Path(self.run("rev-parse", "--absolute-git-dir"))

    def shared_folder(self) -> Path:
        """The `.git` that all the worktrees of a repository have in common."""
        return (self.path / self.run("rev-parse", "--git-common-dir")).resolve()
