"""Looking back through a pane: a viewport, a cursor, a selection and a search over a snapshot."""

import re

from ccsm_tui.terminal.emulator import Emulator
from ccsm_tui.terminal.paint import Picture, paint, reverse, tint_of
from ccsm_tui.terminal.row import Row
from ccsm_tui.terminal.snapshot import Position, Snapshot, Span
from ccsm_tui.terminal.style import Style, apply_sgr

# Paths and URLs count as one word.
_WORD = re.compile(r"[^\s\"'`()\[\]{}<>,;|│]+")


class Review:
    def __init__(self, emulator: Emulator) -> None:
        screen = emulator.screen
        self.snapshot = Snapshot(emulator)
        self.height = screen.lines
        self.top = self.last_top = len(self.snapshot) - screen.lines
        self.cursor: Position = (self.top + screen.cursor.y, screen.column)
        self.anchor: Position | None = None
        self.unit = "cell"  # what the selection grows by: "cell", "word" or "line"
        self.pattern: re.Pattern[str] | None = None
        self._tint = tint_of(screen)

    def refitted(self, emulator: Emulator) -> "Review":
        """The same place, in a pane of another size."""
        fresh = Review(emulator)
        fresh.pattern = self.pattern
        if self.top < self.last_top:
            top, row = (fresh.snapshot.first_row(self.snapshot.line_at(row)) for row in (self.top, self.cursor[0]))
            fresh.scroll(top - fresh.top)
            fresh.move_to(row, self.cursor[1])
        return fresh

    def scroll(self, rows: int) -> None:
        self.top = max(0, min(self.top + rows, self.last_top))
        self.cursor = (max(self.top, min(self.cursor[0], self.top + self.height - 1)), self.cursor[1])

    def move_to(self, row: int, column: int) -> None:
        row = max(0, min(row, len(self.snapshot) - 1))
        self.cursor = (row, max(0, min(column, self.snapshot.columns - 1)))
        self.top = max(row - self.height + 1, min(self.top, row))

    def move(self, rows: int, columns: int) -> None:
        self.move_to(self.cursor[0] + rows, self.cursor[1] + columns)

    def page(self, pages: float) -> None:
        rows, (row, column) = int(pages * self.height), self.cursor
        self.scroll(rows)
        self.move_to(row + rows, column)

    def move_to_line_end(self) -> None:
        self.move_to(self.cursor[0], self.snapshot.row(self.cursor[0]).length() - 1)

    def move_by_word(self, backwards: bool = False) -> None:
        if span := next(self.snapshot.search(_WORD, self.cursor, backwards), None):
            self.move_to(*span[0])

    def move_to_word_end(self) -> None:
        if self._word_at(self.cursor)[1] <= self.cursor:
            self.move_by_word()
        self.move_to(*self._word_at(self.cursor)[1])

    def look_for(self, text: str) -> None:
        """Case matters only once the text has a capital in it."""
        self.pattern = re.compile(re.escape(text), 0 if text != text.lower() else re.I) if text else None

    def find(self, backwards: bool) -> bool:
        """Go to the nearest match, wrapping round at the ends."""
        other_end = (len(self.snapshot) - 1, self.snapshot.columns) if backwards else (0, -1)
        for origin in (self.cursor, other_end):
            if self.pattern and (span := next(self.snapshot.search(self.pattern, origin, backwards), None)):
                if not self.top <= span[0][0] < self.top + self.height:
                    self.scroll(span[0][0] - self.height // 2 - self.top)
                self.move_to(*span[0])
                return True
        return False

    def select(self, unit: str) -> None:
        self.anchor, self.unit = self.cursor, unit

    def _word_at(self, position: Position) -> Span:
        words = self.snapshot.matches(_WORD, self.snapshot.line_at(position[0]))
        return next((span for span in words if span[0] <= position <= span[1]), (position, position))

    def selection(self) -> Span | None:
        if self.anchor is None:
            return None
        start, end = sorted((self.anchor, self.cursor))
        if self.unit == "line":
            return self.snapshot.line_span(start[0])[0], self.snapshot.line_span(end[0])[1]
        return (self._word_at(start)[0], self._word_at(end)[1]) if self.unit == "word" else (start, end)

    def selected_text(self) -> str:
        span = self.selection()
        return self.snapshot.text(span) if span else ""

    def picture(self, show_cursor: bool) -> Picture:
        snapshot, numbers = self.snapshot, range(self.top, self.top + self.height)
        rows = {number: snapshot.row(number).copy() for number in numbers}
        if self.pattern:
            for line in range(snapshot.line_at(numbers[0]), snapshot.line_at(numbers[-1]) + 1):
                for span in snapshot.matches(self.pattern, line):
                    _mark(rows, span, as_match=True)
        if selection := self.selection():
            _mark(rows, selection, as_match=False)
        cursor = (self.cursor[1], self.cursor[0] - self.top) if show_cursor else None
        return Picture(snapshot.columns, [paint(row, self._tint) for row in rows.values()], cursor)


def _mark(rows: dict[int, Row], span: Span, as_match: bool) -> None:
    def restyle(style: Style) -> Style:
        return apply_sgr(style, "22;27;30;43") if as_match else reverse(style)

    (first, start), (last, end) = span
    for number, row in rows.items():
        if first <= number <= last:
            left = start - (not row.cells[start]) if number == first else 0
            right = end + 1 if number == last else len(row.cells)
            row.styles[left:right] = map(restyle, row.styles[left:right])
