"""The cells of a screen, and every operation that moves the cursor over them or changes them.

pyte's `Screen` supplies the cursor, margins, modes, tab stops and character sets. Its dictionary of cells
is replaced by a list of `Row`s. As in pyte, a cursor column equal to the width means that a wrap is pending.
"""

from collections.abc import Callable

import pyte
from pyte import charsets, modes
from pyte.screens import Margins

from ccsm_tui.terminal.cells import TAIL, cached_simple_cells, joins, simple_cells, width
from ccsm_tui.terminal.row import Row
from ccsm_tui.terminal.style import PLAIN, PROTECTED, Style, apply_sgr, erased, with_link

_LONGEST_CACHED_RUN = 256
_LINE_DRAWING = str.maketrans("`abcdefghijklmnopqrstuvwxyz{|}~", "◆▒␉␌␍␊°±␤␋┘┐┌└┼⎺⎻─⎼⎽├┤┴┬│≤≥π≠£·")


class Grid(pyte.Screen):
    def __init__(self, columns: int, lines: int, keep: Callable[[Row], None] | None) -> None:
        # Called with each row that scrolls off the top; None where there is no history.
        self.keep = keep
        super().__init__(columns, lines)

    def reset(self) -> None:
        super().reset()
        self.g1_charset = charsets.LAT1_MAP
        self.rows = [Row(self.columns) for _ in range(self.lines)]
        self.pen: Style = PLAIN
        self.last_drawn = ""
        # False while a mode or character set needs each character looked at.
        self.draws_runs = True

    @property
    def region(self) -> Margins:
        return self.margins or Margins(0, self.lines - 1)

    @property
    def column(self) -> int:
        return min(self.cursor.x, self.columns - 1)

    def review_draw_path(self) -> None:
        self.draws_runs = not self._draws_lines() and modes.IRM not in self.mode and modes.DECAWM in self.mode

    def _draws_lines(self) -> bool:
        return (self.g1_charset if self.charset else self.g0_charset) is charsets.VT100_MAP

    # Text

    def draw(self, data: str) -> None:
        """Write a run of text. Gives the same result as `draw_each`, in slices where it can."""
        run: str | list[str] | None = data
        cursor = self.cursor
        if not data.isascii():
            run = cached_simple_cells(data) if len(data) <= _LONGEST_CACHED_RUN else simple_cells(data)
            if cursor.x and len(self.rows[cursor.y].cells[self._previous_cell()]) > 1:
                run = None
        if run is None or not self.draws_runs:
            self.draw_each(data)
            return
        self.last_drawn = data
        start = cursor.x
        count = len(run)
        end = start + count
        if end >= self.columns:
            self._draw_to_edge(run)
            return
        row = self.rows[cursor.y]
        cells = row.cells
        if not (cells[start] and cells[end]):
            row.split_at(start, self.pen)
            row.split_at(end, self.pen)
        cells[start:end] = run
        row.styles[start:end] = [self.pen] * count
        row.painted = None
        cursor.x = end

    def _draw_to_edge(self, run: str | list[str]) -> None:
        done = 0
        while done < len(run):
            count = min(len(run) - done, self.columns - self.cursor.x)
            if done + count < len(run) and run[done + count] == TAIL:
                count -= 1
            if count:
                self._put(run[done : done + count])
                done += count
            else:
                self._wrap()

    def draw_each(self, data: str) -> None:
        for character in data.translate(_LINE_DRAWING) if self._draws_lines() else data:
            if not self._attach(character) and (cells := width(character)):
                self._place(character, cells)
                self.last_drawn = character

    def _previous_cell(self) -> int:
        column = self.cursor.x - 1
        return column if self.rows[self.cursor.y].cells[column] else column - 1

    def _attach(self, character: str) -> bool:
        if not self.cursor.x or character.isascii():
            return False
        row, column = self.rows[self.cursor.y], self._previous_cell()
        if not joins(row.cells[column], character):
            return False
        cluster = row.cells[column] + character
        is_wide = row.cells[column + 1 : column + 2] == [TAIL]
        if is_wide or width(cluster) < 2:
            row.cells[column] = cluster
            row.painted = None
        elif column + 1 < self.columns or modes.DECAWM in self.mode:
            self.cursor.x = column
            if column + 1 == self.columns:
                self._wrap()
            self._put([cluster, TAIL])
        return True

    def _place(self, cluster: str, cells: int) -> None:
        if self.cursor.x + cells > self.columns:
            if modes.DECAWM in self.mode:
                self._wrap()
            elif cells == 2:
                return
            else:
                self.cursor.x = self.columns - 1
        if modes.IRM in self.mode:
            self.insert_characters(cells)
        self._put([cluster, TAIL][:cells])

    def _put(self, run: str | list[str]) -> None:
        row, start = self.rows[self.cursor.y], self.cursor.x
        self.cursor.x = end = start + len(run)
        row.split_at(start, self.pen)
        row.split_at(end, self.pen)
        row.cells[start:end] = run
        row.styles[start:end] = [self.pen] * len(run)
        row.painted = None

    def _wrap(self) -> None:
        row, used = self.rows[self.cursor.y], self.cursor.x
        if used < self.columns:
            row.erase(used, self.columns, self.pen)
        row.wrap = used
        self.new_line()

    def repeat_last(self, count: int = 1) -> None:
        if self.last_drawn:
            self.draw(self.last_drawn[-1] * min(count or 1, self.columns * self.lines))

    def define_charset(self, code: str, mode: str) -> None:
        super().define_charset("0" if code == "0" else "B", mode)
        self.review_draw_path()

    def shift_in(self) -> None:
        super().shift_in()
        self.review_draw_path()

    def shift_out(self) -> None:
        super().shift_out()
        self.review_draw_path()

    # The cursor

    def cursor_position(self, line: int | None = None, column: int | None = None) -> None:
        y, bottom = (line or 1) - 1, self.lines - 1
        if self.margins and modes.DECOM in self.mode:
            y, bottom = y + self.margins.top, self.margins.bottom
        cursor = self.cursor
        cursor.y = y if y < bottom else bottom
        x = column or 1
        cursor.x = x - 1 if x < self.columns else self.columns - 1

    def cursor_to_column(self, column: int | None = None) -> None:
        x = column or 1
        self.cursor.x = x - 1 if x < self.columns else self.columns - 1

    def cursor_to_line(self, line: int | None = None) -> None:
        self.cursor_position(line, self.cursor.x + 1)

    def lines_forward(self, count: int = 1) -> None:
        top = self.region.top if modes.DECOM in self.mode else 0
        self.cursor_to_line(max(0, self.cursor.y - top) + 1 + (count or 1))

    def cursor_forward(self, count: int | None = None) -> None:
        x = self.cursor.x + (count or 1)
        self.cursor.x = x if x < self.columns else self.columns - 1

    def cursor_up(self, count: int | None = None) -> None:
        cursor, top = self.cursor, self.region.top
        cursor.x = self.column
        cursor.y = max(cursor.y - (count or 1), top if cursor.y >= top else 0)

    def cursor_down(self, count: int | None = None) -> None:
        cursor, margins = self.cursor, self.margins
        if cursor.x == self.columns:
            cursor.x -= 1
        y = cursor.y + (count or 1)
        bottom = margins.bottom if margins and cursor.y <= margins.bottom else self.lines - 1
        cursor.y = y if y < bottom else bottom

    def tab(self, count: int = 1) -> None:
        if self.cursor.x < self.columns:
            for _ in range(min(count or 1, self.columns)):
                super().tab()

    def back_tab(self, count: int = 1) -> None:
        stops = sorted((stop for stop in self.tabstops if stop < self.column), reverse=True)
        count = count or 1
        self.cursor.x = stops[count - 1] if count <= len(stops) else 0

    def set_tab_stop(self) -> None:
        self.tabstops.add(self.column)

    def set_margins(self, top: int | None = None, bottom: int | None = None) -> None:
        top, bottom = top or 1, min(bottom or self.lines, self.lines)
        if top < bottom:
            self.margins = None if bottom - top == self.lines - 1 else Margins(top - 1, bottom - 1)
            self.cursor_position()

    # Scrolling

    def index(self) -> None:
        if self.cursor.y == (self.margins.bottom if self.margins else self.lines - 1):
            self.cursor.x = self.column
            self.scroll_up()
        else:
            self.cursor_down()

    def new_line(self) -> None:
        self.cursor.x = 0
        self.index()

    def reverse_index(self) -> None:
        if self.cursor.y == self.region.top:
            self.scroll_down()
        else:
            self.cursor_up()

    def scroll_up(self, count: int = 1) -> None:
        top, bottom = self.margins or (0, self.lines - 1)
        gone = self._shift_up(top, bottom, count)
        if top == 0 and self.keep:
            for row in gone:
                self.keep(row)

    def scroll_down(self, count: int = 1) -> None:
        self._shift_down(*self.region, count)

    def insert_lines(self, count: int | None = None) -> None:
        if self.region.top <= self.cursor.y <= self.region.bottom:
            self._shift_down(self.cursor.y, self.region.bottom, count or 1)
            self.cursor.x = 0

    def delete_lines(self, count: int | None = None) -> None:
        if self.region.top <= self.cursor.y <= self.region.bottom:
            self._shift_up(self.cursor.y, self.region.bottom, count or 1)
            self.cursor.x = 0

    def blank_rows(self, count: int) -> list[Row]:
        style = self.pen and erased(self.pen)
        return [Row(self.columns, style) for _ in range(count)]

    def _shift_up(self, top: int, bottom: int, count: int) -> list[Row]:
        rows, count = self.rows, min(count or 1, bottom - top + 1)
        gone = rows[top : top + count]
        rows[bottom + 1 : bottom + 1] = self.blank_rows(count)
        del rows[top : top + count]
        return gone

    def _shift_down(self, top: int, bottom: int, count: int) -> None:
        count = min(count or 1, bottom - top + 1)
        del self.rows[bottom + 1 - count : bottom + 1]
        self.rows[top:top] = self.blank_rows(count)

    # Erasing

    def erase_in_line(self, how: int = 0, private: bool = False) -> None:
        cursor, columns = self.cursor, self.columns
        if how > 2:
            return
        if cursor.x == columns:
            cursor.x -= 1
        row = self.rows[cursor.y]
        row.erase(0 if how else cursor.x, cursor.x + 1 if how == 1 else columns, self.pen and erased(self.pen))
        if how != 1:
            row.wrap = 0

    def erase_in_display(self, how: int = 0, *_: object, **__: object) -> None:
        if how <= 2:
            self.erase_in_line(how)
            start, end = {0: (self.cursor.y + 1, self.lines), 1: (0, self.cursor.y), 2: (0, self.lines)}[how]
            self.rows[start:end] = self.blank_rows(end - start)

    def protect(self, level: int = 0) -> None:
        self.pen = with_link(self.pen, PROTECTED if level == 1 else "")

    def erase_unprotected_in_line(self, how: int = 0) -> None:
        self._spare_protected(self.erase_in_line, how)

    def erase_unprotected_in_display(self, how: int = 0) -> None:
        self._spare_protected(self.erase_in_display, how)

    def _spare_protected(self, erase: Callable[[int], None], how: int) -> None:
        before = [row.copy() for row in self.rows]
        erase(how)
        for old, row in zip(before, self.rows, strict=True):
            for start, end, style in old.runs(0, self.columns):
                if style.endswith(f"|{PROTECTED}"):
                    row.cells[start:end], row.styles[start:end] = old.cells[start:end], old.styles[start:end]

    def erase_characters(self, count: int | None = None) -> None:
        self.cursor.x = start = self.column
        row = self.rows[self.cursor.y]
        row.erase(start, min(start + (count or 1), self.columns), erased(self.pen))
        row.wrap = 0

    def insert_characters(self, count: int | None = None) -> None:
        self.cursor.x = start = self.column
        row, count = self.rows[self.cursor.y], min(count or 1, self.columns - start)
        row.split_at(start, self.pen)
        row.split_at(self.columns - count, self.pen)
        row.cells[start:] = [" "] * count + row.cells[start:-count]
        row.styles[start:] = [erased(self.pen)] * count + row.styles[start:-count]
        row.painted = None

    def delete_characters(self, count: int | None = None) -> None:
        self.cursor.x = start = self.column
        row, count = self.rows[self.cursor.y], min(count or 1, self.columns - start)
        row.split_at(start, self.pen)
        row.split_at(start + count, self.pen)
        row.cells[start:] = row.cells[start + count :] + [" "] * count
        row.styles[start:] = row.styles[start + count :] + [erased(self.pen)] * count
        row.wrap, row.painted = 0, None

    def alignment_display(self) -> None:
        self.margins = None
        self.mode.discard(modes.DECOM)
        self.pen = apply_sgr(self.pen, "22;23;24;25;27;28;29;55;59")  # only the colours stay
        self.rows[:] = [Row(self.columns, self.pen) for _ in range(self.lines)]
        for row in self.rows:
            row.cells[:] = "E" * self.columns
        self.cursor.x = self.cursor.y = 0
