"""Scrollback and screen, frozen, as one run of numbered rows. Lines become cells only when they are looked at."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate

from ccsm_tui.terminal.cells import simple_cells
from ccsm_tui.terminal.emulator import Emulator, plain_text
from ccsm_tui.terminal.reflow import lay_out, type_out
from ccsm_tui.terminal.row import Row

Position = tuple[int, int]  # row, column
Span = tuple[Position, Position]  # both ends included
_MOST_LAID_OUT = 500


class Snapshot:
    def __init__(self, emulator: Emulator) -> None:
        screen = emulator.screen
        self.columns = screen.columns
        *self._history, continued = [""] if screen.on_alternate else emulator.history()
        self._texts = list(map(plain_text, self._history))
        self._laid_out: dict[int, list[Row]] = {}
        heights = [self._height(text) for text in self._texts]
        self._on_screen: list[list[Row]] = [[]]
        if continued:
            self._on_screen[0], used = type_out(continued, self.columns)
            self._on_screen[0][-1].wrap = used
        for row in screen.rows:
            if self._on_screen[-1] and not self._on_screen[-1][-1].wrap:
                self._on_screen.append([])
            self._on_screen[-1].append(row.copy())
        self._texts += ["".join("".join(row.cells[: row.length()]) for row in rows) for rows in self._on_screen]
        self._first_rows = [0, *accumulate((*heights, *map(len, self._on_screen)))]

    def __len__(self) -> int:
        return self._first_rows[-1]

    def _height(self, text: str) -> int:
        if text.isascii():
            return (len(text) - 1) // self.columns + 1 or 1
        if 2 * len(text) <= self.columns or 0 < len(simple_cells(text) or ()) <= self.columns:
            return 1
        return len(lay_out(text, self.columns))

    def line_at(self, row: int) -> int:
        return bisect_right(self._first_rows, row) - 1

    def first_row(self, line: int) -> int:
        return self._first_rows[min(line, len(self._texts) - 1)]

    def _rows_of(self, line: int) -> list[Row]:
        if line >= len(self._history):
            return self._on_screen[line - len(self._history)]
        if line not in self._laid_out:
            if len(self._laid_out) > _MOST_LAID_OUT:
                self._laid_out.clear()
            self._laid_out[line] = lay_out(self._history[line], self.columns)
        return self._laid_out[line]

    def row(self, number: int) -> Row:
        line = self.line_at(number)
        return self._rows_of(line)[number - self._first_rows[line]]

    def line_span(self, row: int) -> Span:
        line = self.line_at(row)
        return (self._first_rows[line], 0), (self._first_rows[line + 1] - 1, self.columns - 1)

    def _positions(self, line: int) -> list[Position]:
        """Where each character of the line's text is."""
        return [
            (number, column)
            for number, row in enumerate(self._rows_of(line), self._first_rows[line])
            for column, cell in enumerate(row.cells[: row.length() if row.wrap else None])
            for _ in cell
        ]

    def matches(self, pattern: re.Pattern[str], line: int) -> list[Span]:
        found = [match.span() for match in pattern.finditer(self._texts[line])]
        positions = self._positions(line) if found else []
        return [(positions[start], positions[end - 1]) for start, end in found if end <= len(positions)]

    def search(self, pattern: re.Pattern[str], origin: Position, backwards: bool) -> Iterator[Span]:
        """The matches that begin after (or before) the origin, nearest first."""
        first = self.line_at(origin[0])
        for line in range(first, -1, -1) if backwards else range(first, len(self._texts)):
            spans = self.matches(pattern, line)
            yield from (
                (span for span in reversed(spans) if span[0] < origin)
                if backwards
                else (span for span in spans if span[0] > origin)
            )

    def text(self, span: Span) -> str:
        """What the span covers, with wrapped lines joined and trailing blanks dropped."""
        start, end = span
        first, last = self.line_at(start[0]), self.line_at(end[0])
        texts = self._texts[first : last + 1]
        texts[-1] = texts[-1][: bisect_right(self._positions(last), end)]
        row, column = start
        on_wide_tail = not self.row(row).cells[column]
        texts[0] = texts[0][bisect_right(self._positions(first), (row, column - 1 - on_wide_tail)) :]
        return "\n".join(text.rstrip(" ") for text in texts)
