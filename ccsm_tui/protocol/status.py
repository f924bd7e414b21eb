"""Status, attention and sleep."""

from msgspec import Struct

from ccsm_tui.protocol.base import Event, Request
from ccsm_tui.protocol.rows import SessionRow, Status


class WaitFor(Request[SessionRow], tag="wait"):
    """With no statuses: until it has stopped working, and has no queued prompt that it could take."""

    session: str
    statuses: list[Status] = []
    timeout: float | None = None


class Verdict(Struct):
    row: SessionRow
    because: str
    evidence: dict[str, str]


class Explain(Request[Verdict], tag="explain"):
    session: str


class LastLines(Request[dict[int, list[str]]], tag="last_lines"):
    """The end of each session's conversation, as its screen shows it."""

    count: int


class WhyAwake(Request[str | None], tag="why_awake"):
    """What would be lost by putting the session to sleep now."""

    session: str


class AtStake(Request[str | None], tag="at_stake"):
    """What would be lost by stopping the session now, apart from a turn."""

    session: str


class SleepSession(Request[SessionRow], tag="sleep"):
    session: str
    force: bool = False


class Attention(Event, tag="attention"):
    """A session that is out of view needs the user. Only one window is told."""

    session: int
    status: Status
    title: str
    text: str
