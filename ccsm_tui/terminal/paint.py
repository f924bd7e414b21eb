"""Turns rows into what a window writes to the user's terminal."""

import re
from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

from ccsm_tui.terminal.cells import TAIL
from ccsm_tui.terminal.palette import recolour
from ccsm_tui.terminal.row import Painted, Row
from ccsm_tui.terminal.screen import CURSOR_VISIBLE, REVERSE_VIDEO, Screen
from ccsm_tui.terminal.style import Style, apply_sgr, attributes, styled

_UNCERTAIN_WIDTH = re.compile(
    r"[^ -\xac\xae-\u02ff\u0370-\u0482"  # all agree on Latin, Greek and Cyrillic,
    r"\u2010-\u2027\u2190-\u21ff\u2500-\u25fc"  # on punctuation, arrows and boxes,
    r"\u3000-\u3029\u3041-\u3096\u30a0-\u30ff\u4e00-\u9fff\uac00-\ud7a3\uff01-\uff60]"  # and on everyday CJK
)
# Leaves nothing stale in the second cell, on a terminal that draws the character in one.
_ERASE_TWO_CELLS = "\x1b[2X"
_REVERSE = 7

Tint = Callable[[Style], Style] | None


class Picture(NamedTuple):
    columns: int
    rows: list[Painted]
    cursor: tuple[int, int] | None = None
    cursor_shape: int = 0


def reverse(style: Style) -> Style:
    return apply_sgr(style, "27" if _REVERSE in attributes(style.partition("|")[0]) else "7")


def tint_of(screen: Screen) -> Tint:
    """What the child's screen-wide settings do to every style, or None if nothing."""
    colours, is_reversed = screen.colours, screen.has(REVERSE_VIDEO)
    if not colours and not is_reversed:
        return None
    return lambda style: recolour(reverse(style) if is_reversed else style, colours)


def paint(row: Row, tint: Tint = None) -> Painted:
    """Terminals disagree on the width of emoji and the like, so painting starts afresh after each of those."""
    cells, starts = row.cells, [0]
    if _UNCERTAIN_WIDTH.search("".join(cells)):
        cells = cells[:]
        for column, cell in enumerate(row.cells):
            if not cell.isascii() and _UNCERTAIN_WIDTH.search(cell):
                is_wide = cells[column + 1 : column + 2] == [TAIL]
                starts.append(column + 1 + is_wide)
                if is_wide:
                    cells[column] = _ERASE_TWO_CELLS + cell
    pieces = []
    for start, end in pairwise((*starts, len(cells))):
        runs = [styled("".join(cells[a:b]), tint(style) if tint else style) for a, b, style in row.runs(start, end)]
        if runs:
            pieces.append((start, "".join(runs)))
    return tuple(pieces)


def take_picture(screen: Screen) -> Picture:
    tint = tint_of(screen)
    rows = []
    for row in screen.rows:
        if row.painted is None:
            row.painted = paint(row, tint)
        rows.append(row.painted)
    cursor = (screen.column, screen.cursor.y) if screen.has(CURSOR_VISIBLE) else None
    return Picture(screen.columns, rows, cursor, screen.cursor_shape)
