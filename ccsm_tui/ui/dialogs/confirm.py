from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal
from textual.widgets import Button, Static

from ccsm_tui.text import one_line
from ccsm_tui.ui.dialogs.base import Dialog


class Confirm(Dialog[bool]):
    BINDINGS = [Binding("y", "agree"), Binding("n", "cancel"), Binding("left,right", "app.focus_next")]
    DEFAULT_CSS = """
    Confirm {
        & > #box { width: 60; padding: 1 2; }
        Horizontal { height: 1; margin-top: 1; align-horizontal: right; }
        #box Button {
            margin-left: 2; min-width: 10; color: $foreground; background: $background; text-style: none;
            &:hover, &:focus { background: $background; background-tint: transparent; }
            &:focus { text-style: bold reverse; }
        }
    }
    """

    def __init__(self, question: str, verb: str) -> None:
        super().__init__(verb, f"y {verb.lower()} · n cancel")
        self._question, self._verb = question, verb

    def body(self) -> ComposeResult:
        yield Static(Text(one_line(self._question)))
        with Horizontal():
            yield Button(self._verb, id="agree", compact=True)
            yield Button("Cancel", compact=True)

    def action_agree(self) -> None:
        self.answer(True)

    def on_button_pressed(self, event: Button.Pressed) -> None:
        self.answer(event.button.id == "agree")
