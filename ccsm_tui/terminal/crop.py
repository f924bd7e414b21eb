"""Cuts a picture down for a window that is smaller than the pane."""

from functools import lru_cache
from itertools import groupby

from ccsm_tui.terminal.paint import Picture, paint
from ccsm_tui.terminal.reflow import lay_out
from ccsm_tui.terminal.row import Painted


def margin(lines: int) -> int:
    """How many rows to leave under a program's last words, for the notice that it has stopped."""
    return min(3, lines // 3)


def crop(picture: Picture, columns: int, lines: int) -> Picture:
    """Keeps the left edge, and the rows down to the cursor or else to the last that has text."""
    rows, cursor = picture.rows, picture.cursor
    if len(rows) > lines:
        used = (y for y in reversed(range(len(rows))) if not _is_blank(rows[y]))
        top = max(0, (cursor[1] if cursor else min(next(used, 0) + margin(lines), len(rows) - 1)) + 1 - lines)
        rows, cursor = rows[top : top + lines], cursor and (cursor[0], cursor[1] - top)
    if picture.columns > columns:
        rows = [_narrowed(row, picture.columns, columns) for row in rows]
        cursor = cursor if cursor and cursor[0] < columns else None
    return Picture(min(columns, picture.columns), rows, cursor, picture.cursor_shape)


def closed_up(picture: Picture, lines: int) -> Picture:
    """With its longest gap shortened to fit: an agent leaves one between a short conversation and its input box."""
    rows = picture.rows
    if len(rows) <= lines:
        return picture
    runs = (list(run) for is_blank, run in groupby(range(len(rows)), lambda y: _is_blank(rows[y])) if is_blank)
    dropped = set(max(runs, key=len, default=[])[1:][: len(rows) - lines])
    return picture._replace(rows=[row for y, row in enumerate(rows) if y not in dropped])


def _is_blank(row: Painted) -> bool:
    return not row[-1][1].removeprefix("\x1b[m").strip()


@lru_cache(maxsize=512)
def _narrowed(painted: Painted, full_width: int, columns: int) -> Painted:
    row = lay_out("".join(f"\x1b[{column + 1}G{text}" for column, text in painted), full_width)[0]
    row.set_width(columns)
    return paint(row)
