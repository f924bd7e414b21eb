"""The server keeps its own files private, but a checkout is the user's: a container may have to read it."""

import contextlib
from pathlib import Path

_users = 0o077


def adopt(mask: int) -> None:
    global _users
    _users = mask


def users() -> int:
    return _users


def make_folder(path: Path, exist_ok: bool = False) -> None:
    """With its parents."""
    if not path.parent.exists():
        make_folder(path.parent, exist_ok=True)
    if not (exist_ok and path.is_dir()):
        path.mkdir(exist_ok=exist_ok)
        with contextlib.suppress(OSError):  # not every file system has modes
            path.chmod(path.stat().st_mode | 0o777 & ~_users)
