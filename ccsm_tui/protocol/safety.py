"""Requests about which conversation a session has, and about keeping conversations safe."""

from msgspec import Struct

from ccsm_tui.protocol.base import Request
from ccsm_tui.protocol.rows import SessionRow


class Option(Struct):
    """A conversation that is, was or might be the session's."""

    guid: str
    role: str  # current, candidate, earlier, or nearby (one of the project's that no session has)
    updated: float | None  # None if it has no transcript
    first_prompt: str


class Evidence(Struct):
    guid: str | None
    doubt: str | None
    # What each independent source says, as (source, finding).
    layers: list[tuple[str, str]]
    options: list[Option]


class Identify(Request[Evidence], tag="identify"):
    session: str


class ChooseConversation(Request[SessionRow], tag="choose_conversation"):
    """A running session is restarted, unless it has that conversation on screen. With no GUID, a new one."""

    session: str
    guid: str | None


class Protection(Struct):
    settings: str
    days: float | None  # None if the user has set no period
    is_protected: bool
    changed: bool = False
    backup: str | None = None


class Protect(Request[Protection], tag="protect"):
    """For the Claude folder of the client's environment."""

    only_check: bool = False


class RecoveryPrompt(Struct):
    path: str
    text: str


class PrepareRecovery(Request[RecoveryPrompt], tag="prepare_recovery"):
    """Writes the prompt, unless there is one from before, which the user may have edited."""

    session: str
    rebuild: bool = False


class SaveRecovery(Request[RecoveryPrompt], tag="save_recovery"):
    session: str
    text: str


class Recover(Request[SessionRow], tag="recover"):
    """Starts a new conversation in the session, with the saved prompt."""

    session: str


class SuggestFolder(Request[str | None], tag="suggest_folder"):
    session: str


class Relocate(Request[list[SessionRow]], tag="relocate"):
    """Returns every session that followed."""

    session: str
    folder: str


class Stray(Struct):
    cli: str
    home: str
    guid: str
    path: str
    reason: str
    size: int
    updated: float


class Quarantined(Struct):
    id: int
    stray: Stray
    since: float


class Strays(Struct):
    strays: list[Stray]
    quarantined: list[Quarantined]


class ListStrays(Request[Strays], tag="list_strays"):
    pass


class AddToQuarantine(Request[Quarantined], tag="quarantine"):
    transcript: str  # a path, or a GUID


class AcceptStray(Request[None], tag="accept_stray"):
    """It is where it should be: stop flagging it."""

    transcript: str


class RestoreFromQuarantine(Request[Quarantined], tag="unquarantine"):
    entry: str  # its number, GUID or path


class Purge(Struct):
    deleted: list[str]
    # Files that stay, each with the GUID of the conversation that needs it.
    kept: dict[str, str]
    earlier: list[str] = []  # the GUIDs of the conversations that the session had left, which stay too


class PurgeSession(Request[Purge], tag="purge"):
    """Removes the session, its transcript and ccsm's copies."""

    session: str
    dry_run: bool = False
