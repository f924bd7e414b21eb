"""The settings that `config.toml` can hold, and their defaults."""

import re
import socket
from typing import Annotated, Literal

from msgspec import Meta, Struct, field

from ccsm_tui.errors import CcsmError

AgentKind = Literal["claude", "codex", "copilot", "custom"]
ID_PLACEHOLDER = "<id>"
SHELL = "shell"


class Cli(Struct, forbid_unknown_fields=True):
    command: str = ""
    args: list[str] = []
    env: dict[str, str] = {}
    type: AgentKind | None = None
    new_args: list[str] = []
    resume_args: list[str] = []
    fork_args: list[str] = []
    # The user's own screen rules, as regular expressions.
    screen: dict[Literal["working", "waiting", "error", "idle"], list[str]] = {}

    def __post_init__(self) -> None:
        for pattern in (pattern for patterns in self.screen.values() for pattern in patterns):
            try:
                re.compile(pattern)
            except re.error as error:
                raise ValueError(f"{pattern!r} is not a regular expression: {error}") from error

    @property
    def kind(self) -> AgentKind:
        return self.type or "custom"


BUILT_IN_CLIS: dict[str, AgentKind] = {
    "claude": "claude",
    "codex": "codex",
    "copilot": "copilot",
    SHELL: "custom",
}


class Notifications(Struct, forbid_unknown_fields=True):
    """How to be told that a session out of view has finished, failed or needs an answer."""

    toast: bool = True
    bell: bool = False
    desktop: bool = True
    command: list[str] = []


class Settings(Struct, forbid_unknown_fields=True):
    default_cli: str = "claude"
    machine_name: str = field(default_factory=lambda: socket.gethostname().partition(".")[0])
    scrollback_lines: Annotated[int, Meta(ge=0, le=1_000_000)] = 10_000
    server_idle_seconds: Annotated[float, Meta(gt=0)] = 600
    sleep_after_minutes: Annotated[float, Meta(ge=0)] = 0  # 0 is never
    theme: str = "terminal"
    notifications: Notifications = field(default_factory=Notifications)
    keys: dict[str, str | list[str]] = {}
    clis: dict[str, Cli] = {}

    def __post_init__(self) -> None:
        self.default_cli = self.default_cli.lower()
        self.clis = {name: Cli() for name in BUILT_IN_CLIS} | self.clis
        for name, cli in self.clis.items():
            cli.type = cli.type or BUILT_IN_CLIS.get(name, "custom")
            # The shell's command is the $SHELL of whoever starts it.
            cli.command = cli.command or ("" if name == SHELL else name if cli.type == "custom" else cli.type)

    def cli(self, name: str) -> Cli:
        if name.lower() not in self.clis:
            raise CcsmError(f"no CLI is called {name!r}; use {', '.join(self.clis)}, or add it to config.toml")
        return self.clis[name.lower()]
