"""The session's name in Claude's status line. Claude has only one, so ours runs the user's after it."""

import contextlib
import shlex
from pathlib import Path
from typing import Any

_LABEL, _SCRIPT = "label", "status-line"


def write_label(notes: Path, name: str) -> None:
    with contextlib.suppress(OSError):
        if (notes / _SCRIPT).exists():
            (notes / _LABEL).write_text(name, encoding="utf-8")


def beside(theirs: object, notes: Path, name: str) -> dict[str, Any]:
    """Their command goes in a file, since it may hold a key."""
    own = theirs if isinstance(theirs, dict) and isinstance(theirs.get("command"), str) else {}
    rest = f"printf ' · '\n{own['command']}" if own else ""
    (notes / _SCRIPT).write_text(f"cat {shlex.quote((notes / _LABEL).as_posix())}\n{rest}\n", encoding="utf-8")
    write_label(notes, name)
    return own | {"type": "command", "command": f". {shlex.quote((notes / _SCRIPT).as_posix())}"}
