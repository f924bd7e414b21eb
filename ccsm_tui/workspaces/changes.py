"""What a checkout has gained and lost since a session's base, untracked files included."""

import contextlib
import os
import re
import shutil
import tempfile
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

from ccsm_tui.workspaces.git import Checkout
from ccsm_tui.workspaces.layout import checkouts_of

LONGEST_DIFF, _ROOM_FOR_COUNTS = 30 << 20, 1 << 20
# A larger file counts as binary, which keeps a stray data set from being read.
_SETTINGS = ("core.bigFileThreshold=8m", "core.quotePath=false", "diff.autoRefreshIndex=true")
# Writing the throwaway index must neither run a hook nor leave a file in the repository.
_SETTINGS_FOR_INDEX = (f"core.hooksPath={os.devnull}", "core.splitIndex=false")
_OPTIONS = [word for setting in (*_SETTINGS, *_SETTINGS_FOR_INDEX) for word in ("-c", setting)]
_DIFF = (*_OPTIONS, "diff", "--no-ext-diff", "--no-textconv", "-M", "--numstat", "-z")
_FILE_START = re.compile(rb"\ndiff --git .*")
_NOTES = {
    "new file": "new",
    "deleted file": "deleted",
    "rename from": "renamed",
    "old mode": "mode changed",
    "Binary": "binary",
}


def base_of(checkout: Checkout, started_at: str | None) -> str:
    """Where the session's work leaves its start; or the remote's default branch, if that is later, as after a pull."""
    own = started_at and checkout.ask("merge-base", "HEAD", started_at)
    upstream = checkout.ask("merge-base", "HEAD", "refs/remotes/origin/HEAD")
    if own and upstream and own != upstream and checkout.ask("merge-base", "--is-ancestor", own, upstream) is not None:
        return upstream
    return own or upstream or checkout.head() or checkout.run("hash-object", "-t", "tree", "--stdin")


@contextlib.contextmanager
def _with_untracked(path: Path) -> Iterator[Checkout]:
    """The checkout with a throwaway index, in which the untracked files are marked as about to be added."""
    checkout = Checkout(path)
    index, objects = (
        path / name for name in checkout.run("rev-parse", "--git-path", "index", "--git-path", "objects").split("\n")
    )
    with tempfile.TemporaryDirectory(prefix="ccsm-") as scratch:
        with contextlib.suppress(FileNotFoundError):
            shutil.copy2(index, scratch)
        quoted = '"' + str(objects).replace("\\", "\\\\").replace('"', '\\"') + '"'
        checkout.environment |= {
            "GIT_INDEX_FILE": str(Path(scratch, "index")),
            "GIT_OBJECT_DIRECTORY": scratch,
            "GIT_ALTERNATE_OBJECT_DIRECTORIES": quoted,
        }
        checkout.ask(*_OPTIONS, "add", "--intent-to-add", "--ignore-errors", "--ignore-removal", ".")
        yield checkout


def _counts(numstat: str) -> Iterator[tuple[str, int, int]]:
    fields = iter(numstat.split("\0")[:-1])
    for field in fields:
        added, removed, name = field.split("\t", 2)
        name = name or [next(fields, ""), next(fields, "")][1]
        yield (name, 0, 0) if added == "-" else (name, int(added), int(removed))


def totals(path: Path, started_at: str | None) -> tuple[int, int]:
    with _with_untracked(path) as checkout:
        counts = list(_counts(checkout.run(*_DIFF, base_of(checkout, started_at), "--")))
    return sum(added for _, added, _ in counts), sum(removed for _, _, removed in counts)


def diff(cwd: str, started_at: str | None) -> dict[str, object]:
    """The fields of `protocol.places.Diff`."""
    files, bases, room = list[dict[str, object]](), [], LONGEST_DIFF
    for path in checkouts_of(cwd):
        prefix = f"{path.name}/" if not Path(cwd).is_relative_to(path) else ""
        patch = ("--patch", "--no-color", "--submodule=short", f"--src-prefix=a/{prefix}", f"--dst-prefix=b/{prefix}")
        with _with_untracked(path) as checkout:
            base = base_of(checkout, started_at)
            # In one run, so that the counts and the patches are of the same files.
            output = checkout.start_of(*_DIFF, *patch, base, "--", most=max(room, _ROOM_FOR_COUNTS))
        numstat, between, patches = output.partition(b"\0\0")
        files += _files(os.fsdecode(numstat + between[:1]), patches[: max(0, room)], prefix)
        room -= len(output)
        bases.append(base[:7])
    return {"base": ", ".join(bases), "files": files, "is_cut": room <= 0}


def _files(numstat: str, output: bytes, prefix: str) -> Iterator[dict[str, object]]:
    patches = _by_file(output)
    for name, added, removed in _counts(numstat):
        patch = next(patches, "")
        header = patch.partition("\n@@")[0]
        note = ", ".join(note for start, note in _NOTES.items() if f"\n{start}" in header)
        path = (prefix + name).encode(errors="replace").decode()
        yield {"path": path, "added": added, "removed": removed, "note": note, "patch": patch}


def _by_file(output: bytes) -> Iterator[str]:
    """A file that became a link has two patches under the same heading."""
    starts, heading = [], None
    for found in _FILE_START.finditer(b"\n" + output):
        starts += [found.start()] * (found[0] != heading)
        heading = found[0]
    return (output[start:end].decode(errors="replace") for start, end in pairwise([*starts, len(output)]))
