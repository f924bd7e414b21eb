"""Claude's name for the folder that holds a project's transcripts."""

import functools
import os
import re
import struct
from pathlib import Path

_LONGEST_NAME = 200
_DIGITS = "0123456789abcdefghijklmnopqrstuvwxyz"


def project_folder(home: Path, cwd: str) -> Path:
    return home / "projects" / folder_name(os.path.realpath(cwd))


@functools.lru_cache(maxsize=1024)
def folder_name(real_path: str) -> str:
    # Claude works on JavaScript strings, so an emoji counts twice.
    encoded = real_path.encode("utf-16-le", "surrogatepass")
    units = struct.unpack(f"<{len(encoded) // 2}H", encoded)
    name = re.sub(r"[^A-Za-z0-9]", "-", "".join(map(chr, units)))
    if len(name) > _LONGEST_NAME:
        name = f"{name[:_LONGEST_NAME]}-{_hash(units)}"
    return name


def _hash(units: tuple[int, ...]) -> str:
    value = 0
    for unit in units:
        value = (31 * value + unit) & 0xFFFFFFFF
    value, digits = min(value, 2**32 - value), ""
    while value:
        value, digit = divmod(value, 36)
        digits = _DIGITS[digit] + digits
    return digits or "0"
