"""The interface for joining a CLI to ccsm: its hooks and its MCP server, for one launch or in its own settings."""

import shlex
import subprocess
import sys
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, NamedTuple, Protocol

from ccsm_tui.agents.usage import Usage
from ccsm_tui.store.settings import Settings

Moment = Literal["start", "prompt", "before_tool", "after_tool", "before_compaction", "end"]
Json = dict[str, Any]
SERVER_NAME = "ccsm"
# The hook gives up by itself a little sooner.
TIMEOUT_SECONDS = 5
# -P: the user's project must not be able to shadow a module.
_PROGRAM = [sys.executable, "-P", "-m", "ccsm_tui"]
OUTSIDE_MOMENTS: tuple[Moment, ...] = ("start", "prompt", "end")


class Integration(NamedTuple):
    """What one launch is given."""

    mcp: bool = False
    moments: Collection[Moment] = ()

    @classmethod
    def called_for_by(cls, settings: Settings) -> "Integration":
        """An agent waits for each hook, so it gets only those that some feature needs."""
        context, mcp = settings.context, settings.messaging.enabled
        needs: dict[tuple[Moment, ...], bool] = {
            ("start", "prompt"): mcp or context.memory,
            ("start", "prompt", "before_compaction"): context.checkpoints,
            ("start", "prompt", "before_compaction", "before_tool", "after_tool"): context.guards,
        }
        return cls(mcp, {moment for moments, is_needed in needs.items() if is_needed for moment in moments})


class ToolUse(NamedTuple):
    kind: Literal["read", "command", "edit", "other"]
    subject: str = ""  # the path or the command
    part: str = ""  # of a read that does not take the whole file
    arguments: Json = {}
    call_id: str = ""
    has_failed: bool | None = None  # None: only the transcript tells


@dataclass
class HookCall:
    moment: Moment
    guid: str | None
    cwd: str
    is_fresh: bool = False  # a start with an empty conversation
    is_switch: bool = False  # an end that another conversation follows, in the same process
    prompt: str = ""
    subagent: str = ""
    tool: ToolUse | None = None


@dataclass
class HookAnswer:
    context: str = ""
    refusal: str | None = None
    most_lines: int | None = None  # of a read

    def tell(self, text: str) -> None:
        self.context = "\n\n".join(filter(None, (self.context, text)))


class Hooks(Protocol):
    # The most characters of context that one answer can carry whole.
    ROOM: int

    def launch_args(self, integration: Integration, usage: Usage, notes: Path) -> list[str]: ...

    def understand(self, event: str, payload: Json) -> HookCall | None: ...

    def reply(self, event: str, call: HookCall, answer: HookAnswer) -> Json | None: ...

    def additions(self, home: Path, is_default_home: bool, read: Callable[[Path], Json]) -> dict[Path, Json]:
        """What `ccsm setup` merges into each of the CLI's own files."""

    def conversation_among_many(self, command: Sequence[str], meta: Json) -> str | None:
        """If the process serves several terminals, which conversation this call is from."""


def mcp_command(kind: str) -> Json:
    return {"command": _PROGRAM[0], "args": [*_PROGRAM[1:], "mcp", kind]}


def hook_command(kind: str, event: str, is_outside: bool = False) -> str:
    words = [*_PROGRAM, "hook", kind, event, *(["--outside"] if is_outside else [])]
    if sys.platform == "win32":  # forward slashes mean the same to cmd, PowerShell and Git Bash
        return subprocess.list2cmdline([word.replace("\\", "/") for word in words])
    return shlex.join(words)


def text_in(payload: Json, key: str) -> str:
    value = payload.get(key)
    return value if isinstance(value, str) else ""
