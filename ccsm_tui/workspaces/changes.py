"""What a checkout has gained and lost since a session's base, untracked files included."""

import contextlib
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from ccsm_tui.workspaces.git import Checkout
from ccsm_tui.workspaces.layout import checkouts_of

LONGEST_DIFF = 30 << 20
# A larger file counts as binary, which keeps a stray data set from being read.
_DIFF = ("-c", "core.bigFileThreshold=8m", "-c", "core.quotePath=false", "diff", "--no-ext-diff", "--no-textconv", "-M")
_FILE_START = re.compile(r"^diff --git .*\n", re.M)
_NOTES = {"new file": "new", "deleted file": "deleted", "rename from": "renamed", "old mode": "mode changed"}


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
        checkout.ask(
            "-c", "core.splitIndex=false", "add", "--intent-to-add", "--ignore-errors", "--ignore-removal", "."
        )
        yield checkout


def _counts(checkout: Checkout, base: str) -> list[tuple[str, int, int]]:
    fields, counts = iter(checkout.paths(*_DIFF, "--numstat", base)), []
    for field in fields:
        added, removed, name = field.split("\t", 2)
        name = name or [next(fields), next(fields)][1]
        counts.append((name, *((0, 0) if added == "-" else (int(added), int(removed)))))
    return counts


def totals(path: Path, started_at: str | None) -> tuple[int, int]:
    with _with_untracked(path) as checkout:
        counts = _counts(checkout, base_of(checkout, started_at))
    return sum(added for _, added, _ in counts), sum(removed for _, _, removed in counts)


def diff(cwd: str, started_at: str | None) -> dict[str, object]:
    """The fields of `protocol.places.Diff`."""
    files, bases, room = [], [], LONGEST_DIFF
    for path in checkouts_of(cwd):
        prefix = f"{path.name}/" if not Path(cwd).is_relative_to(path) else ""
        with _with_untracked(path) as checkout:
            base = base_of(checkout, started_at)
            counts, text = _counts(checkout, base), _patch(checkout, base, prefix, room)
        room -= len(text)
        bases.append(base[:7])
        patches = _by_file(text)
        for name, added, removed in counts:
            patch = next(patches, "")
            header = patch.partition("\n@@")[0]
            notes = [note for start, note in _NOTES.items() if f"\n{start}" in header] + ["binary"] * (
                "\nBinary" in header
            )
            name = (prefix + name).encode(errors="replace").decode()
            files.append({"path": name, "added": added, "removed": removed, "note": ", ".join(notes), "patch": patch})
    return {"base": ", ".join(bases), "files": files, "is_cut": room <= 0}


def _patch(checkout: Checkout, base: str, prefix: str, room: int) -> str:
    prefixes = (f"--src-prefix=a/{prefix}", f"--dst-prefix=b/{prefix}")
    command = checkout.command(*_DIFF, "--no-color", "--submodule=short", *prefixes, base, "--")
    quiet = {"stdin": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=checkout.environment, **quiet) as git:  # type: ignore[call-overload]
        data: bytes = git.stdout.read(max(0, room))
    return data.decode(errors="replace")


def _by_file(text: str) -> Iterator[str]:
    """A file that became a link has two patches under the same heading."""
    starts, heading = [], None
    for found in _FILE_START.finditer(text):
        starts += [found.start()] * (found[0] != heading)
        heading = found[0]
    return (text[start:end] for start, end in zip(starts, [*starts[1:], len(text)], strict=False))
