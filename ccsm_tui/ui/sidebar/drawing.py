"""How each line of the sidebar looks."""

from collections.abc import Callable
from functools import lru_cache
from operator import attrgetter
from typing import TYPE_CHECKING

from rich.cells import cell_len
from rich.style import Style
from rich.text import Text
from textual.strip import Strip

from ccsm_tui.protocol.rows import SessionRow
from ccsm_tui.text import one_line
from ccsm_tui.ui import meters
from ccsm_tui.ui.lines import spread, strip_of
from ccsm_tui.ui.look import GLYPHS, Look

if TYPE_CHECKING:
    from ccsm_tui.ui.app import CcsmApp

Parts = tuple[tuple[str, Style], ...]
Line = tuple[Parts, Parts]  # at the left and at the right
Column = tuple[Callable[[SessionRow], str], int]
_COLUMNS: tuple[Column, ...] = ((attrgetter("cli"), -7), (meters.time_in_state, 3), (meters.context, 4))
_BEFORE_NAME, _ROOM_FOR_NAME = 6, 12


@lru_cache(maxsize=256)
def draw(line: Line, width: int, look: Look, highlighted: bool = False) -> Strip:
    left, right = (Text.assemble(*(text if highlighted else (text, style) for text, style in side)) for side in line)
    inside = strip_of(
        spread(left, right, width - 1), width - 1, look.base + look.selected if highlighted else look.base
    )
    return Strip.join([inside, strip_of(Text("│", look.border), 1, look.base)])


def columns_for(rows: list[SessionRow], width: int) -> list[Column]:
    """Those that fit beside the names, and that some row has a value for."""
    room = width - 2 - _BEFORE_NAME - min(_ROOM_FOR_NAME, max((cell_len(row.name) for row in rows), default=0))
    chosen = []
    for value, size in _COLUMNS:
        if abs(size) + 1 <= room and any(map(value, rows)):
            chosen.append((value, size))
            room -= abs(size) + 1
    return chosen


def session(row: SessionRow, is_shown: bool, columns: list[Column], width: int, look: Look) -> Line:
    name_style = look.accent if is_shown else look.strong if row.needs_you else look.plain
    left = (
        ("▌" if is_shown else " ", look.accent),
        (f"{row.index:>2} ", look.muted),
        (f"{GLYPHS[row.status]} ", look.status[row.status]),
        (row.name, name_style if row.is_running or is_shown else look.muted),
        (f" +{row.queued}" if row.queued else "", look.notice),
    )
    cells = [f" {one_line(value(row))[: abs(size)]:{'<' if size < 0 else '>'}{abs(size)}}" for value, size in columns]
    added, removed = meters.changes(row)
    room = width - 2 - _BEFORE_NAME - min(_ROOM_FOR_NAME, cell_len(row.name)) - len(added + removed)
    while cells and len("".join(cells)) > room:  # the changes take the place of the first columns
        del cells[0]
    return left, ((added, look.status["done"]), (removed, look.problem), ("".join(cells) + " ", look.muted))


def detail(row: SessionRow, look: Look) -> Line:
    style = look.status[row.status] if row.asking else look.problem
    return ((" " * _BEFORE_NAME + one_line(row.asking or row.problem or ""), style),), ((" ", look.plain),)


def trouble(text: str, look: Look) -> Line:
    return ((f"   {one_line(text)}", look.problem),), ((" ", look.plain),)


def faded(line: Line, look: Look) -> Line:
    """For a row that may be out of date."""
    return tuple((text, look.muted) for text, _ in line[0]), tuple((text, look.muted) for text, _ in line[1])


def heading(name: str, collapsed: bool, members: list[SessionRow], look: Look) -> Line:
    waiting = sum(row.needs_you for row in members)
    counts = ((f" {GLYPHS['waiting']}{waiting}" if waiting else "", look.notice), (f" {len(members)} ", look.muted))
    return ((" ▸ " if collapsed else " ▾ ", look.muted), (one_line(name), look.strong)), counts if collapsed else ()


def needs_you(app: "CcsmApp") -> Text:
    count = sum(row.needs_you for row in app.fleet.rows.values())
    return Text(f" {count} need{'s' * (count == 1)} you " if count else "", app.look.notice + app.look.strong)


def header(app: "CcsmApp", query: str | None, is_typing: bool, archived: bool) -> Line:
    look, count = app.look, needs_you(app).plain
    left: Parts = ((" ccsm", look.strong), (f" · {one_line(app.settings.machine_name)}", look.muted))
    if archived or query is not None:
        typed = "" if query is None else f" /{query}{'▏' * is_typing}"
        left = ((" Archive" * archived, look.accent), (typed, look.notice))
    return left, ((count, look.notice + look.strong),)
