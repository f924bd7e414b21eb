"""Laying lines out at a width: for scrollback when it is looked at, and for the screen when it is resized."""

from ccsm_tui.terminal.row import Row
from ccsm_tui.terminal.screen import Screen
from ccsm_tui.terminal.scrollback import Scrollback
from ccsm_tui.terminal.stream import Stream
from ccsm_tui.terminal.style import Style


def type_out(text: str, columns: int) -> tuple[list[Row], int]:
    """The rows that the text fills, and the column where it ends."""
    rows: list[Row] = []
    screen = Screen(columns, 1, Scrollback(0))
    screen.keep = rows.append
    # Rows that wrap under a background colour must not be filled with it, as they would be on a live screen.
    screen.blank_rows = lambda count: [Row(columns)]  # type: ignore[method-assign]
    Stream(screen).feed(text.replace("\n", "\r\n"))
    return rows + screen.rows, screen.cursor.x


def scrolled_out(lines: str, pen: Style, columns: int) -> str:
    """Whole lines of output, as scrollback would have them from a live screen."""
    rows: list[Row] = []
    screen = Screen(columns, 1, Scrollback(0))
    screen.keep, screen.pen = rows.append, pen
    Stream(screen).feed(lines)
    return encode_rows(rows)


def lay_out(text: str, columns: int) -> list[Row]:
    return type_out(text, columns)[0]


def without_tabs(line: str, columns: int) -> str:
    """A scrollback line with its tabs as the spaces that they made at the width where it was printed."""
    if "\t" not in line:
        return line
    if line.isascii() and "\x1b" not in line and len(expanded := line.expandtabs()) < columns:
        return expanded
    return encode_rows(lay_out(line, columns)).removesuffix("\n")


def encode_rows(rows: list[Row]) -> str:
    return "".join(row.encode() + ("" if row.wrap else "\n") for row in rows)


def resize(screen: Screen, columns: int, lines: int) -> None:
    """The main screen is wrapped anew. The alternate one is cut or padded, since its program will redraw."""
    main, alternate = (screen.other_rows, screen.rows) if screen.on_alternate else (screen.rows, screen.other_rows)
    cursor, saved = screen.cursor, screen.saved[0]
    position = (saved.x, saved.y) if screen.on_alternate else (cursor.x, cursor.y)
    position = min(position[0], screen.columns), min(position[1], screen.lines - 1)
    x, y = _rewrap(main, screen.scrollback, *position, columns, lines)
    if screen.on_alternate:
        screen.saved[0] = saved._replace(x=x, y=y)
        del alternate[: max(0, cursor.y + 1 - lines)]
        x, y = min(cursor.x, columns - 1), min(cursor.y, lines - 1)
    cursor.x, cursor.y = x, y
    if alternate:
        alternate[lines:] = [Row(columns) for _ in range(lines - len(alternate))]
        for row in alternate:
            row.set_width(columns)
    if columns != screen.columns:
        screen.tabstops = set(range(8, columns, 8))
    screen.columns, screen.lines, screen.margins = columns, lines, None


def _rewrap(rows: list[Row], scrollback: Scrollback, x: int, y: int, columns: int, lines: int) -> tuple[int, int]:
    # A screen in use down to its last row stays so, by taking lines back from the scrollback.
    fills_from_history = y == len(rows) - 1
    history = "\n".join(without_tabs(*line) for line in scrollback.take_last(lines * fills_from_history))
    used = max(y + 1, next((number for number in range(len(rows), 0, -1) if rows[number - 1].length()), 0))
    is_wrap_pending = x == len(rows[y].cells)
    if not is_wrap_pending and not rows[y].cells[x]:
        x -= 1
    above = history + encode_rows(rows[:y])
    # The cursor follows a stand-in for the cell that it is on.
    under_cursor = "" if is_wrap_pending else "字" if rows[y].cells[x + 1 : x + 2] == [""] else "x"
    up_to_cursor, new_x = type_out(above + rows[y].encode(x) + under_cursor, columns)
    new_x -= {"": 0, "x": 1, "字": 2}[under_cursor]
    cursor_row = rows[y].encode(max(rows[y].length(), min(x + 1, len(rows[y].cells))))
    below = ("" if rows[y].wrap else "\n") + encode_rows(rows[y + 1 : used])
    laid_out = lay_out((above + cursor_row + below).removesuffix("\n"), columns)
    top = max(0, len(laid_out) - lines)
    for row in laid_out[:top]:
        scrollback.push(row)
    rows[:] = laid_out[top:] + [Row(columns) for _ in range(lines - len(laid_out))]
    return new_x, max(0, len(up_to_cursor) - 1 - top)
