"""Which sessions this window shows, where, and what is on their screens."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from ccsm_tui.protocol.base import to_line
from ccsm_tui.protocol.layout import Area, Layout, Leaf, SessionKey
from ccsm_tui.protocol.rows import SessionRow
from ccsm_tui.protocol.windows import Frame, FramesPainted, PaneInput, SaveLayout, Show
from ccsm_tui.terminal.input_decoder import Paste, Text
from ccsm_tui.terminal.keys import Key

if TYPE_CHECKING:
    from ccsm_tui.ui.app import CcsmApp


@dataclass
class PaneScreen:
    """A pane's latest frame, with all its rows."""

    frame: Frame
    rows: dict[int, tuple[tuple[int, str], ...]] = field(default_factory=dict)


def body_of(area: Area) -> Area:
    """A pane's area without its title."""
    return Area(area.x, area.y + 1, area.width, max(0, area.height - 1))


class Panes:
    def __init__(self, app: "CcsmApp") -> None:
        self._app = app
        self.layout = Layout(Leaf())
        self.screens: dict[SessionKey, PaneScreen] = {}
        self.areas: dict[Leaf, Area] = {}
        self.previous: SessionKey | None = None
        self._last_focused: SessionKey | None = None
        self._told: dict[str, Show] = {}
        self._saved = b""

    @property
    def focused(self) -> SessionKey | None:
        return self.layout.focused.session

    @property
    def focused_row(self) -> SessionRow | None:
        return self._app.fleet.rows.get(self.focused) if self.focused else None

    @property
    def focused_size(self) -> tuple[int, int]:
        body = body_of(self.areas[self.layout.focused])
        return max(2, body.width), max(1, body.height)

    @property
    def hint(self) -> str:
        return self.screens[self.focused].frame.hint if self.focused in self.screens else ""

    @property
    def is_live(self) -> bool:
        return bool(self.focused_row and self.focused_row.is_running)

    def restore(self, layout: Layout) -> None:
        self.layout = layout
        for leaf in layout.leaves:
            row = self._app.fleet.rows.get(leaf.session) if leaf.session else None
            if row is None or row.archived:
                layout.close(leaf)
        self._saved = to_line(layout)

    def show(self, key: SessionKey) -> None:
        self.layout.show(key)
        self.update()

    def forget(self, key: SessionKey) -> None:
        """Take the session out of view. If it had the only pane, the last used one takes its place."""
        for leaf in self.layout.leaves:
            if leaf.session == key:
                self.layout.close(leaf)
                if len(self.layout.leaves) == 1 and self.focused is None:
                    leaf.session = next((other for other in self._app.fleet.by_last_use() if other != key), None)
                self.update()

    def on_rows_changed(self) -> None:
        for leaf in self.layout.leaves:
            if leaf.session and leaf.session not in self._app.fleet.rows:
                self.forget(leaf.session)

    def update(self) -> None:
        """Call after any change to the layout or to the room that it has."""
        app = self._app
        placed = self.layout.place(app.arrange_window())
        self.areas = {node: area for node, area in placed if isinstance(node, Leaf)}
        bodies = {leaf.session: body_of(area) for leaf, area in self.areas.items() if leaf.session}
        self.screens = {key: screen for key, screen in self.screens.items() if key in bodies}
        for host, link in app.fleet.links.items():
            sizes = {key.number: (max(2, a.width), max(1, a.height)) for key, a in bodies.items() if key.host == host}
            show = Show(sizes, self.focused.number if self.focused and self.focused.host == host else None)
            if show != self._told.get(host):
                self._told[host] = show
                link.send(show)
        if self.focused != self._last_focused and not app.sidebar.has_keyboard:  # its cursor only passes by
            self.previous, self._last_focused = self._last_focused, self.focused
        if (encoded := to_line(self.layout)) != self._saved:
            self._saved = encoded
            app.fleet.local.send(SaveLayout(self.layout))
        app.redraw()

    def tell_again(self, host: str) -> None:
        self._told.pop(host, None)
        self.update()

    def take_frame(self, host: str, frame: Frame) -> None:
        key = SessionKey(host, frame.session)
        if any(leaf.session == key for leaf in self.areas):
            old = self.screens.get(key)
            is_whole = old is None or old.frame.size != frame.size or old.frame.title != frame.title
            rows = old.rows if old and old.frame.size == frame.size else {}
            rows.update(frame.rows)
            self.screens[key] = PaneScreen(frame, rows)
            self._app.stage.paint_rows(key, None if is_whole else [y for y, _ in frame.rows])
            if frame.hint != (old.frame.hint if old else ""):
                self._app.footer.redraw()
        if frame.confirm:
            self._app.fleet.links[host].send(FramesPainted())

    def take_input(self, event: Key | Text | Paste) -> None:
        if (key := self.focused) is None:
            return
        if event == Key("enter") and not self.is_live and not self.hint:
            self._app.resume(key)
            return
        message = PaneInput(key.number)
        if isinstance(event, Key):
            message.key = event
        elif isinstance(event, Paste):
            message.paste = event.text
        else:
            message.text = event.text
        self._app.fleet.links[key.host].send(message)
