"""The bars of a workspace or worktree that is being made, with cancel and retry."""

from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding
from textual.widgets import Static

from ccsm_tui.errors import CcsmError
from ccsm_tui.protocol.link import Link
from ccsm_tui.protocol.places import CancelPreparing, Preparing, Step
from ccsm_tui.text import bar, one_line
from ccsm_tui.ui.dialogs.base import Answer, Dialog

if TYPE_CHECKING:
    from ccsm_tui.ui.app import CcsmApp

_LONGEST_NAME = 20


class PreparingDialog(Dialog[Answer]):
    BINDINGS = [Binding("r,enter", "retry")]
    DEFAULT_CSS = """
    PreparingDialog {
        & > #box { padding: 1 2; }
        #steps { text-wrap: nowrap; text-overflow: ellipsis; }
        #problem { margin-top: 1; }
    }
    """

    def __init__(self, app: "CcsmApp", title: str, link: Link, work: Callable[[], Awaitable[Answer]]) -> None:
        super().__init__(title, "Esc cancel")
        self._ccsm, self._link, self._work = app, link, work
        self._steps = Static(id="steps")
        self._is_at_work = self._is_cancelled = False

    def body(self) -> ComposeResult:
        yield self._steps

    def on_mount(self) -> None:
        self.action_retry()

    def action_retry(self) -> None:
        if not self._is_at_work:
            self._is_at_work = True
            self.show_problem(None)
            self.show_keys("Esc cancel")
            self._ccsm.spawn(self._attempt())

    async def _attempt(self) -> None:
        stop_listening = self._link.listen(Preparing, lambda event: self._draw(event.steps))
        try:
            self.answer(await self._work())
        except CcsmError as error:
            if self._is_cancelled:
                self.answer(None)
            self.show_problem(error)
            self.show_keys("r retry · Esc back")
        finally:
            stop_listening()
            self._is_at_work = False

    def _draw(self, steps: list[Step]) -> None:
        look, width = self._ccsm.look, min(_LONGEST_NAME, max((len(step.name) for step in steps), default=0))
        lines = []
        for step in steps:
            ink = look.problem if step.problem else look.status["done"] if step.is_done else look.accent
            name = one_line(step.name)[:width].ljust(width)
            lines.append(Text.assemble(name, "  ", (bar(step.share, 20), ink), "  ", (step.doing, look.muted)))
        self._steps.update(Text("\n").join(lines))

    def action_cancel(self) -> None:
        if self._is_at_work:
            self._is_cancelled = True
            self._link.send(CancelPreparing())
        else:
            self.answer(None)

    def dismiss_from_outside(self) -> None:
        """A stray click must not throw away a long clone."""
