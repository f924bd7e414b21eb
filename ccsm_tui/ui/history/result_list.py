"""The picker's rows: a title, a line of facts, and while searching, the words around the match."""

import os
import time
from collections.abc import Callable

from rich.text import Text
from textual import events
from textual.strip import Strip
from textual.widget import Widget

from ccsm_tui.history.terms import Matcher
from ccsm_tui.protocol.history import Conversation
from ccsm_tui.text import age, short_path
from ccsm_tui.ui.history.typesetting import highlighted
from ccsm_tui.ui.lines import spread, strip_of
from ccsm_tui.ui.look import Look

_SHORTEST_FOLDER = 12


class ResultList(Widget):
    ALLOW_SELECT = False

    def __init__(self, look: Look, on_moved: Callable[[], None], on_chosen: Callable[[], object]) -> None:
        super().__init__()
        self._look, self._on_moved, self._on_chosen = look, on_moved, on_chosen
        self.rows: list[Conversation] = []
        self.marked: dict[str, Conversation] = {}  # by path, so that a mark outlasts the query
        self.open: frozenset[str] = frozenset()
        self.matcher = Matcher("")
        self.empty_text = ""
        self.cursor = self._top = 0
        self._row_height = 2

    @property
    def current(self) -> Conversation | None:
        return self.rows[self.cursor] if self.rows else None

    @property
    def page_length(self) -> int:
        return max(1, self.size.height // self._row_height)

    def set_rows(self, rows: list[Conversation], keep_place: bool) -> None:
        here = self.current.path if keep_place and self.current and self.cursor else None
        self.rows, self._row_height = rows, 2 + any(row.excerpt for row in rows)
        self.move_to(next((place for place, row in enumerate(rows) if row.path == here), 0))

    def move_to(self, place: int) -> None:
        self.cursor = max(0, min(place, len(self.rows) - 1))
        self._top = min(self.cursor, max(self._top, self.cursor - self.page_length + 1))
        self.refresh()
        self._on_moved()

    def toggle_mark(self) -> None:
        if (row := self.current) and not self.marked.pop(row.path, None):
            self.marked[row.path] = row

    def on_resize(self) -> None:
        self.move_to(self.cursor)

    def on_click(self, event: events.Click) -> None:
        if (place := self._top + event.y // self._row_height) < len(self.rows):
            self.move_to(place)
            if event.chain > 1:
                self._on_chosen()

    def on_mouse_scroll_down(self, event: events.MouseScrollDown) -> None:
        self.move_to(self.cursor + 1)

    def on_mouse_scroll_up(self, event: events.MouseScrollUp) -> None:
        self.move_to(self.cursor - 1)

    def render_line(self, y: int) -> Strip:
        look, width = self._look, self.size.width
        place, line = divmod(y, self._row_height)
        if place >= self.page_length or (place := place + self._top) >= len(self.rows):
            text = Text(f"  {self.empty_text}" if y == 0 else "", look.muted)
            return strip_of(text, width, self.rich_style)
        row, is_current = self.rows[place], place == self.cursor
        text = Text.assemble(("▌" if is_current else " ", look.accent))
        text.append("✓" if line == 0 and row.path in self.marked else " ", look.status["done"] + look.strong)
        if line == 0:
            title = highlighted(row.title, self.matcher, look, look.accent if is_current else look.strong)
            text += spread(title, Text(f" {age(time.time() - row.updated):>4}", look.muted), width - 2)
        elif line == 1:
            text += self._facts(row, width - 2)
        else:
            text += highlighted(row.excerpt, self.matcher, look)
        return strip_of(text, width, self.rich_style)

    def _facts(self, row: Conversation, width: int) -> Text:
        look, right = self._look, Text()
        if row.mark:
            right.append(f" {row.mark if row.can_resume else 'cannot resume'}", look.muted + look.notice)
        if row.session is not None:
            right.append(f" session {row.session}", look.status["done"])
        elif row.guid in self.open:
            right.append(" open elsewhere", look.notice)
        right.append(f" {_thousands(row.context_tokens):>4}", look.muted)
        folder = short_path(row.cwd)
        if len(folder) > max(_SHORTEST_FOLDER, width - right.cell_len - len(row.cli) - len(row.branch) - 6):
            folder = f"…/{os.path.basename(folder)}"
        facts = " · ".join(filter(None, (row.cli, folder, row.branch)))
        return spread(highlighted(facts, self.matcher, look, look.muted), right, width)


def _thousands(tokens: int | None) -> str:
    if not tokens:
        return ""
    return f"{max(1, round(tokens / 1000))}k" if tokens < 999_500 else f"{tokens / 1e6:.1f}M"
