"""The bottom line: the keys that work now, or a passing message."""

from collections.abc import Iterable
from functools import lru_cache
from typing import TYPE_CHECKING

from rich.text import Text
from textual.geometry import Region
from textual.strip import Strip
from textual.timer import Timer

from ccsm_tui.text import one_line
from ccsm_tui.ui.lines import Lines, strip_of
from ccsm_tui.ui.look import Look

if TYPE_CHECKING:
    from ccsm_tui.ui.app import CcsmApp

_MESSAGE_SECONDS = 4
_AT_REST = ("new_session", "import_history", "next_waiting", "zoom", "detach")
_AFTER_PREFIX = (*_AT_REST, "go_to", "sidebar", "palette", "split_right", "scrollback", "stop", "rename")
_IN_SIDEBAR = ("filter", "move", "archive_view", "rename", "stop")
Hints = tuple[tuple[str, str], ...]


class Footer(Lines):
    def __init__(self, app: "CcsmApp") -> None:
        super().__init__(app)
        self._message = ""
        self._message_timer: Timer | None = None

    def flash(self, message: str) -> None:
        if self._message_timer:
            self._message_timer.stop()
        self._message = one_line(message)
        self._message_timer = self.set_timer(_MESSAGE_SECONDS, lambda: self.flash("")) if message else None
        self.redraw()

    def redraw(self) -> None:
        app, look, (width, height) = self._ccsm, self._ccsm.look, self._ccsm.size
        prefix = f" {app.keymap.prefix_label} "
        if app.router.prefix_pressed:
            others = [name for name, action in app.actions.items() if action.hint and name not in _AFTER_PREFIX]
            strip = _keys(prefix, True, (("1-9", "index"), *self._hints((*_AFTER_PREFIX, *others))), width, look)
        elif line := (app.router.digits and f"Go to {app.router.digits}…") or self._message or app.panes.hint:
            strip = strip_of(Text(f" {line}", look.notice), width, look.base)
        elif app.sidebar.has_keyboard:
            actions = () if app.sidebar.is_typing else self._hints(_IN_SIDEBAR)
            strip = _keys("", False, (*app.sidebar.key_hints, *actions), width, look)
        else:
            strip = _keys(prefix, False, self._hints(_AT_REST), width, look)
        self.show([strip], Region(0, height - 1, width, 1))

    def _hints(self, action_ids: Iterable[str]) -> Hints:
        app, names = self._ccsm, [*(name for name in action_ids if name != "help"), "help"]
        return tuple((key, app.actions[name].hint) for name in names for key in app.keymap.keys_after_prefix(name)[:1])


@lru_cache(maxsize=8)
def _keys(prefix: str, is_pressed: bool, hints: Hints, width: int, look: Look) -> Strip:
    """As many as fit, and always the last, which is the help."""
    texts = [Text.assemble(" ", (key, look.strong), (f" {hint} ", look.muted)) for key, hint in hints]
    while len(texts) > 1 and len(prefix) + sum(text.cell_len for text in texts) > width:
        del texts[-2]
    start = Text(prefix, look.accent + look.selected if is_pressed else look.accent)
    return strip_of(Text().join([start, *texts]), width, look.base)
