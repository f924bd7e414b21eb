"""A conversation as every CLI's reader gives it: a stream of turns, and the facts gathered on the way."""

import json
import re
from collections.abc import Sequence
from typing import Any, Literal, Protocol

import msgspec
from msgspec import Raw, Struct

from ccsm_tui.agents.parts import Part
from ccsm_tui.agents.scan import Source

# A command is typed by the user but run by the CLI. A note is the CLI's own remark, such as a compaction.
Role = Literal["user", "agent", "command", "tool", "result", "note"]
Mark = Literal["", "archived", "continued", "old format"]
Action = Literal["", "read", "edit", "command"]
NULL = Raw(b"null")
_ACTIONS: dict[str, Action] = {
    **dict.fromkeys(("Read", "view"), "read"),
    **dict.fromkeys(("Edit", "Write", "MultiEdit", "NotebookEdit", "edit", "create", "apply_patch"), "edit"),
    **dict.fromkeys(("Bash", "PowerShell", "bash", "powershell", "shell", "shell_command", "exec_command"), "command"),
}
_PATH_KEYS = {"file_path", "notebook_path", "path"}
_GIST_KEYS = {"command", "cmd", "input", "pattern", "query", "url", "description", "prompt", "message", "question"}
_PATCHED_FILE = re.compile(r"\n\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)")


class Turn(Struct, gc=False):
    role: Role
    text: str  # of a tool call, its gist
    time: str = ""  # ISO 8601
    tool: str = ""
    call_id: str = ""  # pairs a tool call with its result
    arguments: Any = None
    files: Sequence[str] = ()
    action: Action = ""
    has_failed: bool = False  # of a result
    offset: int = 0  # of its record; reading can start again from there


class Facts(Struct, omit_defaults=True):
    """What the records read so far say about the conversation as a whole."""

    cwd: str = ""
    folders: list[str] = []  # each that it has run in, where the CLI may leave its own
    branch: str = ""
    names: list[str] = []  # given by the user or by ccsm; the last is current
    summary: str = ""  # the title that the CLI made up
    context_tokens: int | None = None
    is_subagent: bool = False
    mark: Mark = ""

    def add_name(self, name: str | None) -> None:
        if name and self.names[-1:] != [name]:
            self.names = [*(other for other in self.names[-9:] if other != name), name]


class Reader(Protocol):
    # The start of a record that holds a tool's result or nothing of use. Most bytes are in these, and matching is
    # several times quicker than decoding. A record that is laid out otherwise is merely decoded.
    DULL: re.Pattern[bytes]

    def parts(self, source: Source) -> list[Part]:
        """The stretches of files that make up the conversation, in order."""

    def turns_in(self, record: bytes, facts: Facts, with_results: bool) -> Sequence[Turn]:
        """Needs no earlier record. Raises ValueError if this one is malformed."""

    def complete(self, source: Source, facts: Facts) -> None:
        """Add what is known from outside the records."""


def tool_call(name: str, arguments: Any, call_id: str, time: str) -> Turn:
    files, gist, action = [], "", _ACTIONS.get(name, "")
    if isinstance(arguments, dict):
        for key, value in arguments.items():
            if key in _PATH_KEYS:
                files.append(str(value))
            elif key in _GIST_KEYS and (not gist or key == "command"):
                gist = " ".join(map(str, value)) if isinstance(value, list) else str(value)
    elif isinstance(arguments, str):
        gist = arguments
    if "*** Begin Patch" in gist:
        files, gist, action = _PATCHED_FILE.findall(gist), "", "edit"
    return Turn("tool", gist or " ".join(files), time, name, call_id, arguments, files, action)


def text_of(content: Raw) -> str:
    """Content is a string, a list of blocks, or an object that holds either."""
    value = msgspec.json.decode(content)
    if isinstance(value, dict):
        value = value.get("content")
    if isinstance(value, list):
        return "\n".join(str(block["text"]) for block in value if isinstance(block, dict) and block.get("text"))
    return value if isinstance(value, str) else ""


def mended(record: bytes) -> bytes:
    """Without what strict JSON refuses: the NULs that a crash leaves, a BOM, and half of an emoji."""
    value = json.loads(record.replace(b"\0", b"").decode("utf-8-sig", errors="replace"), strict=False)
    return json.dumps(value, ensure_ascii=False).encode(errors="replace")
