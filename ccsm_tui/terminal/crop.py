"""Cuts a picture down for a window that is smaller than the pane."""

from functools import lru_cache

from ccsm_tui.terminal.paint import Picture, paint
from ccsm_tui.terminal.reflow import lay_out
from ccsm_tui.terminal.row import Painted


def crop(picture: Picture, columns: int, lines: int) -> Picture:
    """Keeps the left edge, and the rows down to the cursor or else to the last that has text."""
    rows, cursor = picture.rows, picture.cursor
    if len(rows) > lines:
        used = (y for y in reversed(range(len(rows))) if rows[y][-1][1].removeprefix("\x1b[m").strip())
        top = max(0, (cursor[1] if cursor else next(used, 0)) + 1 - lines)
        rows, cursor = rows[top : top + lines], cursor and (cursor[0], cursor[1] - top)
    if picture.columns > columns:
        rows = [_narrowed(row, picture.columns, columns) for row in rows]
        cursor = cursor if cursor and cursor[0] < columns else None
    return Picture(min(columns, picture.columns), rows, cursor, picture.cursor_shape)


@lru_cache(maxsize=512)
def _narrowed(painted: Painted, full_width: int, columns: int) -> Painted:
    row = lay_out("".join(f"\x1b[{column + 1}G{text}" for column, text in painted), full_width)[0]
    row.set_width(columns)
    return paint(row)
