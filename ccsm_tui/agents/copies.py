"""The interface for writing a conversation out again under a new GUID: whole, up to a turn, or trimmed."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

from ccsm_tui.agents.parts import Part

# Anything shorter is not worth a stub.
BULKY = 500
# What these tools give back is the user's own words, or a plan that the user has agreed to.
ASKING_TOOLS = {"AskUserQuestion", "ExitPlanMode", "request_user_input", "ask_user", "exit_plan_mode"}
# What a call was for is in these, however long they are.
_INTENT = {"command", "cmd", "pattern", "query", "path", "file_path", "url", "prompt", "message", "plan", "description"}
_PATCHED = re.compile(r"^\*\*\* (?:(?:Add|Update|Delete) File|Move to): .+", re.M)


@dataclass
class Copy:
    """Where a copy comes from, and where it goes."""

    source_home: Path  # the CLI's folder, or a snapshot of it
    written_in: str  # the CLI's folder, as the paths in the transcript have it
    source: Path
    old_guid: str
    home: Path
    guid: str
    cwd: str
    is_trimmed: bool = False
    # It came from someone else, so the permissions that it was given there must not come with it.
    is_foreign: bool = False


class Writer(Protocol):
    """Makes one copy."""

    target: Path

    def opening(self, parts: Sequence[Part]) -> bytes: ...

    def record(self, record: bytes) -> bytes:
        """As it stands in the copy; empty to leave it out."""

    def copy_sidecars(self) -> None: ...


class Copier(Protocol):
    # The first record of a turn, where that comes before the prompt itself.
    @property
    def TURN_START(self) -> re.Pattern[bytes] | None: ...

    def new_guid(self) -> str: ...

    def writer(self, copy: Copy) -> Writer: ...

    def trim(self, record: bytes, stubs: "Stubs") -> bytes: ...


class Stubs:
    """Makes the stubs, and counts what they stand for."""

    def __init__(self) -> None:
        self.count = self.saved = 0

    def text(self, text: Any, what: str) -> Any:
        if not isinstance(text, str) or len(text) <= BULKY:
            return text
        start = " ".join(text[:200].split())[:60]
        stub = f"[Trimmed: {what}, {text.count(chr(10)) + 1:,} lines, {len(text):,} characters. It began: {start}]"
        return self._counted(stub, len(text))

    def media(self, what: str, size: int) -> str:
        return self._counted(f"[Trimmed: {what}, {size * 3 // 4096:,} kB]", size)

    def arguments(self, arguments: Any) -> Any:
        """Those of a tool call. The contents of files go; what was being done stays."""
        if isinstance(arguments, str):
            return (
                "\n".join((*_PATCHED.findall(arguments), stub))
                if (stub := self.text(arguments, "input")) is not arguments
                else stub
            )
        if isinstance(arguments, list):
            return [self.arguments(item) for item in arguments]
        if isinstance(arguments, dict):
            return {key: value if key in _INTENT else self.arguments(value) for key, value in arguments.items()}
        return arguments

    def _counted(self, stub: str, size: int) -> str:
        self.count, self.saved = self.count + 1, self.saved + max(0, size - len(stub))
        return stub


def with_id(record: bytes, keys: Sequence[bytes], old: str, new: str) -> bytes:
    """Inside a JSON string the quotes would be escaped, so what anyone said is never touched."""
    for key in keys if old.encode() in record else ():
        for form in (b'"%s":"%s"', b'"%s": "%s"'):
            record = record.replace(form % (key, old.encode()), form % (key, new.encode()))
    return record
