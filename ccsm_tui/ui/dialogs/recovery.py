"""Reading and editing the recovery prompt before a new conversation begins with it."""

from textual.app import ComposeResult
from textual.binding import Binding
from textual.content import Content
from textual.widgets import Static, TextArea

from ccsm_tui.protocol.safety import RecoveryPrompt
from ccsm_tui.text import one_line, short_path
from ccsm_tui.ui.dialogs.base import Dialog

_EXPLANATION = "The transcript is gone. A new conversation can begin with this prompt, which you can edit."


class RecoveryDialog(Dialog[bool]):
    """`text` holds the edits, whether or not the answer is to start."""

    BINDINGS = [Binding("ctrl+s", "start", priority=True)]
    DEFAULT_CSS = """
    RecoveryDialog {
        & > #box { width: 120; height: 90%; }
        TextArea { height: 1fr; margin: 1 0; background: $background; scrollbar-size-vertical: 1; }
        TextArea > .text-area--cursor { color: $foreground; background: $background; text-style: reverse; }
        #path { text-style: dim; text-wrap: nowrap; text-overflow: ellipsis; }
    }
    """

    def __init__(self, name: str, prompt: RecoveryPrompt) -> None:
        super().__init__(f"Recover {name}", "Ctrl+S start with it · Esc later")
        self._path = prompt.path
        safe = "\n".join(map(one_line, prompt.text.expandtabs(4).split("\n")))
        self._editor = TextArea(safe, compact=True, highlight_cursor_line=False)
        self._editor.cursor_blink = False
        self._given, self._shown = prompt.text, safe

    @property
    def text(self) -> str:
        return self._given if self._editor.text == self._shown else self._editor.text

    def body(self) -> ComposeResult:
        yield Static(Content(_EXPLANATION))
        yield self._editor
        yield Static(Content(one_line(short_path(self._path))), id="path")

    def action_start(self) -> None:
        self.answer(True)
