"""What is stored about a session. A field added here needs a default, so that older rows still load."""

from msgspec import Struct

from ccsm_tui.store.settings import AgentKind


class Earlier(Struct):
    """A conversation that a session has left."""

    guid: str
    cwd: str
    left: float


class Doubt(Struct):
    """Why ccsm cannot tell which conversation is the session's, and which others it might be."""

    reason: str
    candidates: list[str]


class Run(Struct, omit_defaults=True):
    """The latest launch: enough to find out after a crash what became of it."""

    started: float
    assigned: str | None = None
    picked: bool = False  # the user's arguments chose an existing conversation
    pid: int | None = None
    own_pid: int | None = None
    # The conversation that the process last named, where and when; or, if none, what it was inferred from.
    named: str | None = None
    witness: str = ""
    witnessed: float = 0.0
    inferred: str = ""
    ruled_out: list[str] = []  # by the user
    settled: bool = False  # it has ended, and there is no more to learn


class SessionRecord(Struct, omit_defaults=True):
    index: int
    name: str
    cli: str
    kind: AgentKind
    cwd: str
    created: float
    # The program, where the user named one instead of a CLI from the settings.
    command: str | None = None
    # The user's arguments, less those that belong to a first launch only, such as a prompt.
    args: list[str] = []
    # `--env` values, and the config-folder variables that were set at the first launch.
    env: dict[str, str] = {}
    guid: str | None = None
    # Whether the conversation is known to have had a transcript. If not, a missing one is no loss.
    has_transcript: bool = False
    earlier: list[Earlier] = []
    doubt: Doubt | None = None
    # The conversation that it copies, until it has a transcript of its own.
    fork_of: str | None = None
    run: Run | None = None
    # The CLI's config folder, where `env` does not give it: a wrapper may set its own.
    home: str | None = None
    inode: int | None = None  # of `cwd`
    archived: bool = False
    # Running, unless the user or the agent itself ended it.
    wanted: bool = False
    last_used: float = 0.0
    size: tuple[int, int] = (120, 40)
    folder: str | None = None
    position: float = 0.0
    asleep: bool = False
    base: str | None = None  # the commit that its work started from

    @property
    def guids(self) -> list[str]:
        """Its conversation and the earlier ones, newest first."""
        return [*filter(None, [self.guid]), *(old.guid for old in reversed(self.earlier))]
