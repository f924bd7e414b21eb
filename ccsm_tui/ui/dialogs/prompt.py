from collections.abc import Awaitable, Callable

from textual.app import ComposeResult
from textual.widgets import Input

from ccsm_tui.ui.dialogs.base import Answer, Dialog, Field


class Prompt(Dialog[Answer]):
    """Asks for one line, and stays open until `submit` accepts it."""

    DEFAULT_CSS = "Prompt > #box { width: 60; padding: 1 2; }"

    def __init__(self, title: str, value: str, submit: Callable[[str], Awaitable[Answer]]) -> None:
        super().__init__(title, "Enter ok · Esc cancel")
        self._value, self._submit = value, submit

    def body(self) -> ComposeResult:
        yield Field(self._value)

    async def on_input_submitted(self, event: Input.Submitted) -> None:
        await self.attempt(self._submit(event.value))
