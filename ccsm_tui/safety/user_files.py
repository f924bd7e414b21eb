"""Editing a file that is the user's, and that its own program may write at any moment."""

import os
import stat
import time
from pathlib import Path

from ccsm_tui.safety import files
from ccsm_tui.store.atomic import replacing


def content(file: Path) -> bytes | None:
    return file.read_bytes() if file.exists() else None


def back_up(file: Path, held: bytes) -> Path:
    backup = files.free_name(file.with_name(f"{file.name}.{time.strftime('%Y%m%d')}.bak"))
    with replacing(backup) as draft:
        draft.write(held)
    return backup


def replace(file: Path, before: bytes | None, after: bytes | None) -> bool:
    """False if it no longer holds `before`. A link, as into a repository of dotfiles, stays a link."""
    file = Path(os.path.realpath(file))
    if after is None:
        if is_unchanged := content(file) == before:
            file.unlink(missing_ok=True)
        return is_unchanged
    try:
        with replacing(file) as draft:
            draft.write(after)
            if before is not None:
                os.chmod(draft.name, stat.S_IMODE(file.stat().st_mode))
            if content(file) != before:
                raise InterruptedError
    except InterruptedError:
        return False
    return True
