"""The sidebar's folders, and the order of sessions in them."""

from msgspec import Struct

from ccsm_tui.protocol.base import Event, Request
from ccsm_tui.protocol.rows import SessionRow

# What the sessions in no folder are listed under.
UNSORTED = "Unsorted"


class Folder(Struct):
    name: str
    collapsed: bool = False

    @property
    def key(self) -> str | None:
        """What its sessions have as their `folder`."""
        return None if self.name == UNSORTED else self.name


def sidebar_order(position: float, index: int) -> tuple[float, int]:
    """Sessions that were never moved come last, by index."""
    return position or float("inf"), index


class ListFolders(Request[list[Folder]], tag="folders"):
    pass


class MoveSession(Request[SessionRow], tag="move"):
    """The folder is made if it is new."""

    session: str
    folder: str
    before: int | None = None  # the index of a session there; by default, the end


class AddFolder(Request[Folder], tag="add_folder"):
    name: str


class RenameFolder(Request[None], tag="rename_folder"):
    folder: str
    name: str


class RemoveFolder(Request[None], tag="remove_folder"):
    """Its sessions become unsorted."""

    folder: str


class MoveFolder(Request[None], tag="move_folder"):
    folder: str
    place: int


class CollapseFolder(Request[None], tag="collapse_folder"):
    folder: str
    collapsed: bool


class FoldersChanged(Event, tag="folders_changed"):
    folders: list[Folder]
