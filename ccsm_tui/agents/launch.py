"""The interface for starting a CLI: in a new conversation, an old one, or a fork of one."""

from dataclasses import dataclass, field
from typing import Literal, Protocol

from ccsm_tui.agents.usage import Usage
from ccsm_tui.store.settings import Cli

# "first" obeys the user's own arguments. "reopen" is for a conversation that was never prompted.
Mode = Literal["first", "resume", "reopen", "fork"]


@dataclass
class Launch:
    mode: Mode
    args: list[str]
    guid: str | None  # to resume, reopen or fork
    display_name: str
    cli: Cli
    usage: Usage
    home: str
    cwd: str


@dataclass
class Plan:
    args: list[str]
    guid: str | None = None  # None until the running CLI tells
    env: dict[str, str] = field(default_factory=dict)


class Launcher(Protocol):
    # Variables that the CLI sets for its own children; an agent that inherits them misbehaves.
    MARKERS: tuple[str, ...]

    def plan(self, launch: Launch) -> Plan: ...

    def lasting_args(self, args: list[str], usage: Usage) -> list[str]:
        """The arguments to give again at every resume: the flags, but no prompt and no choice of conversation."""
