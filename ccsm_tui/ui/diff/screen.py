"""A list of the changed files, beside the diff of them all."""

from typing import TYPE_CHECKING

from rich.cells import cell_len
from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.binding import Binding
from textual.strip import Strip
from textual.widget import Widget

from ccsm_tui.protocol.places import Diff
from ccsm_tui.text import counted, one_line
from ccsm_tui.ui.dialogs.base import Dialog
from ccsm_tui.ui.diff.listing import Listing, counts
from ccsm_tui.ui.lines import spread, strip_of

if TYPE_CHECKING:
    from ccsm_tui.ui.app import CcsmApp

_NARROW, _WIDEST_LIST, _LINES_PER_NOTCH = 76, 36, 3


def _end_of(path: str, room: int) -> str:
    if cell_len(path) <= room:
        return path
    return "…" + next((path[at:] for at in range(len(path)) if cell_len(path[at:]) < room), "")


class _View(Widget):
    ALLOW_SELECT = False
    DEFAULT_CSS = "_View { height: 1fr; }"

    def __init__(self, app: "CcsmApp", listing: Listing) -> None:
        super().__init__()
        self._look, self.listing = app.look, listing
        self.top = self.left = 0

    @property
    def _list_width(self) -> int:
        return min(_WIDEST_LIST, self.size.width // 3) if self.size.width >= _NARROW else 0

    @property
    def _first_listed(self) -> int:
        height, here = self.size.height, self.listing.file_at(self.top)
        return max(0, min(here - height // 2, len(self.listing.files) - height))

    def go(self, line: int) -> None:
        last = max(self.listing.starts[-2], len(self.listing) - self.size.height)
        self.top = max(0, min(line, last))
        self.refresh()

    def render_line(self, y: int) -> Strip:
        look, listed = self._look, self._list_width
        margin, text, under = self.listing.line(self.top + y)
        body = strip_of(margin + text[self.left :], self.size.width - listed, look.base + under)
        return Strip.join([self._entry(self._first_listed + y, listed), body]) if listed else body

    def _entry(self, at: int, width: int) -> Strip:
        look, entry = self._look, Text()
        if at < len(self.listing.files):
            file = self.listing.files[at]
            right = counts(file.added, file.removed, look)
            name = _end_of(one_line(file.path), width - 4 - right.cell_len)
            is_here = at == self.listing.file_at(self.top)
            entry = spread(Text(f"▌{name}", look.accent) if is_here else Text(f" {name}"), right, width - 3)
        return Strip.join([strip_of(entry, width - 2, look.base), strip_of(Text("│", look.border), 2, look.base)])

    def on_click(self, event: events.Click) -> None:
        if event.x < self._list_width and (at := self._first_listed + event.y) < len(self.listing.files):
            self.go(self.listing.starts[at])

    def on_mouse_scroll_down(self) -> None:
        self.go(self.top + _LINES_PER_NOTCH)

    def on_mouse_scroll_up(self) -> None:
        self.go(self.top - _LINES_PER_NOTCH)


class DiffScreen(Dialog[None]):
    BINDINGS = [
        Binding("down,j", "scroll(1)"),
        Binding("up,k", "scroll(-1)"),
        Binding("pagedown,space,ctrl+f", "page(1)"),
        Binding("pageup,b,ctrl+b", "page(-1)"),
        Binding("home,g", "scroll(-1000000000)"),
        Binding("end,G", "scroll(1000000000)"),
        Binding("tab,n", "file(1)", priority=True),
        Binding("shift+tab,p", "file(-1)", priority=True),
        Binding("right,l", "pan(20)"),
        Binding("left,h", "pan(-20)"),
        Binding("q", "cancel"),
    ]
    DEFAULT_CSS = "DiffScreen > #box { width: 100%; height: 100%; }"

    def __init__(self, app: "CcsmApp", name: str, diff: Diff) -> None:
        added, removed = sum(file.added for file in diff.files), sum(file.removed for file in diff.files)
        files = counted(len(diff.files), "file")
        title = f"{name} · {files} · +{added:,} -{removed:,} since {diff.base}{' · cut at 30 MB' * diff.is_cut}"
        super().__init__(title, "↑↓←→ scroll · n p file · Esc close")
        self._view = _View(app, Listing(diff.files, app.look, app.is_on_dark))

    def body(self) -> ComposeResult:
        yield self._view

    def action_scroll(self, by: int) -> None:
        self._view.go(self._view.top + by)

    def action_page(self, by: int) -> None:
        self.action_scroll(by * max(1, self._view.size.height - 2))

    def action_file(self, by: int) -> None:
        view, starts = self._view, self._view.listing.starts
        here = view.listing.file_at(view.top)
        is_inside = by < 0 and view.top > starts[here]
        view.go(starts[max(0, min(here + by + is_inside, len(starts) - 2))])

    def action_pan(self, by: int) -> None:
        self._view.left = max(0, self._view.left + by)
        self._view.refresh()
