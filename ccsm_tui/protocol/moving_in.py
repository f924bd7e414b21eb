"""Bringing over the data of the tools that ccsm replaces."""

from msgspec import Struct

from ccsm_tui.protocol.base import Request


class Imported(Struct):
    source: str
    title: str
    sessions: int = 0
    already_here: int = 0
    folders: int = 0
    settings: list[str] = []
    # What was left out or changed, and why.
    problems: list[str] = []


class ListPredecessors(Request[list[str]], tag="list_predecessors"):
    """The titles of those whose data is here and has never been imported."""


class MoveIn(Request[list[Imported]], tag="move_in"):
    source: str | None = None
