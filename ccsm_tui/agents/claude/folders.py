"""Claude's name for the folder that holds a project's transcripts."""

import os
import re
import struct
from pathlib import Path

_LONGEST_NAME = 200
_DIGITS = "0123456789abcdefghijklmnopqrstuvwxyz"


def project_folder(home: Path, cwd: str) -> Path:
    # Claude works on JavaScript strings, so an emoji counts twice.
    encoded = os.path.realpath(cwd).encode("utf-16-le")
    units = struct.unpack(f"<{len(encoded) // 2}H", encoded)
    name = re.sub(r"[^A-Za-z0-9]", "-", "".join(map(chr, units)))
    if len(name) > _LONGEST_NAME:
        name = f"{name[:_LONGEST_NAME]}-{_hash(units)}"
    return home / "projects" / name


def _hash(units: tuple[int, ...]) -> str:
    value = 0
    for unit in units:
        value = (31 * value + unit) & 0xFFFFFFFF
    value, digits = min(value, 2**32 - value), ""
    while value:
        value, digit = divmod(value, 36)
        digits = _DIGITS[digit] + digits
    return digits or "0"
