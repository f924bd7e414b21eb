"""The list of sessions."""

from typing import TYPE_CHECKING

from rich.text import Text
from textual import events
from textual.strip import Strip
from textual.widget import Widget

from ccsm_tui.protocol.layout import SessionKey
from ccsm_tui.terminal.keys import Key
from ccsm_tui.text import one_line
from ccsm_tui.ui.lines import spread, strip_of
from ccsm_tui.ui.look import GLYPHS

if TYPE_CHECKING:
    from ccsm_tui.ui.app import CcsmApp


class Sidebar(Widget):
    ALLOW_SELECT = False
    KEY_HINTS = (("↑↓", "move"), ("Enter", "open"), ("Esc", "back"))

    def __init__(self, app: "CcsmApp") -> None:
        super().__init__()
        self._ccsm = app
        self.has_keyboard = False
        # The sessions from top to bottom, which is also the order of "next" and "previous".
        self.order: list[SessionKey] = []
        self._top = 0
        self._followed: SessionKey | None = None

    def redraw(self) -> None:
        app = self._ccsm
        self.order = sorted(key for key, row in app.fleet.rows.items() if not row.archived)
        if app.panes.focused != self._followed and app.panes.focused in self.order:
            self._followed, line = app.panes.focused, self.order.index(app.panes.focused)
            self._top = max(line - self._room() + 1, min(self._top, line))
        self._scroll(0)

    def _room(self) -> int:
        return max(1, self._ccsm.size.height - 2)

    def _scroll(self, lines: int) -> None:
        self._top = max(0, min(self._top + lines, len(self.order) - self._room()))
        self.refresh()

    def _key_at(self, y: int) -> SessionKey | None:
        return self.order[self._top + y - 1] if 0 < y <= len(self.order) - self._top else None

    def take_key(self, key: Key) -> bool:
        """False if it is not one of the sidebar's own; the keys that follow the prefix then work without it."""
        app, steps = self._ccsm, {"up": -1, "down": 1}
        if key.chord in steps:
            app.step(steps[key.chord])
        elif key.chord in ("enter", "escape"):
            app.focus_sidebar(False)
            if key.chord == "enter" and app.panes.focused:
                app.resume(app.panes.focused)
        else:
            return False
        return True

    def on_click(self, event: events.Click) -> None:
        if key := self._key_at(event.y):
            self._ccsm.go_to(key)
            self._ccsm.resume(key)

    def on_mouse_scroll_up(self) -> None:
        self._scroll(-3)

    def on_mouse_scroll_down(self) -> None:
        self._scroll(3)

    def render_line(self, y: int) -> Strip:
        app, look, width = self._ccsm, self._ccsm.look, self.size.width - 1
        line, style = Text(), None
        if y == 0:
            line = Text.assemble((" ccsm", look.strong), (f" · {one_line(app.settings.machine_name)}", look.muted))
        elif key := self._key_at(y):
            row = app.fleet.rows[key]
            is_shown = key == app.panes.focused
            name_style = look.accent if is_shown else look.plain if row.is_running else look.muted
            left = Text.assemble(
                ("▌" if is_shown else " ", look.accent),
                (f"{row.index:>2} ", look.muted),
                (f"{GLYPHS[row.status]} ", look.status[row.status]),
                (row.name, name_style),
            )
            line = spread(left, Text(f" {one_line(row.cli)[:8]} ", look.muted), width)
            style = look.selected if is_shown and self.has_keyboard else None
        return Strip.join([strip_of(line, width, style), strip_of(Text("│"), 1, look.border)])


def sidebar_width(window_columns: int) -> int:
    return 34 if window_columns >= 130 or window_columns < 70 else 28 if window_columns >= 100 else 25
