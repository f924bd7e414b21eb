"""Pick one of many by typing. Unlike Textual's palette, it keeps step with the keys: Enter can be typed ahead."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Generic

from textual.app import ComposeResult
from textual.binding import Binding
from textual.content import Content
from textual.fuzzy import FuzzySearch
from textual.widgets import Input, OptionList

from ccsm_tui.text import one_line
from ccsm_tui.ui.dialogs.base import Answer, Dialog, Field, Menu

_MOST_SHOWN = 200
_WIDEST_LABEL, _ROOM_FOR_DETAIL = 44, 15


@dataclass
class Choice(Generic[Answer]):
    label: str
    detail: str
    value: Answer


class Chooser(Dialog[Answer]):
    CLOSES_ON_PREFIX = True  # it holds nothing that could be lost
    BINDINGS = [
        Binding("down,tab,ctrl+n", "move('cursor_down')", priority=True),
        Binding("up,shift+tab,ctrl+p", "move('cursor_up')", priority=True),
        Binding("pagedown", "move('page_down')", priority=True),
        Binding("pageup", "move('page_up')", priority=True),
    ]
    DEFAULT_CSS = """
    Chooser {
        align: center top;
        & > #box { margin-top: 2; }
        OptionList { margin-top: 1; }
    }
    """

    def __init__(
        self,
        title: str,
        choices: Sequence[Choice[Answer]],
        from_text: Callable[[str], Choice[Answer]] | None = None,
        start_at: int = 0,
    ) -> None:
        """With `from_text`, what is typed can itself be chosen."""
        super().__init__(title, "↑↓ move · Enter choose · Esc cancel")
        self._choices, self._from_text, self._start_at = choices, from_text, start_at
        self._shown: list[Choice[Answer]] = []
        self._list = Menu(compact=True)
        self._list.can_focus = False

    def body(self) -> ComposeResult:
        self._filter("")
        self.on_resize()
        yield Field(placeholder="Type to filter")
        yield self._list

    def on_resize(self) -> None:
        self._list.fit(16, beside=6)

    def _filter(self, query: str) -> None:
        words, fuzzy = query.casefold().split(), FuzzySearch()

        def rank(choice: Choice[Answer]) -> int:
            label = choice.label.casefold()
            tests = (
                words[:1] and set(words) <= set(label.split()),
                all(word in label for word in words),
                all(word in f"{label} {choice.detail.casefold()}" for word in words),
            )
            found = next((place for place, passed in enumerate(tests) if passed), None)
            return found if found is not None else 3 if fuzzy.match(query[:40], choice.label)[0] else -1

        ranked = sorted(
            ((rank(choice), choice) for choice in self._choices),
            key=lambda item: (item[0], len(item[1].label) * bool(words)),
        )
        self._shown = [choice for place, choice in ranked if place >= 0][:_MOST_SHOWN]
        is_new = all(choice.label.casefold() != query.strip().casefold() for choice in self._shown)
        if self._from_text and words and is_new:
            self._shown.append(self._from_text(query.strip()))
        labels = [Content(one_line(choice.label)) for choice in self._shown]
        widest = min(_WIDEST_LABEL, self.app.size.width - _ROOM_FOR_DETAIL)
        width = min(widest, max((label.cell_length for label in labels), default=0))
        self._list.set_options(
            Content.assemble(label, " " * max(2, width + 2 - label.cell_length), (one_line(choice.detail), "dim"))
            for label, choice in zip(labels, self._shown, strict=True)
        )
        self._list.highlighted = (0 if words else self._start_at) if self._shown else None

    def on_input_changed(self, event: Input.Changed) -> None:
        self._filter(event.value)

    def on_input_submitted(self) -> None:
        if self._list.highlighted is not None:
            self.answer(self._shown[self._list.highlighted].value)

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.answer(self._shown[event.option_index].value)

    async def action_move(self, action: str) -> None:
        await self._list.run_action(action)
