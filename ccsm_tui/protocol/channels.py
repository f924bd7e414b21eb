"""The user's side of messaging, and what agents' relays and hooks send."""

import re
from typing import Any

from msgspec import Struct

from ccsm_tui.errors import CcsmError
from ccsm_tui.protocol.base import Event, Request

_NAME = re.compile(r"\w[\w.-]{0,47}")


def channel_name(text: str) -> str:
    if not _NAME.fullmatch(name := text.strip().removeprefix("#").casefold()):
        raise CcsmError(f"{text[:60]!r} is not a channel's name: use up to 48 letters, digits, dots and dashes")
    return f"#{name}"


class Member(Struct):
    name: str
    cli: str
    status: str
    index: int | None  # None outside ccsm
    unread: int


class ChannelRow(Struct):
    name: str
    members: list[Member]
    invited: list[str]
    paused: bool


class PostRow(Struct):
    id: int
    channel: str
    sender: str
    to: str | None
    text: str
    time: float
    # By recipient: paused, queued, delivered, read or failed.
    receipts: dict[str, str]


class ListChannels(Request[list[ChannelRow]], tag="list_channels"):
    pass


class ChannelLog(Request[list[PostRow]], tag="channel_log"):
    channel: str
    limit: int = 200


class PostToChannel(Request[PostRow], tag="post"):
    channel: str
    text: str
    to: str | None = None


class AddMember(Request[None], tag="add_member"):
    channel: str
    session: str


class RemoveMember(Request[None], tag="remove_member"):
    channel: str
    session: str


class ResumeChannel(Request[None], tag="resume_channel"):
    channel: str


class ListAgents(Request[list[Member]], tag="list_agents"):
    pass


class ChannelsChanged(Event, tag="channels"):
    pass


class McpRequest(Request[dict[str, Any]], tag="mcp"):
    """One JSON-RPC request. With the client's `initialize` beside it, any server can answer, also a new one."""

    message: dict[str, Any]
    key: str  # the same when the relay tries again
    opening: dict[str, Any] | None = None
    cli: str = ""


class Hook(Request[dict[str, Any] | None], tag="hook"):
    """Needs no hello. Answers with what the hook prints."""

    cli: str
    event: str
    outside: bool
    payload: dict[str, Any]
