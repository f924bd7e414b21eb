"""File operations that never leave half a result and never overwrite by accident."""

import contextlib
import itertools
import os
import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path

from ccsm_tui.agents.storage import names_in
from ccsm_tui.store.atomic import replacing


def copy(source: Path, target: Path) -> None:
    with source.open("rb") as original, replacing(target) as file:
        shutil.copyfileobj(original, file, 1 << 20)


def free_name(path: Path) -> Path:
    """`name.1.ext`, or the first after it that is not taken."""
    numbered = (path.with_name(f"{path.stem}.{number}{path.suffix}") for number in itertools.count(1))
    return next(name for name in numbered if not os.path.lexists(name))


def files_under(paths: Iterable[Path]) -> Iterator[Path]:
    """The regular files among these and inside them. Links are not followed."""
    for path in paths:
        if path.is_symlink() or path.name.startswith(".ccsm-"):
            continue
        if path.is_dir():
            yield from files_under(path / name for name in names_in(path))
        elif path.is_file():
            yield path


def remove_empty_folders(folder: Path) -> None:
    """The folder and those inside it, as far as they hold nothing."""
    for place, _, _ in os.walk(folder, topdown=False):
        with contextlib.suppress(OSError):
            os.rmdir(place)
