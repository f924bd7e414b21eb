"""Reading or editing a text of many lines."""

from textual.app import ComposeResult
from textual.binding import Binding
from textual.content import Content
from textual.widgets import Static, TextArea

from ccsm_tui.text import lines_as_text, one_line
from ccsm_tui.ui.dialogs.base import Dialog


class Editor(Dialog[bool]):
    """`text` holds the edits, whatever the answer."""

    BINDINGS = [Binding("ctrl+s", "accept", priority=True)]
    DEFAULT_CSS = """
    Editor {
        & > #box { width: 120; height: 90%; }
        TextArea, TextArea:ansi { height: 1fr; margin-top: 1; background: $background; scrollbar-size-vertical: 1; }
        TextArea > .text-area--cursor { color: $foreground; background: $background; text-style: reverse; }
        #explanation { text-style: dim; }
    }
    """

    def __init__(self, title: str, explanation: str, text: str, verb: str | None) -> None:
        """With no verb for accepting it, it can only be read."""
        super().__init__(title, f"Ctrl+S {verb} · Esc cancel" if verb else "Esc close")
        self._explanation, self._given, self._shown = explanation, text, lines_as_text(text).expandtabs(4)
        self._area = TextArea(self._shown, compact=True, highlight_cursor_line=False, read_only=not verb)
        self._area.cursor_blink = False

    @property
    def text(self) -> str:
        return self._given if self._area.text == self._shown else self._area.text

    def body(self) -> ComposeResult:
        yield Static(Content(one_line(self._explanation)), id="explanation")
        yield self._area

    def action_accept(self) -> None:
        self.answer(True)
