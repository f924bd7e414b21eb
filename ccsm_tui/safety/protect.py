"""Setting Claude's clean-up period in the user's own settings, on the user's word."""

import contextlib
import json
import re
from pathlib import Path

import filelock

from ccsm_tui.agents.claude.settings import FOREVER, PERIOD, Json, parse
from ccsm_tui.errors import CcsmError
from ccsm_tui.safety import user_files
from ccsm_tui.safety.errors import explained

_ENTRY = re.compile(rf'("{PERIOD}"\s*:\s*)[\w.+"-]+')
_FIRST_KEY = re.compile(r'\{(\s*)(?=")')
_LOCK_SECONDS, _ATTEMPTS = 10, 3


def is_enough(period: object) -> bool:
    return isinstance(period, int | float) and period >= FOREVER


def protect(settings: Path, lock: Path) -> tuple[bool, Path | None]:
    """Returns whether the file had to change, and the backup of what it held."""
    with explained(f"edit {settings}"), filelock.FileLock(lock, timeout=_LOCK_SECONDS, mode=0o600):
        for _ in range(_ATTEMPTS):
            before = user_files.content(settings)
            if is_enough((parsed := parse(before or b"", settings)).get(PERIOD)):
                return False, None
            backup = user_files.back_up(settings, before) if before is not None else None
            if user_files.replace(settings, before, _edited(before or b"", parsed)):
                return True, backup
    raise CcsmError(f"another program keeps changing {settings}; try again")


def _edited(content: bytes, parsed: Json) -> bytes:
    """Changes only the one entry, if that gives the right result; the user's layout is theirs."""
    wanted, text = parsed | {PERIOD: FOREVER}, content.decode("utf-8", "surrogateescape")
    if PERIOD in parsed:
        text = _ENTRY.sub(rf"\g<1>{FOREVER}", text, count=1)
    else:
        text = _FIRST_KEY.sub(rf'{{\1"{PERIOD}": {FOREVER},\1', text, count=1)
    edited = text.encode("utf-8", "surrogateescape")
    with contextlib.suppress(ValueError):
        if json.loads(edited) == wanted:
            return edited
    return json.dumps(wanted, indent=2).encode() + b"\n"
