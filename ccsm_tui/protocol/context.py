"""Snapshots, branches, trims, refreshes, checkpoints and the memory."""

from msgspec import Struct

from ccsm_tui.protocol.base import Request
from ccsm_tui.protocol.rows import SessionRow


class Launched(Struct):
    command: str | None
    args: list[str]
    env: dict[str, str]


class Snapshot(Struct):
    name: str
    cli: str
    kind: str
    guid: str
    cwd: str
    home: str
    created: float
    launch: Launched | None = None  # None in one that was imported
    id: str = ""
    size: int = 0
    format: int = 1


class SnapshotRow(Struct):
    name: str
    cli: str
    guid: str
    cwd: str
    created: float
    size: int


class TakeSnapshot(Request[SnapshotRow], tag="snapshot"):
    session: str  # or the whole GUID of a conversation that a session has or had
    name: str


class ListSnapshots(Request[list[SnapshotRow]], tag="list_snapshots"):
    pass


class DeleteSnapshot(Request[None], tag="delete_snapshot"):
    name: str


class ExportSnapshot(Request[None], tag="export_snapshot"):
    name: str
    file: str


class ImportSnapshot(Request[SnapshotRow], tag="import_snapshot"):
    file: str
    name: str | None = None


class ListTurns(Request[list[str]], tag="list_turns"):
    """The start of each prompt."""

    source: str


class Branch(Request[SessionRow], tag="branch"):
    source: str  # a session or a snapshot; `snapshot:NAME` is only the latter
    name: str | None = None
    turn: int | None = None  # the last one to keep
    cwd: str | None = None


class Copied(Struct):
    guid: str | None
    stubs: int
    context_saved: int  # characters that the model is no longer sent
    size_before: int
    size_after: int


class Trim(Request[Copied], tag="trim"):
    session: str
    dry_run: bool = False


class GoBack(Request[SessionRow], tag="go_back"):
    """To the conversation that the session had before this one."""

    session: str


class Summarise(Request[str], tag="summarise"):
    session: str


class Refresh(Request[SessionRow], tag="refresh"):
    session: str
    text: str
    cli: str | None = None
    name: str | None = None


class Node(Struct):
    depth: int
    how: str  # snapshot, branch, fork, trim or refresh; empty for a root
    label: str
    guid: str
    session: int | None = None
    snapshot: str | None = None


class Tree(Request[list[Node]], tag="tree"):
    pass


class ShowCheckpoint(Request[str], tag="checkpoint"):
    """As it would be if it were saved now."""

    session: str


class Note(Struct):
    id: int
    guid: str
    cli: str
    cwd: str
    time: float
    text: str
    projects: list[str]


class ListNotes(Request[list[Note]], tag="list_notes"):
    cwd: str | None = None  # None: of every project
    query: str = ""


class EditNote(Request[None], tag="edit_note"):
    note: int
    text: str  # empty deletes it
