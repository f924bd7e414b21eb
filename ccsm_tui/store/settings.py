"""The settings that `config.toml` can hold, and their defaults."""

import re
import socket
from typing import Annotated, Literal

from msgspec import Meta, Struct, convert, field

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


class Repo(Struct, forbid_unknown_fields=True, omit_defaults=True):
    url: str
    name: str = ""  # of its folder in a workspace
    selected: bool = False  # at first, for a new workspace

    def __post_init__(self) -> None:
        self.name = name = self.name or re.split(r"[/\\:]", re.sub(r"([/\\]?\.git)?[/\\]*$", "", self.url))[-1]
        if not name.isprintable() or re.search(r"^-|\.\.|[/\\]|^\.?$|^\.git$|^\.ccsm-", name, re.IGNORECASE):
            raise ValueError(f"{name!r} cannot be a folder's name for a repo")


class Notifications(Struct, forbid_unknown_fields=True):
    """How to be told that a session out of view has finished, failed or needs an answer."""

    toast: bool = True
    bell: bool = False
    desktop: bool = True
    command: list[str] = []


class Host(Struct, forbid_unknown_fields=True):
    ssh: str = ""  # by default, its name
    command: str = ""  # that runs ccsm there, as a shell reads it


class Messaging(Struct, forbid_unknown_fields=True):
    enabled: bool = True  # ccsm's MCP server, with all its tools
    per_minute: Annotated[int, Meta(ge=1)] = 120
    longest_chain: Annotated[int, Meta(ge=1)] = 30
    invitation_minutes: Annotated[float, Meta(gt=0)] = 60


class Context(Struct, forbid_unknown_fields=True):
    checkpoints: bool = True
    guards: bool = False
    memory: bool = True
    share_memory: bool = False  # among the CLIs
    summaries_per_day: Annotated[int, Meta(ge=0)] = 0  # written by a model


class Settings(Struct, forbid_unknown_fields=True):
    default_cli: str = "claude"
    machine_name: str = field(default_factory=lambda: socket.gethostname().partition(".")[0])
    scrollback_lines: Annotated[int, Meta(ge=0, le=1_000_000)] = 10_000
    server_idle_seconds: Annotated[float, Meta(gt=0)] = 600
    sleep_after_minutes: Annotated[float, Meta(ge=0)] = 0  # 0 is never
    theme: str = "terminal"
    work_folder: Annotated[str, Meta(min_length=1)] = "~/ccsm-workspaces"
    repos: list[Repo] = []
    worktree_setup: str = ""
    worktree_copy: list[str] = []
    notifications: Notifications = field(default_factory=Notifications)
    messaging: Messaging = field(default_factory=Messaging)
    context: Context = field(default_factory=Context)
    hosts: dict[str, Host] | list[str] = []
    keys: dict[str, str | list[str]] = {}
    clis: dict[str, Cli] = {}

    def __post_init__(self) -> None:
        self.default_cli = self.default_cli.lower()
        if len({repo.name.casefold() for repo in self.repos}) < len(self.repos):
            raise ValueError("two repos have the same name")
        self.clis = {name: Cli() for name in BUILT_IN_CLIS} | self.clis
        for name, cli in self.clis.items():
            cli.type = cli.type or BUILT_IN_CLIS.get(name, "custom")
            # The shell's command is the $SHELL of whoever starts it.
            cli.command = cli.command or ("" if name == SHELL else name if cli.type == "custom" else cli.type)

    @property
    def remotes(self) -> dict[str, Host]:
        hosts = self.hosts if isinstance(self.hosts, dict) else {name.lower(): Host(name) for name in self.hosts}
        return {name: host for name, host in hosts.items() if name}

    @classmethod
    def with_cli(cls, name: str, entry: dict[str, object]) -> "Settings":
        return convert({"clis": {name: entry}}, cls)

    def cli(self, name: str) -> Cli:
        if name.lower() not in self.clis:
            raise CcsmError(f"no CLI is called {name!r}; use {', '.join(self.clis)}, or add it to config.toml")
        return self.clis[name.lower()]
