"""The bottom line: the keys that work now, or a passing message."""

from typing import TYPE_CHECKING

from rich.text import Text
from textual.strip import Strip
from textual.timer import Timer
from textual.widget import Widget

from ccsm_tui.text import one_line
from ccsm_tui.ui.lines import strip_of

if TYPE_CHECKING:
    from ccsm_tui.ui.app import CcsmApp

_MESSAGE_SECONDS = 4
_AT_REST = ("new_session", "import_history", "next_waiting", "zoom", "detach", "help")


class Footer(Widget):
    ALLOW_SELECT = False

    def __init__(self, app: "CcsmApp") -> None:
        super().__init__()
        self._ccsm = app
        self._message = ""
        self._message_timer: Timer | None = None

    def flash(self, message: str) -> None:
        if self._message_timer:
            self._message_timer.stop()
        self._message = one_line(message)
        self._message_timer = self.set_timer(_MESSAGE_SECONDS, lambda: self.flash("")) if message else None
        self.refresh()

    def render_line(self, y: int) -> Strip:
        app, look = self._ccsm, self._ccsm.look
        prefix = f" {app.keymap.prefix_label} "
        if app.router.prefix_pressed:
            hinted = [action.id for action in app.actions.values() if action.hint]
            line = self._keys(Text(prefix, look.accent + look.selected), [("1-9", "index"), *self._hints(hinted)])
        elif self._message or app.panes.hint:
            line = Text(f" {self._message or app.panes.hint}", look.notice)
        elif app.sidebar.has_keyboard:
            line = self._keys(Text(), [*app.sidebar.KEY_HINTS, *self._hints(("rename", "stop", "help"))])
        else:
            line = self._keys(Text(prefix, look.accent), self._hints(_AT_REST))
        return strip_of(line, self.size.width)

    def _hints(self, action_ids: tuple[str, ...] | list[str]) -> list[tuple[str, str]]:
        app = self._ccsm
        return [(key, app.actions[name].hint) for name in action_ids for key in app.keymap.keys_after_prefix(name)[:1]]

    def _keys(self, line: Text, hints: list[tuple[str, str]]) -> Text:
        """As many as fit, and always the last, which is the help."""
        look = self._ccsm.look
        texts = [Text.assemble(" ", (key, look.strong), (f" {hint} ", look.muted)) for key, hint in hints]
        while len(texts) > 1 and line.cell_len + sum(text.cell_len for text in texts) > self.size.width:
            del texts[-2]
        return Text().join([line, *texts])
