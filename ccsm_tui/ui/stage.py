"""The widget that holds the panes.

Rows come from the server ready to write. While nothing covers the stage they go straight to the terminal,
which is quick and keeps all that Rich has no style for. Under a dialog or a toast, Textual draws them.
"""

from collections.abc import Iterable
from functools import lru_cache
from typing import TYPE_CHECKING

from rich.segment import Segment
from rich.style import Style
from rich.text import Text
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from ccsm_tui.protocol.layout import Area, Leaf, SessionKey
from ccsm_tui.terminal.keys import Mouse
from ccsm_tui.ui import pane_chrome
from ccsm_tui.ui.lines import strip_of
from ccsm_tui.ui.panes import body_of
from ccsm_tui.ui.stage_mouse import StageMouse

if TYPE_CHECKING:
    from ccsm_tui.ui.app import CcsmApp


@lru_cache(maxsize=256)
def _approximate(row: tuple[tuple[int, str], ...], width: int) -> Strip:
    return strip_of(Text.from_ansi("".join(text for _, text in row)), width)


class Stage(Widget):
    ALLOW_SELECT = False

    def __init__(self, app: "CcsmApp") -> None:
        super().__init__()
        self._ccsm = app
        self._mouse = StageMouse(app)
        # What ccsm itself draws in each pane, by row of the pane: the title, and any notice.
        self._chrome: dict[Leaf, dict[int, Strip]] = {}
        self._drawn: tuple[object, ...] = ()
        self._was_drawn_over = False

    def take_mouse(self, mouse: Mouse) -> bool:
        return self._mouse.take(mouse)

    def redraw(self) -> None:
        """Bring titles and notices up to date. Does nothing if they are."""
        app = self._ccsm
        self._chrome = {leaf: pane_chrome.lines(app, leaf, area) for leaf, area in app.panes.areas.items()}
        areas = list(app.panes.areas.values())
        drawn = (areas, [leaf.session for leaf in self._chrome], list(self._chrome.values()))
        if drawn != self._drawn:
            is_rearranged = self._drawn[:1] != (areas,)
            self._drawn = drawn
            if is_rearranged or app.is_stage_covered:
                self.refresh()
            else:
                self._paint_everything()
        self.place_cursor()

    def paint_rows(self, key: SessionKey, rows: Iterable[int] | None) -> None:
        """Show these rows of the session's screen; None means the whole pane."""
        app = self._ccsm
        leaf, area = next((leaf, area) for leaf, area in app.panes.areas.items() if leaf.session == key)
        if rows is None:
            self._chrome[leaf] = pane_chrome.lines(app, leaf, area)
        lines = range(area.height) if rows is None else [y + 1 for y in rows]
        if not app.is_stage_covered:
            self._paint(leaf, area, lines)
        elif lines:
            self.refresh(Region(0, area.y + min(lines), self.size.width, max(lines) - min(lines) + 1))
        self.place_cursor()

    def after_display(self) -> None:
        if self._was_drawn_over and not self._ccsm.is_stage_covered:
            self._paint_everything()
        self._was_drawn_over = False
        self.place_cursor()

    def place_cursor(self) -> None:
        app, cursor = self._ccsm, None
        screen = app.panes.screens.get(app.panes.focused) if app.panes.focused else None
        if screen and screen.frame.cursor and not (app.has_dialog or app.sidebar.has_keyboard):
            body, (x, y) = body_of(app.panes.areas[app.panes.layout.focused]), screen.frame.cursor
            cursor = (body.x + x, body.y + y, screen.frame.cursor_shape)
        app.terminal.set_cursor(cursor)

    def _paint_everything(self) -> None:
        for leaf, area in self._ccsm.panes.areas.items():
            self._paint(leaf, area, range(area.height))

    def _paint(self, leaf: Leaf, area: Area, lines: Iterable[int]) -> None:
        app, chrome = self._ccsm, self._chrome.get(leaf, {})
        screen = app.panes.screens.get(leaf.session) if leaf.session else None
        # Blanking the old picture first would flicker. But another machine's may be long in coming.
        is_on_its_way = screen is None and leaf.session is not None and not leaf.session.host
        fits = screen and screen.frame.size[0] <= area.width
        rows, width = (screen.rows, screen.frame.size[0]) if screen and fits else ({}, 0)
        right = area.x + area.width
        output = []
        for line in lines:
            if line >= area.height or (is_on_its_way and line not in chrome):
                continue
            at = f"\x1b[{area.y + line + 1};"
            if line in chrome:
                output.append(f"{at}{area.x + 1}H\x1b[m{chrome[line].render(app.console)}")
                continue
            row = rows.get(line - 1, ())
            output += [f"{at}{area.x + column + 1}H{text}" for column, text in row]
            if (used := width if row else 0) < area.width:
                output.append(f"{at}{area.x + used + 1}H\x1b[m\x1b[{area.width - used}X")
            if right < app.size.width and not (row and row[-1][1].isascii()):
                # A terminal that draws an emoji wider than we do has just run over the divider.
                output.append(f"{at}{right + 1}H\x1b[m{pane_chrome.divider(app).render(app.console)}")
        app.terminal.write("".join(output) + "\x1b[m")

    def render_lines(self, crop: Region) -> list[Strip]:
        # Not `render_line`: Textual would cache its strips, and rows painted directly would make them stale.
        self._was_drawn_over = True
        left = self.region.x
        return [self._line(y, left).crop_extend(crop.x, crop.right, Style()) for y in crop.line_range]

    def _line(self, y: int, left: int) -> Strip:
        app, strips, x = self._ccsm, [], left
        for leaf, area in sorted(app.panes.areas.items(), key=lambda item: item[1].x):
            if area.contains(area.x, y):
                screen = app.panes.screens.get(leaf.session) if leaf.session else None
                row = screen.rows.get(y - area.y - 1, ()) if screen else ()
                if area.x > x:
                    strips += [Strip([Segment(" " * (area.x - x - 1), Style())]), pane_chrome.divider(app)]
                strips.append(self._chrome.get(leaf, {}).get(y - area.y) or _approximate(row, area.width))
                x = area.x + area.width
        return Strip.join(strips)
