"""Searching, reading and adopting the conversations that are on the server's machine."""

from typing import Annotated

from msgspec import Meta, Struct

from ccsm_tui.protocol.base import Event, Request
from ccsm_tui.protocol.rows import SessionRow

Count = Annotated[int, Meta(ge=0, le=2**62)]
OLD_FORMAT = "old format"
LONGEST_QUERY = 1000


class Conversation(Struct):
    guid: str
    cli: str
    cwd: str
    title: str
    updated: float
    branch: str
    context_tokens: int | None
    mark: str  # "archived", "continued", OLD_FORMAT or none
    home: str
    path: str
    name: str  # as the user named it, if they did
    session: int | None = None  # the index of the session that has it
    excerpt: str = ""
    offset: int | None = None  # of the turn that the excerpt is from

    @property
    def can_resume(self) -> bool:
        return self.mark != OLD_FORMAT


class Results(Struct):
    conversations: list[Conversation]
    matches: int
    total: int
    skipped: int  # files that could not be read
    meant: list[str]  # words of titles that were matched in spite of a typo


class SearchHistory(Request[Results], tag="search_history"):
    query: str = ""
    cli: str | None = None
    cwd: str | None = None  # that folder and those under it
    max_age: float | None = None
    limit: Count | None = None
    fresh: bool = True  # wait until the index is up to date
    with_progress: bool = False  # and be sent HistoryChanged meanwhile


class CountHistory(Request[int], tag="count_history"):
    """Brings the index up to date in the background, and leaves no worker behind."""


class ListSkipped(Request[list[tuple[str, str]]], tag="list_skipped"):
    """Each file that could not be read, and why."""


class FollowHistory(Request[None], tag="follow_history"):
    """While a client follows, the index is kept current and the client is sent HistoryChanged."""

    following: bool


class HistoryChanged(Event, tag="history_changed"):
    done: int = 0  # files, of the `total` that are being read
    total: int = 0
    open: list[str] = []  # the conversations that some process has open
    problem: str | None = None


class FindConversation(Request[Conversation], tag="find_conversation"):
    reference: str  # a session, a GUID, or the start of one


class Adopt(Request[SessionRow], tag="adopt"):
    """Makes a stopped session, unless one has the conversation already."""

    guid: str
    name: str | None = None
    path: str | None = None  # which transcript, if several have that GUID


class Block(Struct):
    """A turn, or a piece of a long one."""

    role: str
    text: str
    offset: int
    time: str
    detail: str = ""  # a tool's arguments


class Page(Struct):
    blocks: list[Block]
    start: int
    end: int | None  # None at the end of the conversation
    size: int


class ReadPage(Request[Page], tag="read_page"):
    cli: str
    home: str
    path: str
    offset: Count | None  # None is the end
    backwards: bool = False


class Stretch(Struct):
    text: str
    end: int | None
    speaker: str


class ExportMarkdown(Request[Stretch], tag="export_markdown"):
    """Repeat it with the reply's `end` and `speaker` until there is no end."""

    cli: str
    home: str
    path: str
    offset: Count = 0
    speaker: str = ""
    with_tools: bool = False
