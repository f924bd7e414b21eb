"""Setting Claude's clean-up period in the user's own settings, on the user's word."""

import codecs
import json
import os
import re
import stat
import time
from pathlib import Path

import filelock

from ccsm_tui.agents.claude.settings import FOREVER, PERIOD, Json, parse
from ccsm_tui.errors import CcsmError
from ccsm_tui.safety import files
from ccsm_tui.safety.errors import explained
from ccsm_tui.store.atomic import replacing

_ENTRY = re.compile(rf'("{PERIOD}"\s*:\s*)[\w.+"-]+')
_FIRST_KEY = re.compile(r'\{(\s*)(?=")')
_LOCK_SECONDS, _ATTEMPTS = 10, 3


def is_enough(period: object) -> bool:
    return isinstance(period, int | float) and period >= FOREVER


def protect(settings: Path, lock: Path) -> tuple[bool, Path | None]:
    """Returns whether the file had to change, and the backup of what it held."""
    file = Path(os.path.realpath(settings))  # a link, as into a dotfiles repository, stays a link
    with explained(f"edit {settings}"), filelock.FileLock(lock, timeout=_LOCK_SECONDS, mode=0o600):
        for _ in range(_ATTEMPTS):
            before = _content(file)
            if is_enough((parsed := parse(before or b"", settings)).get(PERIOD)):
                return False, None
            backup = _back_up(settings, before) if before is not None else None
            if _replace(file, before, _edited(before or b"", parsed)):
                return True, backup
    raise CcsmError(f"another program keeps changing {settings}; try again")


def _content(file: Path) -> bytes | None:
    return file.read_bytes() if file.exists() else None


def _back_up(settings: Path, content: bytes) -> Path:
    backup = files.free_name(settings.with_name(f"{settings.name}.{time.strftime('%Y%m%d')}.bak"))
    with replacing(backup) as file:
        file.write(content)
    return backup


def _replace(file: Path, before: bytes | None, after: bytes) -> bool:
    """False if Claude, which knows nothing of our lock, wrote the file meanwhile."""
    try:
        with replacing(file) as draft:
            draft.write(after)
            if before is not None:
                os.fchmod(draft.fileno(), stat.S_IMODE(file.stat().st_mode))
            if _content(file) != before:
                raise InterruptedError
    except InterruptedError:
        return False
    return True


def _edited(content: bytes, parsed: Json) -> bytes:
    """Changes only the one entry, if that gives the right result; the user's layout is theirs."""
    wanted, text = parsed | {PERIOD: FOREVER}, content.decode("utf-8", "surrogateescape")
    if PERIOD in parsed:
        text = _ENTRY.sub(rf"\g<1>{FOREVER}", text, count=1)
    else:
        text = _FIRST_KEY.sub(rf'{{\1"{PERIOD}": {FOREVER},\1', text, count=1)
    edited = text.encode("utf-8", "surrogateescape")
    if edited.removeprefix(codecs.BOM_UTF8).strip() and json.loads(edited) == wanted:
        return edited
    return json.dumps(wanted, indent=2).encode() + b"\n"
