"""Requests that create and manage sessions. `session` is an index or a name."""

from ccsm_tui.protocol.base import Request
from ccsm_tui.protocol.rows import SessionRow


class NewSession(Request[SessionRow], tag="new"):
    cwd: str
    cli: str | None = None
    name: str | None = None
    args: list[str] = []
    env: dict[str, str] = {}
    size: tuple[int, int] | None = None
    workspace: bool = False
    repos: list[str] | None = None  # None: those that the settings have selected
    worktree: str | None = None  # its branch


class ForkSession(Request[SessionRow], tag="fork"):
    session: str
    name: str | None = None


class ListSessions(Request[list[SessionRow]], tag="list"):
    include_archived: bool = False


class GetSession(Request[SessionRow], tag="get"):
    session: str


class ResumeSession(Request[SessionRow], tag="resume"):
    session: str


class ResumeAll(Request[list[SessionRow]], tag="resume_all"):
    """Resumes those that were running when the server went down. One that fails has a `problem`."""


class StopSession(Request[SessionRow], tag="stop"):
    session: str


class RenameSession(Request[SessionRow], tag="rename"):
    session: str
    name: str


class ArchiveSession(Request[SessionRow], tag="archive"):
    session: str
    archived: bool


class RemoveSession(Request[None], tag="remove"):
    session: str


class ReadSession(Request[list[str]], tag="read"):
    session: str
    scrollback: bool = False


class SendRaw(Request[None], tag="send_raw"):
    session: str
    data: bytes
