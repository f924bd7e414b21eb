"""Reading a screen by the rules in `agents/screens.toml`: its input box, and what its words say."""

import re
import tomllib
from collections.abc import Iterable, Mapping, Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

import msgspec

from ccsm_tui import agents
from ccsm_tui.agents.status import Claim, State
from ccsm_tui.terminal.row import Row
from ccsm_tui.terminal.screen import CURSOR_VISIBLE, Screen
from ccsm_tui.terminal.style import attributes, erased

_DIM, _REVERSE = 2, 7
_OWN_RULE_LINES = 5
# Rules see no more of a row, so that a very wide pane cannot make a pattern slow.
_WIDEST = 300
_SHORT_PANE = 14
_MENU_ITEM = re.compile(r"\S \d+\. ")
_FURNITURE = re.compile(r"[\s─-▟]+")  # borders, scroll bars and logos


class Rule(msgspec.Struct):
    state: State
    lines: int
    pattern: str
    wording: str = "{}"
    needs: str = ""


class BoxShape(msgspec.Struct):
    first: str
    above: str | None = None
    below: str = ""


class Looks(msgspec.Struct):
    box: list[BoxShape] = []
    rule: list[Rule] = []


class Box(NamedTuple):
    top: int
    has_draft: bool
    text: str


@cache
def _built_in() -> dict[str, Looks]:
    text = Path(agents.__file__).with_name("screens.toml").read_text(encoding="utf-8")
    return msgspec.convert(tomllib.loads(text), dict[str, Looks])


def looks_of(kind: str, own_rules: Mapping[State, Sequence[str]]) -> Looks:
    """The user's own rules come first."""
    own = [Rule(state, _OWN_RULE_LINES, pattern) for state, patterns in own_rules.items() for pattern in patterns]
    return Looks(_built_in()[kind].box, [*own, *_built_in()[kind].rule])


def _last_lines(rows: Sequence[Row], count: int) -> list[str]:
    lines: list[str] = []
    for row in reversed(rows):
        if len(lines) >= count:
            break
        if text := row.text():
            lines.append(text[:_WIDEST])
    return lines[::-1]


def cursor_line(screen: Screen) -> str:
    return screen.rows[screen.cursor.y].text()


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE | re.MULTILINE)


def match_rules(screen: Screen, rules: Iterable[Rule], states: Sequence[State]) -> Claim | None:
    rules = [rule for rule in rules if rule.state in states]
    lines = _last_lines(screen.rows, max((rule.lines for rule in rules), default=0))
    for rule in rules:
        text = "\n".join(lines[-rule.lines :]) if rule.lines else cursor_line(screen)[:_WIDEST]
        if rule.needs in text and (found := _compiled(rule.pattern).search(text)):
            detail = found.groupdict().get("detail")
            return Claim(rule.state, f"screen rule /{rule.pattern}/", detail and rule.wording.format(detail.strip()))
    return None


class _Texts(dict[int, str]):
    """The text of each row, made only when it is asked for: an input box is near the bottom."""

    def __init__(self, rows: Sequence[Row]) -> None:
        self.rows = rows

    def __missing__(self, y: int) -> str:
        text = self[y] = self.rows[y].text()
        return text


def find_box(screen: Screen, shapes: Sequence[BoxShape]) -> Box | None:
    """None if no input box shows, as when a dialog has taken its place."""
    texts = _Texts(screen.rows)
    for shape in shapes:
        rows = _framed(texts, shape) if shape.above else _around_cursor(screen, texts)
        if rows and (first := _compiled(shape.first).match(texts[rows[0]])):
            start = max(first.end(), len(first[0].rstrip()) + 1)
            has_draft = bool(first.groupdict().get("mode")) or _has_draft(screen, rows, start)
            return Box(rows[0] - 1, has_draft, " ".join(texts[y][start:] for y in rows))
    return None


def _framed(texts: _Texts, shape: BoxShape) -> range | None:
    above, first, below = _compiled(shape.above or ""), _compiled(shape.first), _compiled(shape.below)

    def ending_at(bottom: int) -> range | None:
        for y in reversed(range(1, bottom)):
            if first.match(texts[y]) and above.search(texts[y - 1]):
                return range(y, bottom)
            if below.match(texts[y]):
                break
        return None

    lines = len(texts.rows)
    # A short pane has no room for the lower edge.
    if lines <= _SHORT_PANE and texts[lines - 1] and (rows := ending_at(lines)):
        return None if _MENU_ITEM.match(texts[rows[0]]) else rows
    return ending_at(next((y for y in reversed(range(lines)) if below.match(texts[y])), 0))


def _around_cursor(screen: Screen, texts: _Texts) -> range | None:
    if not screen.has(CURSOR_VISIBLE):
        return None
    top = next((y for y in range(screen.cursor.y, -1, -1) if texts[y][:1].strip()), 0)
    # A shaded box goes on past a blank line.
    shade, below = erased(screen.rows[top].styles[-1]), range(screen.cursor.y + 1, screen.lines)
    ends = (y for y in below if (erased(screen.rows[y].styles[-1]) != shade if shade else not texts[y]))
    return range(top, next(ends, screen.lines))


def _has_draft(screen: Screen, rows: range, start: int) -> bool:
    cursor = screen.cursor
    if cursor.y in rows and (cursor.y > rows[0] or cursor.x > start):
        return True  # though it may be only spaces
    styles = [
        style
        for row in screen.rows[rows.start : rows.stop]
        for cell, style in zip(row.cells[start:], row.styles[start:], strict=True)
        if cell not in " \xa0│"
    ]
    # A suggestion is dim, except for its first letter if a drawn cursor lies on that.
    if len(styles) > 1 and _shows(styles[0], _REVERSE):
        del styles[0]
    return not all(_shows(style, _DIM) for style in set(styles))


@lru_cache(maxsize=256)
def _shows(style: str, attribute: int) -> bool:
    return attribute in attributes(style.partition("|")[0])


def last_words(screen: Screen, shapes: Sequence[BoxShape], count: int) -> list[str]:
    """The last lines above the input box, without borders and scroll bars."""
    box = find_box(screen, shapes)
    texts = (row.text() for row in screen.rows[: max(0, box.top) if box else None])
    # A hint that is set against the right edge is no part of the conversation.
    kept = (_FURNITURE.sub(" ", text).strip() for text in texts if text[: screen.columns // 2].strip())
    return [text for text in kept if any(map(str.isalnum, text))][-count:]
