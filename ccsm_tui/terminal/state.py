"""All of an emulator as plain data, for a new server to carry on from. A field added here needs a default."""

from sys import intern

from msgspec import Struct
from pyte import charsets
from pyte.screens import Margins

from ccsm_tui.terminal.emulator import Emulator
from ccsm_tui.terminal.row import Row
from ccsm_tui.terminal.screen import SavedCursor

RowState = tuple[list[str], list[str], int]


class CursorState(Struct):
    x: int
    y: int
    pen: str
    origin: bool
    draws_lines: tuple[bool, bool]  # in each of the two character sets
    charset: int


class EmulatorState(Struct):
    size: tuple[int, int]
    columns: int
    history: list[str]
    rows: list[RowState]
    other_rows: list[RowState]
    on_alternate: bool
    cursors: list[CursorState]  # the one in use, then the two saved
    margins: tuple[int, int] | None
    modes: set[int]
    tabstops: set[int]
    kitty_stacks: tuple[list[int], list[int]]
    modify_other_keys: int
    cursor_shape: int
    colours: dict[str, int]
    titles: list[str]  # the stack, then the one in use
    last_drawn: str
    unread: bytes  # the start of a sequence or a character


def _cursor_state(cursor: SavedCursor) -> CursorState:
    first, second, chosen = cursor.charsets
    draws_lines = (first is charsets.VT100_MAP, second is charsets.VT100_MAP)
    return CursorState(cursor.x, cursor.y, cursor.pen, cursor.origin, draws_lines, chosen)


def _cursor(state: CursorState) -> SavedCursor:
    first, second = (charsets.VT100_MAP if draws_lines else charsets.LAT1_MAP for draws_lines in state.draws_lines)
    return SavedCursor(state.x, state.y, intern(state.pen), state.origin, (first, second, state.charset))


def _row(state: RowState) -> Row:
    row = Row(0)
    row.cells, row.styles, row.wrap = list(map(intern, state[0])), list(map(intern, state[1])), state[2]
    return row


def state_of(emulator: Emulator) -> EmulatorState:
    screen = emulator.screen
    return EmulatorState(
        size=emulator.size,
        columns=screen.columns,
        history=emulator.history(),
        rows=[(row.cells, row.styles, row.wrap) for row in screen.rows],
        other_rows=[(row.cells, row.styles, row.wrap) for row in screen.other_rows],
        on_alternate=screen.on_alternate,
        cursors=[_cursor_state(cursor) for cursor in (screen.whole_cursor(), *screen.saved)],
        margins=screen.margins and (screen.margins.top, screen.margins.bottom),
        modes=screen.mode,
        tabstops=screen.tabstops,
        kitty_stacks=screen.kitty_stacks,
        modify_other_keys=screen.modify_other_keys,
        cursor_shape=screen.cursor_shape,
        colours=screen.colours,
        titles=[*screen.titles, screen.title],
        last_drawn=screen.last_drawn,
        unread=emulator.unread(),
    )


def emulator_from(state: EmulatorState, scrollback_lines: int) -> Emulator:
    emulator = Emulator(*state.size, scrollback_lines)
    screen = emulator.screen
    screen.scrollback.extend(state.history)
    screen.columns, screen.rows, screen.other_rows = (
        state.columns,
        list(map(_row, state.rows)),
        list(map(_row, state.other_rows)),
    )
    screen.on_alternate, screen.keep = state.on_alternate, None if state.on_alternate else screen.scrollback.push
    screen.margins, screen.mode, screen.tabstops = (
        state.margins and Margins(*state.margins),
        state.modes,
        state.tabstops,
    )
    in_use, *screen.saved = map(_cursor, state.cursors)
    screen.pen = in_use.pen
    screen.put_cursor(in_use)
    screen.kitty_stacks, screen.modify_other_keys = state.kitty_stacks, state.modify_other_keys
    screen.cursor_shape, screen.colours, screen.last_drawn = state.cursor_shape, state.colours, state.last_drawn
    *screen.titles, screen.title = state.titles
    emulator.feed(state.unread)
    return emulator
