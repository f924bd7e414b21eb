"""The interface for starting a CLI: in a new conversation, an old one, or a fork of one."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, Protocol

from ccsm_tui.agents.hooks import Integration
from ccsm_tui.agents.usage import Usage
from ccsm_tui.errors import CcsmError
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
    notes: Path  # an empty folder, private to the user, for files that this launch needs
    name: str = ""
    integration: Integration = Integration()  # noqa: RUF009

    def require(self, flag: str, purpose: str) -> None:
        if not self.usage.supports(flag):
            raise CcsmError(f"this version of {self.cli.kind} has no {flag}, so it cannot {purpose}; upgrade it")


@dataclass
class Plan:
    args: list[str]
    guid: str | None = None  # None until the running CLI tells
    env: dict[str, str] = field(default_factory=dict)
    # The existing conversation that the CLI will carry on, or copy.
    opens: str | None = None
    forks: str | None = None
    # The user's arguments choose an existing conversation: the project's latest, or some other.
    picks: Literal["latest", "other"] | None = None
    cwd: str | None = None  # where the user's arguments send it
    notice: str | None = None  # what this version of the CLI cannot do


class Launcher(Protocol):
    # Variables that the CLI sets for its own children; an agent that inherits them misbehaves.
    MARKERS: tuple[str, ...]
    # Ordinary settings that it forces on them, which are dropped where they come with a marker.
    IMPOSED: dict[str, str]
    # Flags whose values are paths.
    PATH_FLAGS: tuple[str, ...]
    # Arguments for answering standard input with no tools and no transcript; none if it cannot.
    UNRECORDED_RUN: tuple[str, ...]
    CAN_FORK: bool

    def plan(self, launch: Launch) -> Plan: ...

    def lasting_args(self, args: list[str], usage: Usage) -> list[str]:
        """The arguments to give again at every resume: the flags, but no prompt and no choice of conversation."""
