"""The short cut for floods: lines that would only scroll past go to scrollback without becoming cells."""

import re

from ccsm_tui.terminal.screen import Screen
from ccsm_tui.terminal.scrollback import pen_after
from ccsm_tui.terminal.stream import Stream

_TEXT = r"[^\x00-\x08\x0a-\x1f\x7f-\x9f]*+"
_PLAIN_LINES = re.compile(rf"(?<=\r\n)(?:{_TEXT}(?:\x1b\[[0-9;:]{{0,200}}+m{_TEXT})*+\r++\n)++")


def feed(stream: Stream, data: str) -> None:
    """Same result as `stream.feed(data)`."""
    screen, done = stream.screen, 0
    worthwhile = 2 * screen.lines + 2
    if len(data) > worthwhile and data.count("\n") > worthwhile:
        for match in _PLAIN_LINES.finditer(data):
            start, end = match.span()
            if data.count("\n", start, end) > worthwhile:
                stream.feed(data[done:start])
                done = _skip(stream, data, start, end)
    stream.feed(data[done:])


def _skip(stream: Stream, data: str, start: int, end: int) -> int:
    """Consume these lines, if the screen allows. Returns how far it got."""
    screen = stream.screen
    if stream.unfinished or not _scrolls_plainly(screen):
        return start
    for _ in range(screen.lines + 1):
        if _is_on_fresh_last_row(screen):
            break
        line_end = data.index("\n", start) + 1
        stream.feed(data[start:line_end])
        start = line_end
    else:
        return start
    last_screenful = end
    for _ in range(screen.lines - 1):
        last_screenful = data.rindex("\n", 0, last_screenful - 1) + 1
    skipped = data[start:last_screenful]
    for row in screen.rows[:-1]:
        screen.scrollback.push(row)
    screen.scrollback.push_raw(skipped, skipped.count("\n"), screen.pen, screen.columns)
    if "\x1b" in skipped:
        screen.pen = pen_after(screen.pen, skipped)
    # The last screenful scrolls in as usual. The rows that it pushes out first stand for lines already kept.
    screen.rows[:] = screen.blank_rows(screen.lines)
    stand_ins, keep = set(screen.rows[:-1]), screen.scrollback.push
    screen.keep = lambda row: None if row in stand_ins else keep(row)
    stream.feed(data[last_screenful:end])
    screen.keep = keep
    return end


def _scrolls_plainly(screen: Screen) -> bool:
    has_usual_tabs = screen.tabstops == set(range(8, screen.columns, 8))
    is_whole_main_screen = not (screen.on_alternate or screen.margins)
    return screen.draws_runs and has_usual_tabs and is_whole_main_screen and "|" not in screen.pen


def _is_on_fresh_last_row(screen: Screen) -> bool:
    at_bottom = screen.cursor.y == screen.lines - 1 > 0
    return at_bottom and not screen.rows[-1].length() and not screen.rows[-2].wrap
