"""Workspaces and worktrees, folders to start in, and diffs."""

from msgspec import Struct

from ccsm_tui.protocol.base import Event, Request


class Step(Struct):
    """One repo being cloned, or a worktree being set up."""

    name: str
    doing: str = "waiting"
    share: float | None = None
    is_done: bool = False
    problem: str | None = None


class Preparing(Event, tag="preparing"):
    """Sent to the client that asked for a new workspace or worktree."""

    steps: list[Step]


class CancelPreparing(Request[None], tag="cancel_preparing"):
    """Closing the connection does the same."""


class PlaceState(Struct):
    path: str
    kind: str
    # Why it cannot be deleted.
    obstacle: str | None


class ListPlaces(Request[list[PlaceState]], tag="list_places"):
    pass


class DeletePlace(Request[PlaceState | None], tag="delete_place"):
    """Of the place around this folder. Answers None if ccsm did not make one there."""

    folder: str
    dry_run: bool = False


class Subfolders(Request[list[str]], tag="subfolders"):
    parent: str
    start: str = ""


class Machine(Struct):
    home: str
    installed: dict[str, bool]  # by the name of each CLI
    agents: list[str]  # the CLIs that ccsm has an adapter for
    default_cli: str
    repos: dict[str, bool]  # the saved ones, and whether each is ticked at first


class DescribeMachine(Request[Machine], tag="describe_machine"):
    """What the new-session dialog can offer on the server's machine."""


class FileDiff(Struct):
    path: str
    added: int
    removed: int
    note: str
    patch: str


class Diff(Struct):
    base: str
    files: list[FileDiff]
    is_cut: bool


class ReadDiff(Request[Diff], tag="diff"):
    session: str
