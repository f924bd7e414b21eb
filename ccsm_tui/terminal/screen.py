"""A grid with the state that a child negotiates: modes, the alternate screen, keyboard flags, colours."""

from collections.abc import Callable
from typing import NamedTuple

from pyte import charsets, modes

from ccsm_tui.terminal.grid import Grid
from ccsm_tui.terminal.keys import KITTY_FLAGS_SUPPORTED, InputModes
from ccsm_tui.terminal.palette import Colours
from ccsm_tui.terminal.row import Row
from ccsm_tui.terminal.scrollback import Scrollback
from ccsm_tui.terminal.style import PLAIN, Style, with_link

APPLICATION_CURSOR, COLUMNS_132, REVERSE_VIDEO, ORIGIN, AUTOWRAP = 1, 3, 5, 6, 7
CURSOR_BLINK, CURSOR_VISIBLE, ALLOW_132, APPLICATION_KEYPAD = 12, 25, 40, 66
FOCUS_EVENTS, SGR_MOUSE, ALTERNATE_SCROLL, SAVE_CURSOR = 1004, 1006, 1007, 1048
BRACKETED_PASTE, SYNCHRONIZED, SCHEME_UPDATES = 2004, 2026, 2031
MOUSE_TRACKING = (9, 1000, 1002, 1003)
ALTERNATE_SCREEN = (47, 1047, 1049)
PRIVATE_MODES = frozenset(
    (
        *(APPLICATION_CURSOR, COLUMNS_132, REVERSE_VIDEO, ORIGIN, AUTOWRAP, CURSOR_BLINK, CURSOR_VISIBLE),
        *(ALLOW_132, APPLICATION_KEYPAD, FOCUS_EVENTS, SGR_MOUSE, ALTERNATE_SCROLL, SAVE_CURSOR),
        *(BRACKETED_PASTE, SYNCHRONIZED, SCHEME_UPDATES, *MOUSE_TRACKING, *ALTERNATE_SCREEN),
    )
)
ANSI_MODES = (modes.IRM, modes.LNM)
_STACK_DEPTH = 16


class SavedCursor(NamedTuple):
    x: int = 0
    y: int = 0
    pen: Style = PLAIN
    origin: bool = False
    charsets: tuple[str, str, int] = (charsets.LAT1_MAP, charsets.LAT1_MAP, 0)


class Report(NamedTuple):
    """Something that the child told its terminal: an OSC by number, or "bell"."""

    kind: str
    payload: str = ""


class Screen(Grid):
    def __init__(self, columns: int, lines: int, scrollback: Scrollback) -> None:
        self.scrollback = scrollback
        self.replies: list[str] = []
        self.reports: list[Report] = []
        self.outer_colours: Colours = {}
        # Called just before a synchronized frame begins, while the screen is still whole.
        self.before_frame: Callable[[], None] = lambda: None
        super().__init__(columns, lines, scrollback.push)
        self.mode.add(ALTERNATE_SCROLL << 5)  # pyte sets the modes once more after its first reset

    def reset(self) -> None:
        super().reset()
        self.mode.add(ALTERNATE_SCROLL << 5)
        self.keep = self.scrollback.push
        self.on_alternate = False
        self.other_rows: list[Row] = []
        # Each of the two screens has its own saved cursor and keyboard flags; the alternate's come second.
        self.saved = [SavedCursor(), SavedCursor()]
        self.kitty_stacks = ([0], [0])
        self.modify_other_keys = 0
        self.cursor_shape = 0
        self.colours: Colours = {}
        self.titles: list[str] = []

    def soft_reset(self) -> None:
        self.reset_mode(modes.IRM)
        self.reset_private(APPLICATION_CURSOR, APPLICATION_KEYPAD)
        self.set_private(CURSOR_VISIBLE, AUTOWRAP)
        self.margins = None
        self.put_cursor(SavedCursor(self.cursor.x, self.cursor.y))
        self.saved[self.on_alternate] = SavedCursor()

    def write_process_input(self, data: str) -> None:
        self.replies.append(data)

    def bell(self, *_: object) -> None:
        self.reports.append(Report("bell"))

    def erase_in_display(self, how: int = 0, *_: object, **__: object) -> None:
        if how == 3 and not self.on_alternate:
            self.scrollback.clear()
        super().erase_in_display(how)

    def repaint(self) -> None:
        for row in (*self.rows, *self.other_rows):
            row.painted = None

    # Modes

    def has(self, private_mode: int) -> bool:
        return private_mode << 5 in self.mode

    def set_mode(self, *numbers: int, **_: object) -> None:
        super().set_mode(*(number for number in numbers if number in ANSI_MODES))
        self.review_draw_path()

    def reset_mode(self, *numbers: int, **_: object) -> None:
        super().reset_mode(*(number for number in numbers if number in ANSI_MODES))
        self.review_draw_path()

    def set_private(self, *numbers: int) -> None:
        for number in numbers:
            self._change_private(number, True)

    def reset_private(self, *numbers: int) -> None:
        for number in numbers:
            self._change_private(number, False)

    def _change_private(self, number: int, enabled: bool) -> None:
        if number not in PRIVATE_MODES:
            return
        if number == SYNCHRONIZED and enabled and not self.has(SYNCHRONIZED):
            self.before_frame()
        elif number in MOUSE_TRACKING:
            self.mode.difference_update(tracking << 5 for tracking in MOUSE_TRACKING)
        (self.mode.add if enabled else self.mode.discard)(number << 5)
        if number in (SYNCHRONIZED, CURSOR_VISIBLE):
            return
        if number in ALTERNATE_SCREEN:
            self._change_screen(number, enabled)
        elif number == SAVE_CURSOR:
            (self.save_cursor if enabled else self.restore_cursor)()
        elif number == ORIGIN:
            self.cursor_position()
        elif number == AUTOWRAP:
            self.review_draw_path()
        elif number == REVERSE_VIDEO:
            self.repaint()
        elif number == COLUMNS_132 and self.has(ALLOW_132):
            self._switch_width(132 if enabled else 80)

    def _switch_width(self, columns: int) -> None:
        """The grid changes and the pane does not: it shows as much as fits."""
        self.columns, self.margins = columns, None
        self.tabstops = set(range(8, columns, 8))
        self.rows[:] = self.blank_rows(self.lines)
        for row in self.other_rows:
            row.set_width(columns)
        self.cursor_position()

    def _change_screen(self, number: int, alternate: bool) -> None:
        if number == 1049 and alternate:
            self.save_cursor()
        elif number == 1047 and self.on_alternate and not alternate:
            self.erase_in_display(2)
        if alternate != self.on_alternate:
            waiting = self.other_rows or [Row(self.columns) for _ in range(self.lines)]
            self.rows, self.other_rows, self.on_alternate = waiting, self.rows, alternate
            self.keep = None if alternate else self.scrollback.push
            self.pen = with_link(self.pen, "")
        if number == 1049 and alternate:
            self.rows[:] = [Row(self.columns) for _ in range(self.lines)]
        elif number == 1049:
            self.restore_cursor()

    def save_cursor(self) -> None:
        self.saved[self.on_alternate] = self.whole_cursor()._replace(pen=with_link(self.pen, ""))

    def whole_cursor(self) -> SavedCursor:
        sets = (self.g0_charset, self.g1_charset, self.charset)
        return SavedCursor(self.cursor.x, self.cursor.y, self.pen, self.has(ORIGIN), sets)

    def restore_cursor(self) -> None:
        self.put_cursor(self.saved[self.on_alternate])

    def put_cursor(self, saved: SavedCursor) -> None:
        self.cursor.x, self.cursor.y = min(saved.x, self.columns), min(saved.y, self.lines - 1)
        self.pen = with_link(saved.pen, self.pen.partition("|")[2])
        self.g0_charset, self.g1_charset, self.charset = saved.charsets
        (self.mode.add if saved.origin else self.mode.discard)(modes.DECOM)
        self.review_draw_path()

    def set_cursor_shape(self, shape: int = 0) -> None:
        if shape <= 6:
            self.cursor_shape = shape

    # The keyboard

    @property
    def kitty_flags(self) -> int:
        return self.kitty_stacks[self.on_alternate][-1]

    def push_kitty_flags(self, flags: int = 0) -> None:
        stack = self.kitty_stacks[self.on_alternate]
        stack[1:] = [*stack[1:][-_STACK_DEPTH:], flags & KITTY_FLAGS_SUPPORTED]

    def pop_kitty_flags(self, count: int = 1) -> None:
        stack = self.kitty_stacks[self.on_alternate]
        stack[:] = stack[: -(count or 1)] or [0]

    def set_kitty_flags(self, flags: int = 0, how: int = 1) -> None:
        changed = {2: self.kitty_flags | flags, 3: self.kitty_flags & ~flags}.get(how, flags)
        self.kitty_stacks[self.on_alternate][-1] = changed & KITTY_FLAGS_SUPPORTED

    def set_key_modifiers(self, resource: int = 4, level: int = 0) -> None:
        if resource in (0, 4):
            self.modify_other_keys = level if resource else 0

    def input_modes(self) -> InputModes:
        return InputModes(
            application_cursor=self.has(APPLICATION_CURSOR),
            application_keypad=self.has(APPLICATION_KEYPAD),
            modify_other_keys=self.modify_other_keys,
            kitty_flags=self.kitty_flags,
            bracketed_paste=self.has(BRACKETED_PASTE),
            mouse_tracking=next((tracking for tracking in MOUSE_TRACKING if self.has(tracking)), 0),
            sgr_mouse=self.has(SGR_MOUSE),
        )

    # Titles

    def set_title(self, param: str) -> None:
        if param != self.title:
            self.title = param
            self.reports.append(Report("title", param))

    def push_title(self) -> None:
        self.titles[:] = [*self.titles[-_STACK_DEPTH:], self.title]

    def pop_title(self) -> None:
        if self.titles:
            self.set_title(self.titles.pop())
