"""Ghostty's emulator as a second opinion: its cells, and ours, in one form that can be compared."""

from functools import cache

from pyghostty import Terminal
from pyghostty._ffi import ffi, lib

from ccsm_tui.terminal.style import attributes

_FLAGS = {"bold": 1, "faint": 2, "italic": 3, "blink": 5, "inverse": 7, "invisible": 8}
_FLAGS |= {"strikethrough": 9, "overline": 53}
_COLOURS = {"fg": 38, "bg": 48, "underline_color": 58}


def new_terminal(columns, lines):
    terminal = Terminal(columns, lines)
    terminal.feed("\x1b[?2027h")  # grapheme clusters, as the Ghostty app has by default
    return terminal


def _cell_value(cell, name, c_type):
    value = ffi.new(c_type + "*")
    lib.ghostty_cell_get(cell, getattr(lib, f"GHOSTTY_CELL_DATA_{name}"), value)
    return value[0]


def _ghostty_row(terminal, y, columns):
    # Asking about a cell is slow, so cells of a row with the same bits are asked about once.
    reference, bits, known = terminal.ref(0, y), ffi.new("GhosttyCell*"), {}
    for x in range(columns):
        reference.x = x
        lib.ghostty_grid_ref_cell(reference, bits)
        is_cluster = bits[0] & 3 == lib.GHOSTTY_CELL_CONTENT_CODEPOINT_GRAPHEME
        if is_cluster or bits[0] not in known:
            known[bits[0]] = ghostty_cell(terminal, x, y)
        yield known[bits[0]]


def ghostty_cell(terminal, x, y):
    reference, cell = terminal.ref(x, y), ffi.new("GhosttyCell*")
    lib.ghostty_grid_ref_cell(reference, cell)
    codes, count = ffi.new("uint32_t[64]"), ffi.new("size_t*")
    lib.ghostty_grid_ref_graphemes(reference, codes, 64, count)
    is_tail = _cell_value(cell[0], "WIDE", "int") == lib.GHOSTTY_CELL_WIDE_SPACER_TAIL
    text = "" if is_tail else "".join(map(chr, codes[0 : count[0]])) or " "
    look = {name: value for name, value in terminal.style(x, y).items() if value}
    content = _cell_value(cell[0], "CONTENT_TAG", "int")
    if content == lib.GHOSTTY_CELL_CONTENT_BG_COLOR_PALETTE:
        look["bg"] = ("palette", _cell_value(cell[0], "COLOR_PALETTE", "uint8_t"))
    elif content == lib.GHOSTTY_CELL_CONTENT_BG_COLOR_RGB:
        colour = _cell_value(cell[0], "COLOR_RGB", "GhosttyColorRgb")
        look["bg"] = ("rgb", (colour.r, colour.g, colour.b))
    return text, look


def _colour(parameters):
    numbers = [int(number) for number in parameters.replace(":", ";").split(";") if number]
    if len(numbers) == 1:
        return ("palette", numbers[0] % 10 + 8 * (numbers[0] >= 90))
    return ("palette", numbers[2]) if numbers[1] == 5 else ("rgb", tuple(numbers[2:]))


@cache
def look_of(style):
    slots = attributes(style.partition("|")[0])
    look = {name: True for name, slot in _FLAGS.items() if slot in slots}
    look |= {name: _colour(slots[slot]) for name, slot in _COLOURS.items() if slot in slots}
    return look | ({"underline": int(slots[4][2:] or 1)} if 4 in slots else {})


def differences(emulator, terminal):
    """Where text, style or cursor differ, as (place, ours, Ghostty's)."""
    screen = emulator.screen
    ours = (screen.column, screen.cursor.y, screen.has(25))
    theirs = (*terminal.cursor, terminal.get("cursor_visible", "bool"))
    found = [("cursor", ours, theirs)] if ours != theirs else []
    for y, row in enumerate(screen.rows):
        cells = zip(row.cells, row.styles, _ghostty_row(terminal, y, screen.columns), strict=True)
        for x, (text, style, theirs) in enumerate(cells):
            if (text, look_of(style)) != theirs:
                found.append(((x, y), (text, look_of(style)), theirs))
    return found
