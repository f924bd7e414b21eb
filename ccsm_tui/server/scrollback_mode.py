"""The keys and mouse gestures that scroll, find, select and copy in a pane.

It holds a frozen review of the pane while in use, so that text does not move under the user.
"""

import time
from collections.abc import Callable

from ccsm_tui.protocol.windows import PaneInput
from ccsm_tui.terminal import keys
from ccsm_tui.terminal.emulator import Emulator
from ccsm_tui.terminal.keys import Mouse
from ccsm_tui.terminal.paint import Picture
from ccsm_tui.terminal.review import Review
from ccsm_tui.text import one_line

_ROWS_PER_NOTCH = 3
_MULTI_CLICK_SECONDS = 0.4
_LONGEST_QUERY = 200
_MOVES: dict[str, Callable[[Review], None]] = {
    chord: move
    for chords, move in (
        ("up k", lambda review: review.move(-1, 0)),
        ("down j", lambda review: review.move(1, 0)),
        ("left h", lambda review: review.move(0, -1)),
        ("right l", lambda review: review.move(0, 1)),
        ("pageup ctrl+b", lambda review: review.page(-1)),
        ("pagedown ctrl+f", lambda review: review.page(1)),
        ("ctrl+u", lambda review: review.page(-0.5)),
        ("ctrl+d", lambda review: review.page(0.5)),
        ("g", lambda review: review.move_to(0, 0)),
        ("G", lambda review: review.move_to(len(review.snapshot), 0)),
        ("0 home", lambda review: review.move_to(review.cursor[0], 0)),
        ("$ end", Review.move_to_line_end),
        ("w", Review.move_by_word),
        ("b", lambda review: review.move_by_word(backwards=True)),
        ("e", Review.move_to_word_end),
        ("v space", lambda review: review.select("cell")),
        ("V", lambda review: review.select("line")),
    )
    for chord in chords.split()
}


class ScrollbackMode:
    def __init__(self, emulator: Emulator, copy: Callable[[str], None]) -> None:
        self._emulator, self._copy = emulator, copy
        self._review: Review | None = None
        # Entered by key, it keeps the keyboard. Entered by mouse, typing returns to the live screen.
        self._has_keyboard = False
        self._query: str | None = None  # while one is being typed
        self._search_origin = (0, 0)
        self._found = True
        self._press: tuple[int, int] | None = None
        self._last_click, self._clicks = (0.0, 0, 0), 0

    @property
    def is_active(self) -> bool:
        return self._review is not None

    def enter(self) -> None:
        self._open()
        self._has_keyboard = True

    def _open(self) -> Review:
        self._review = self._review or Review(self._emulator)
        return self._review

    def leave(self) -> None:
        self._review, self._query, self._has_keyboard, self._found = None, None, False, True

    def refit(self) -> None:
        """The pane has been resized."""
        if self._review:
            self._review = self._review.refitted(self._emulator)
            self._search_origin, self._press = self._review.cursor, None

    def picture(self) -> Picture | None:
        return self._review.picture(show_cursor=self._has_keyboard) if self._review else None

    def hint(self) -> str:
        if not (review := self._review):
            return ""
        missed = "" if self._found else "  (not found)"
        if self._query is not None:
            return f"Find: {self._query}▏{missed}"
        place = f"Scrollback {review.last_top - review.top}/{review.last_top}{missed}"
        if self._has_keyboard:
            return f"{place}  / find  n N next  v V select  y copy  q back"
        return f"{place}  type or scroll down to return" if review.top < review.last_top else ""

    def take_keyboard(self, event: PaneInput) -> bool:
        """Returns whether the input was used here. What of a text follows the key that leaves is left in the event."""
        if self._review and not self._has_keyboard:
            self.leave()
            return event.key is not None and event.key.chord == "escape"  # which must not interrupt the agent
        if not self._review:
            return False
        if event.paste and self._query is not None:
            self._search(self._review, self._query + one_line(event.paste[:_LONGEST_QUERY]))
        for at, key in enumerate([event.key] if event.key else map(keys.typed, event.text or "")):
            if not self._review:
                event.text = (event.text or "")[at:]
                return False
            if self._query is not None:
                self._edit_query(self._review, self._query, key)
            else:
                self._run_key(self._review, key.chord)
        return True

    def _run_key(self, review: Review, chord: str) -> None:
        if chord in _MOVES:
            _MOVES[chord](review)
        elif chord in ("/", "?"):
            # Both look upwards: that is where the history is.
            self._query, self._search_origin = "", review.cursor
        elif chord in ("n", "N"):
            self._found = review.find(backwards=chord == "n")
        elif chord in ("y", "enter"):
            self._copy_selection(review)
            self.leave()
        elif chord == "escape" and review.anchor:
            review.anchor = None
        elif chord in ("q", "escape", "ctrl+c"):
            self.leave()

    def _edit_query(self, review: Review, query: str, key: keys.Key) -> None:
        if key.chord in ("escape", "ctrl+c"):
            self._search(review, "")
        elif key.chord == "backspace":
            self._search(review, query[:-1])
        elif key.character and not key.modifiers & ~keys.SHIFT:
            self._search(review, query + key.character)
        if key.chord in ("enter", "escape", "ctrl+c"):
            self._query = None

    def _search(self, review: Review, query: str) -> None:
        self._query = query[:_LONGEST_QUERY]
        review.move_to(*self._search_origin)
        review.look_for(self._query)
        self._found = not query or review.find(backwards=True)

    def _copy_selection(self, review: Review) -> None:
        if (text := review.selected_text()).strip():
            self._copy(text)
        review.anchor = None

    def take_mouse(self, mouse: Mouse) -> None:
        if mouse.button == keys.WHEEL_UP or (mouse.button == keys.WHEEL_DOWN and self._review):
            self._open().scroll(-_ROWS_PER_NOTCH if mouse.button == keys.WHEEL_UP else _ROWS_PER_NOTCH)
        elif mouse.button == keys.LEFT_BUTTON:
            (self._release if mouse.released else self._drag if mouse.moved else self._click)(mouse)
        review = self._review
        if review and not self._has_keyboard and not self._press and review.top == review.last_top:
            self.leave()

    def _click(self, mouse: Mouse) -> None:
        then, *place = self._last_click
        repeats = place == [mouse.x, mouse.y] and time.monotonic() - then < _MULTI_CLICK_SECONDS
        self._clicks = self._clicks % 3 + 1 if repeats else 1
        self._last_click, self._press = (time.monotonic(), mouse.x, mouse.y), (mouse.x, mouse.y)
        if self._clicks > 1:
            self._drag(mouse)
        elif review := self._review:
            review.anchor = None
            review.move_to(review.top + mouse.y, mouse.x)

    def _drag(self, mouse: Mouse) -> None:
        if self._press:
            review = self._open()
            if review.anchor is None:
                review.move_to(review.top + self._press[1], self._press[0])
                review.select(("cell", "word", "line")[self._clicks - 1])
            review.move_to(review.top + mouse.y, mouse.x)

    def _release(self, mouse: Mouse) -> None:
        if self._press and self._review:
            self._copy_selection(self._review)
        self._press = None
