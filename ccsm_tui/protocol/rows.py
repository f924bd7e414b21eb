"""A session as clients see it."""

from typing import Literal

from msgspec import Struct

Status = Literal["starting", "working", "waiting", "done", "idle", "error", "asleep", "stopped"]
NEEDS_YOU: tuple[Status, ...] = ("waiting", "done", "error")


class Meters(Struct, frozen=True, omit_defaults=True):
    """Each is None unless the CLI or git has recorded it."""

    branch: str | None = None
    model: str | None = None
    context_tokens: int | None = None
    context_window: int | None = None
    cost_usd: float | None = None


class SessionRow(Struct):
    index: int
    name: str
    cli: str
    cwd: str
    guid: str | None
    status: Status
    pid: int | None
    folder: str | None
    archived: bool
    last_used: float
    # Something about the session that the user should know, such as why it would not resume.
    problem: str | None
    # The id of the app's action that deals with the problem, if one does.
    remedy: str | None
    # It was running when the server went down.
    interrupted: bool
    position: float
    status_since: float
    asking: str | None  # what a waiting agent wants to know, or what went wrong
    meters: Meters
    # It went to sleep with the end of its last turn still unseen.
    unseen: bool = False
    # Prompts that are not yet delivered, and why the first cannot be written now.
    queued: int = 0
    held: str | None = None
    changes: tuple[int, int] = (0, 0)  # lines added and removed; counted only while a window is attached

    @property
    def needs_you(self) -> bool:
        return self.status in NEEDS_YOU or self.unseen

    @property
    def is_running(self) -> bool:
        return self.status not in ("stopped", "asleep")
