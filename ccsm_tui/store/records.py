"""What is stored about a session. A field added here needs a default, so that older rows still load."""

from msgspec import Struct

from ccsm_tui.store.settings import AgentKind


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
    archived: bool = False
    # Running, unless the user or the agent itself ended it.
    wanted: bool = False
    last_used: float = 0.0
    size: tuple[int, int] = (120, 40)
    folder: str | None = None
    position: float = 0.0
    asleep: bool = False
