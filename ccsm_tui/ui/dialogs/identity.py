"""The evidence for a session's conversation, and the others that it could have."""

import time

from textual.app import ComposeResult
from textual.content import Content
from textual.widgets import OptionList, Static

from ccsm_tui.protocol.safety import Evidence, Option
from ccsm_tui.text import age, one_line, short_path
from ccsm_tui.ui.dialogs.base import Dialog, Menu

NEW_CONVERSATION = ""


class IdentityDialog(Dialog[str]):
    """Answers with a GUID, or NEW_CONVERSATION."""

    DEFAULT_CSS = """
    IdentityDialog {
        & > #box { width: 96; }
        #doubt { color: $warning; margin-bottom: 1; }
        #layers { text-wrap: nowrap; text-overflow: ellipsis; margin-bottom: 1; }
        OptionList { height: auto; max-height: 35vh; }
        #guid { text-style: dim; margin-top: 1; height: 1; }
    }
    """

    def __init__(self, name: str, evidence: Evidence) -> None:
        super().__init__(f"The conversation of {name}", "↑↓ move · Enter use it · Esc close")
        self._evidence = evidence
        self._guids = [*(option.guid for option in evidence.options), NEW_CONVERSATION]

    def body(self) -> ComposeResult:
        if doubt := self._evidence.doubt:
            yield Static(Content(one_line(f"Not certain: {doubt}.")), id="doubt")
        layers = [
            Content.assemble((f"{source:<15}", "dim"), one_line(short_path(finding)))
            for source, finding in self._evidence.layers
        ]
        yield Static(Content("\n").join(layers), id="layers")
        yield Menu(*map(_line, self._evidence.options), Content("Begin a new conversation"), compact=True)
        yield Static(id="guid")

    def on_option_list_option_highlighted(self, event: OptionList.OptionHighlighted) -> None:
        guid = self._guids[event.option_index]
        self.query_one("#guid", Static).update(Content(guid or "The present one stays in this list."))

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.answer(self._guids[event.option_index])


def _line(option: Option) -> Content:
    when = "-" if option.updated is None else age(time.time() - option.updated)
    said = one_line(option.first_prompt) or ("(no transcript)" if option.updated is None else "(no prompt)")
    return Content(f"{option.role:<10}{when:>4}  {said}")
