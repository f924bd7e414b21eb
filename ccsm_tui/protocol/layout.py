"""The arrangement of panes in a window, as plain data."""

from collections.abc import Iterator
from typing import NamedTuple

from msgspec import Struct, structs

_SMALLEST_COLUMNS, _SMALLEST_LINES = 4, 2


class SessionKey(NamedTuple):
    host: str  # "" is this machine
    number: int


class Area(NamedTuple):
    x: int
    y: int
    width: int
    height: int

    def contains(self, x: int, y: int) -> bool:
        return 0 <= x - self.x < self.width and 0 <= y - self.y < self.height


class Leaf(Struct, tag="leaf", eq=False):
    session: SessionKey | None = None


class Split(Struct, tag="split", eq=False):
    side_by_side: bool
    first: "Leaf | Split"
    second: "Leaf | Split"
    ratio: float = 0.5

    def divide(self, area: Area) -> tuple[Area, Area]:
        """Side by side, a column is left between the two. Stacked, the lower pane's title divides them."""
        x, y, width, height = area
        room, least = (width - 1, _SMALLEST_COLUMNS) if self.side_by_side else (height, _SMALLEST_LINES)
        size = max(least, min(round(room * self.ratio), room - least)) if room >= 2 * least else max(0, room) // 2
        rest = max(0, room - size)
        if self.side_by_side:
            return Area(x, y, size, height), Area(x + size + 1, y, rest, height)
        return Area(x, y, width, size), Area(x, y + size, width, rest)

    def move_divider(self, area: Area, position: int) -> None:
        start, room = (area.x, area.width - 1) if self.side_by_side else (area.y, area.height)
        self.ratio = min(0.95, max(0.05, (position - start) / max(1, room)))

    def divider(self, area: Area) -> Area:
        first, second = self.divide(area)
        return Area(second.x - 1, area.y, 1, first.height) if self.side_by_side else second._replace(height=1)


Node = Leaf | Split


def _place(node: Node, area: Area) -> Iterator[tuple[Node, Area]]:
    yield node, area
    if isinstance(node, Split):
        for child, part in zip((node.first, node.second), node.divide(area), strict=True):
            yield from _place(child, part)


class Layout(Struct):
    root: Leaf | Split
    focus: int = 0  # into `leaves`
    zoomed: bool = False

    def place(self, area: Area) -> list[tuple[Node, Area]]:
        """Every node in view with its area, parents first."""
        return list(_place(self.focused if self.zoomed else self.root, area))

    def _nodes(self) -> list[Node]:
        return [node for node, _ in _place(self.root, Area(0, 0, 0, 0))]

    @property
    def leaves(self) -> list[Leaf]:
        return [node for node in self._nodes() if isinstance(node, Leaf)]

    @property
    def focused(self) -> Leaf:
        return self.leaves[self.focus]

    def show(self, session: SessionKey) -> None:
        """Go to the pane that has this session, or put it in the focused one."""
        shown = [leaf.session for leaf in self.leaves]
        if session in shown:
            self.focus = shown.index(session)
        else:
            self.focused.session = session

    def split(self, side_by_side: bool, session: SessionKey | None) -> None:
        self._replace(self.focused, Split(side_by_side, structs.replace(self.focused), Leaf(session)))
        self.focus += 1
        self.zoomed = False

    def close(self, leaf: Leaf) -> None:
        focused, parent = self.focused, self.parent_of(leaf)
        if parent is None:
            leaf.session = None
            return
        self._replace(parent, parent.second if parent.first is leaf else parent.first)
        self.focus = max(0, self.focus - 1) if focused is leaf else self.leaves.index(focused)
        self.zoomed = False

    def parent_of(self, child: Node) -> Split | None:
        splits = (node for node in self._nodes() if isinstance(node, Split))
        return next((split for split in splits if child in (split.first, split.second)), None)

    def _replace(self, old: Node, new: Node) -> None:
        if (parent := self.parent_of(old)) is None:
            self.root = new
        elif parent.first is old:
            parent.first = new
        else:
            parent.second = new
