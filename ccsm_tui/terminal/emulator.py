"""A whole terminal without a display: bytes in; pictures, text, replies and reports out."""

import codecs
import re

from ccsm_tui.terminal import bulk, queries, reflow
from ccsm_tui.terminal.paint import Picture, take_picture
from ccsm_tui.terminal.palette import Colours
from ccsm_tui.terminal.screen import SCHEME_UPDATES, SYNCHRONIZED, Screen
from ccsm_tui.terminal.scrollback import Scrollback
from ccsm_tui.terminal.stream import Stream

MOST_COLUMNS, MOST_LINES = 2000, 1000
_ESCAPES = re.compile(r"\x1b(?:\[[0-9;:]*m|\]8;[^\x1b]*\x1b\\)")


def plain_text(line: str) -> str:
    return _ESCAPES.sub("", line) if "\x1b" in line else line


def fit(columns: int, lines: int) -> tuple[int, int]:
    # Two columns at least, so that a wide character always has room.
    return max(2, min(columns, MOST_COLUMNS)), max(1, min(lines, MOST_LINES))


class Emulator:
    def __init__(self, columns: int, lines: int, scrollback_lines: int = 10_000) -> None:
        self.size = fit(columns, lines)
        self.screen = Screen(*self.size, Scrollback(scrollback_lines))
        self.screen.before_frame = self._hold_picture
        # While nobody watches, no picture is taken before each synchronized frame.
        self.is_watched = False
        self.frames_begun = 0
        self._stream = Stream(self.screen)
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")
        self._held: Picture | None = None

    @property
    def is_mid_frame(self) -> bool:
        return self.screen.has(SYNCHRONIZED)

    def feed(self, data: bytes) -> None:
        bulk.feed(self._stream, self._decoder.decode(data))

    def unread(self) -> bytes:
        """The end of the output so far, if it stops inside a sequence or a character."""
        return self._stream.unfinished.encode() + self._decoder.getstate()[0]

    def resize(self, columns: int, lines: int) -> None:
        if fit(columns, lines) != self.size:
            self.size = fit(columns, lines)
            reflow.resize(self.screen, *self.size)

    def picture(self) -> Picture | None:
        """The screen, never half drawn: during a synchronized frame, as it was before, if that is known."""
        return self._held if self.is_mid_frame else take_picture(self.screen)

    def end_frame(self) -> None:
        self.screen.reset_private(SYNCHRONIZED)

    def _hold_picture(self) -> None:
        self.frames_begun += 1
        self._held = take_picture(self.screen) if self.is_watched else None

    def set_outer_colours(self, colours: Colours) -> None:
        screen = self.screen
        background_changed = colours.get("11") != screen.outer_colours.get("11")
        screen.outer_colours = colours
        if background_changed and screen.has(SCHEME_UPDATES):
            queries.colour_scheme(screen)

    def history(self) -> list[str]:
        """Scrollback, a line each with escapes. The last entry is the start of the line on the top row."""
        return [reflow.without_tabs(*line) for line in self.screen.scrollback.lines()]

    def text(self, with_scrollback: bool = False) -> list[str]:
        """A string for each row."""
        rows: list[str] = []
        if with_scrollback:
            columns = self.screen.columns
            *lines, continued = map(plain_text, self.history())
            for line in (*lines, continued) if continued else lines:
                if line.isascii():
                    line = line.rstrip(" ")
                    rows += [line[at : at + columns].rstrip(" ") for at in range(0, len(line) or 1, columns)]
                else:
                    rows += [row.text() for row in reflow.lay_out(line, columns)]
        return rows + [row.text() for row in self.screen.rows]

    def dump(self) -> str:
        """Output that redraws the visible screen on a fresh terminal of the same size."""
        screen = self.screen
        colours = "".join(f"\x1b]{key};#{value:06x}\a" for key, value in screen.colours.items())
        rows = "\r\n".join(row.encode() for row in screen.rows)
        alternate = "\x1b[?1049h" if screen.on_alternate else ""
        return f"{alternate}{colours}{rows}\x1b[{screen.cursor.y + 1};{screen.column + 1}H"
