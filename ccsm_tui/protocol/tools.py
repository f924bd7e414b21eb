"""The tools that agents call through MCP. A class's docstring and fields are what the model is shown."""

from typing import Annotated

from msgspec import Meta, Struct

Channel = Annotated[str, Meta(description="Such as #deploy")]
Who = Annotated[str, Meta(description="A session's name, index or conversation id")]
INSTRUCTIONS = (
    "ccsm lets you work with the user's other coding agents. Invite one to a channel, and once it has accepted, "
    "exchange messages there. A message arrives by itself as `[#channel] sender: text`; do not poll for it."
)


class Tool(Struct, forbid_unknown_fields=True):
    pass


class WhoAmI(Tool):
    """Your own session's name, and the channels that you are in."""


class ListSessions(Tool):
    """The user's agent sessions, which you can invite to a channel."""


class GetSessionInfo(Tool):
    """One session's CLI, folder and status."""

    name_or_id: Who


class SetSessionName(Tool):
    """Rename your own session."""

    name: str


class ReadSessionTranscript(Tool):
    """The last turns of a session that shares a channel with you."""

    name_or_id: Who
    tail: Annotated[int, Meta(ge=1, le=500)] = 20


class RegisterSelf(Tool):
    """Check that this conversation id is yours. You are registered without it."""

    session_id: str
    cwd: str | None = None
    pid: int | None = None


class InviteToChannel(Tool):
    """Invite a session to a channel that you are in, or to a new one, which you join at once."""

    channel: Channel
    target_name: Who


class AcceptInvite(Tool):
    """Join a channel that you were invited to."""

    channel: Channel


class DeclineInvite(Tool):
    """Turn an invitation down."""

    channel: Channel


class ListChannels(Tool):
    """Your channels, with their members."""


class ListInvites(Tool):
    """The invitations that you have not answered."""


class SendMessage(Tool):
    """Send to every other member of a channel, or only `to` one. It starts a turn for each, so do not send mere thanks. Answers arrive by themselves."""  # noqa: E501

    channel: Channel
    message: str
    to: Who | None = None


class ReadMessages(Tool):
    """Messages that have not reached you yet. `include_read` adds earlier ones, and your own with their receipts."""

    channel: Channel | None = None
    include_read: bool = False


class LeaveChannel(Tool):
    """Leave a channel."""

    channel: Channel


class SaveCheckpoint(Tool):
    """Save the task, to-do list, changed files, decisions and failed commands. They come back after a compaction."""

    note: Annotated[str, Meta(max_length=4000, description="Anything else that you must not forget")] = ""


class LoadCheckpoint(Tool):
    """The checkpoint that was last saved in this session."""


class SearchMemory(Tool):
    """Search notes on earlier conversations about this project: what was asked, how it ended, and what was left."""

    query: Annotated[str, Meta(max_length=2000)] = ""
    limit: Annotated[int, Meta(ge=1, le=20)] = 5


class ReadMemory(Tool):
    """One of those notes, whole."""

    id: int


def name_of(tool: type[Tool]) -> str:
    return "".join(f"_{letter.lower()}" if letter.isupper() else letter for letter in tool.__name__)[1:]


TOOLS = {name_of(tool): tool for tool in Tool.__subclasses__()}
