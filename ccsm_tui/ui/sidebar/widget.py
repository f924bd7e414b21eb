"""The sidebar on screen: its cursor, its scrolling and its mouse."""

import time
from typing import TYPE_CHECKING

from textual import events
from textual.geometry import Region
from textual.timer import Timer

from ccsm_tui.protocol.folders import Folder
from ccsm_tui.protocol.layout import SessionKey
from ccsm_tui.terminal.keys import Key
from ccsm_tui.ui.lines import Lines
from ccsm_tui.ui.sidebar import drawing, editing
from ccsm_tui.ui.sidebar.outline import Detail, Entry, Heading, Outline

if TYPE_CHECKING:
    from ccsm_tui.ui.app import CcsmApp

_LINES_PER_NOTCH = 3


def sidebar_width(window_columns: int) -> int:
    return next(
        width for least, width in ((130, 38), (110, 34), (90, 29), (70, 25), (0, 38)) if window_columns >= least
    )


class Sidebar(Lines):
    def __init__(self, app: "CcsmApp") -> None:
        super().__init__(app)
        self.has_keyboard = False
        self.folders: list[Folder] = []
        self.filter_text: str | None = None
        self.is_typing = self.shows_archive = False
        self.outline = Outline(app.fleet, [], set(), "", False)
        self.folded_hosts: set[str] = set()
        # Set while the cursor is on a folder; otherwise it is on the session in the focused pane.
        self.heading: Heading | None = None
        self._top = 0
        self._followed: Entry | None = None
        self._pressed: Entry | None = None
        self._drop_target: Entry | None = None
        self._clock: Timer | None = None

    @property
    def order(self) -> list[SessionKey]:
        """The sessions from top to bottom, which is also the order of "next" and "previous"."""
        return [entry for entry in self.outline.entries if isinstance(entry, SessionKey)]

    @property
    def cursor(self) -> Entry | None:
        return self.heading or self._ccsm.panes.focused

    @property
    def key_hints(self) -> list[tuple[str, str]]:
        return editing.key_hints(self)

    def take_key(self, key: Key) -> bool:
        """False if it is not one of the sidebar's own; the keys that follow the prefix then work without it."""
        return editing.take_key(self._ccsm, key)

    def set_keyboard(self, has_keyboard: bool) -> None:
        self.has_keyboard = has_keyboard
        if not has_keyboard:
            self.filter_text = self.heading = None
            self.is_typing = self.shows_archive = False

    def go_to(self, entry: Entry) -> None:
        """Move the cursor. A session is shown, but never started."""
        self.heading = entry if isinstance(entry, Heading) else None
        if isinstance(entry, SessionKey):
            self._ccsm.panes.show(entry)
        else:
            self.redraw()

    def redraw(self) -> None:
        self.outline = Outline(
            self._ccsm.fleet, self.folders, self.folded_hosts, self.filter_text or "", self.shows_archive
        )
        if self.heading not in self.outline.entries:
            self.heading = None
        if self.cursor != self._followed and self.cursor in self.outline.entries:
            self._followed, line = self.cursor, self.outline.lines.index(self.cursor)
            self._top = max(line - self._room() + 2, min(self._top, line - 1))
        self._scroll(0)

    def _room(self) -> int:
        return max(1, self._ccsm.size.height - 2)

    def _scroll(self, by: int) -> None:
        self._top = max(0, min(self._top + by, len(self.outline.lines) - self._room()))
        self._draw()

    def _draw(self) -> None:
        app, look, rows = self._ccsm, self._ccsm.look, self._ccsm.fleet.rows
        width = min(app.size.width, sidebar_width(app.size.width))
        lines = self.outline.lines[self._top : self._top + self._room()]
        in_view = [rows[line] for line in lines if isinstance(line, SessionKey)]
        columns = drawing.columns_for(in_view, width)
        highlighted = self._drop_target or (self.cursor if self.has_keyboard else None)
        strips = [drawing.draw(drawing.header(app, self.filter_text, self.is_typing, self.shows_archive), width, look)]
        for line in lines:
            if isinstance(line, Heading):
                members = [rows[key] for key in self.outline.members[line.name]]
                drawn = drawing.heading(
                    f"@{line.host}" if line.host else line.name, line.name in self.outline.collapsed, members, look
                )
            elif isinstance(line, Detail) and isinstance(line.key, Heading):
                drawn = drawing.trouble(app.fleet.troubles[line.key.host], look)
            elif isinstance(line, Detail) and isinstance(line.key, SessionKey):
                drawn = drawing.detail(rows[line.key], look)
            elif isinstance(line, SessionKey):
                drawn = drawing.session(rows[line], line == app.panes.focused, columns, width, look)
                drawn = drawing.faded(drawn, look) if line.host in app.fleet.troubles else drawn
            strips.append(drawing.draw(drawn, width, look, line == highlighted))
        if not lines and (self.filter_text or self.shows_archive):
            strips.append(drawing.draw((((" Nothing here", look.muted),), ()), width, look))
        strips += [drawing.draw(((), ()), width, look)] * (self._room() + 1 - len(strips))
        self.show(strips, Region(0, 0, width, len(strips)))
        self._keep_ages_current(max((row.status_since for row in in_view), default=0))

    def _keep_ages_current(self, latest_change: float) -> None:
        def tick() -> None:
            self._clock = None
            self._draw()

        if self._clock is None and latest_change:
            self._clock = self.set_timer(30 if time.time() - latest_change < 3600 else 120, tick)

    def _entry_at(self, y: int) -> Entry | None:
        line = self.outline.lines[self._top + y - 1] if 0 < y <= len(self.outline.lines) - self._top else None
        return line.key if isinstance(line, Detail) else line

    def on_mouse_down(self, event: events.MouseDown) -> None:
        self._pressed = self._entry_at(event.y) if event.button == 1 else None
        self.capture_mouse(self._pressed is not None)

    def on_mouse_move(self, event: events.MouseMove) -> None:
        if self._pressed:
            self._scroll(-1 if event.y < 1 else 1 if event.y > self._room() else 0)
            self._drop_target = self._entry_at(event.y)
            self._draw()

    def on_mouse_up(self, event: events.MouseUp) -> None:
        pressed, target = self._pressed, self._entry_at(event.y) if event.x < self.size.width else None
        self._pressed = self._drop_target = None
        self.release_mouse()
        if pressed and target == pressed:
            editing.open_entry(self._ccsm, pressed)
        elif pressed and target and pressed in self.outline.entries:
            editing.drop(self._ccsm, pressed, target)
        self._draw()

    def on_mouse_scroll_up(self) -> None:
        self._scroll(-_LINES_PER_NOTCH)

    def on_mouse_scroll_down(self) -> None:
        self._scroll(_LINES_PER_NOTCH)
