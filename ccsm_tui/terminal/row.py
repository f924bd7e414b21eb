"""One row of the grid: parallel lists of cells and styles, so that a run of text is two slice writes."""

from collections.abc import Iterator
from itertools import groupby

from ccsm_tui.terminal.cells import TAIL
from ccsm_tui.terminal.style import PLAIN, Style, erased, styled

# A row as a window paints it: (column, text with SGR and OSC 8 escapes) from left to right.
Painted = tuple[tuple[int, str], ...]


class Row:
    __slots__ = ("cells", "painted", "styles", "wrap")

    def __init__(self, columns: int, style: Style = PLAIN) -> None:
        self.cells = [" "] * columns
        self.styles = [style] * columns
        # 0 if the line ends here, else the number of cells that were used before it wrapped.
        self.wrap = 0
        self.painted: Painted | None = None

    def copy(self) -> "Row":
        twin = Row(0)
        twin.cells, twin.styles, twin.wrap = self.cells[:], self.styles[:], self.wrap
        return twin

    def split_at(self, column: int, pen: Style) -> None:
        """Blank the wide character that straddles the left edge of this column, if there is one."""
        if column < len(self.cells) and self.cells[column] == TAIL:
            self.cells[column - 1] = self.cells[column] = " "
            self.styles[column - 1] = self.styles[column] = erased(pen)

    def erase(self, start: int, end: int, style: Style) -> None:
        cells = self.cells
        if not cells[start]:
            start -= 1
        if end < len(cells) and not cells[end]:
            end += 1
        cells[start:end] = [" "] * (end - start)
        self.styles[start:end] = [style] * (end - start)
        self.painted = None

    def set_width(self, columns: int) -> None:
        self.split_at(columns, PLAIN)
        missing = columns - len(self.cells)
        self.cells = self.cells[:columns] + [" "] * missing
        self.styles = self.styles[:columns] + [PLAIN] * missing
        self.wrap, self.painted = 0, None

    def length(self) -> int:
        """The number of cells that belong to the line: all if it wraps, else up to the last that shows."""
        cells, styles = self.cells, self.styles
        if self.wrap:
            return self.wrap if cells[-1] == " " else len(cells)
        text = "".join(cells)
        end = len(cells) - (len(text) - len(text.rstrip(" ")))
        if not any(styles[end:]):
            return end
        return next(column for column in range(len(cells), end, -1) if styles[column - 1])

    def runs(self, start: int, end: int) -> Iterator[tuple[int, int, Style]]:
        for style, group in groupby(self.styles[start:end]):
            run_start, start = start, start + len(list(group))
            yield run_start, start, style

    def encode(self, end: int | None = None) -> str:
        """The first cells (by default the whole line) as text with escapes, leaving the pen plain."""
        end = self.length() if end is None else end
        if not any(self.styles):
            return "".join(self.cells[:end])
        runs = [styled("".join(self.cells[start:stop]), style) for start, stop, style in self.runs(0, end)]
        return "".join(runs) + "\x1b[m"

    def text(self) -> str:
        return "".join(self.cells).rstrip(" ")
