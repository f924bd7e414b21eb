"""The frame that every dialog shares."""

from collections.abc import Awaitable
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, TypeVar, cast

from rich import style as rich_style
from rich.segment import Segment
from rich.text import Text
from textual import events
from textual._styles_cache import StylesCache
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical
from textual.content import Content
from textual.screen import ModalScreen
from textual.strip import Strip
from textual.style import Style
from textual.widget import Widget
from textual.widgets import Input, OptionList, Static, TextArea

from ccsm_tui.errors import CcsmError
from ccsm_tui.text import one_line

if TYPE_CHECKING:
    from ccsm_tui.ui.app import CcsmApp

Answer = TypeVar("Answer")


def holding_input(widget: Widget) -> AbstractContextManager[None]:
    """What the user types meanwhile waits, so that it goes to whatever is on screen afterwards."""
    return cast("CcsmApp", widget.app).router.working()


class Field(Input):
    """One line of input, with a cursor that does not blink."""

    def __init__(self, value: str = "", placeholder: str = "", id: str | None = None) -> None:
        super().__init__(value, placeholder, id=id, compact=True)
        self.cursor_blink = False

    @property
    def _value(self) -> Text:
        """As it is drawn. A path can hold anything."""
        return Text(one_line(self.value), no_wrap=True, overflow="ignore", end="")

    def on_paste(self, event: events.Paste) -> None:
        """Before Textual's own handler, which keeps only the first line."""
        event.text = " ".join(filter(None, event.text.splitlines()))


class Menu(OptionList):
    """A list whose cursor shows in reverse, which suits any terminal's colours but which Textual leaves out."""

    def fit(self, most: int, beside: int) -> None:
        """Be no taller than the window leaves room for, or the cursor could move out of sight."""
        self.styles.max_height = max(1, min(most, self.app.size.height - beside))

    def get_visual_style(self, *component_classes: str, partial: bool = False) -> Style:
        style = super().get_visual_style(*component_classes, partial=partial)
        is_reversed = any(self.get_component_styles(name).text_style.reverse for name in component_classes)
        return style + Style(reverse=True) if is_reversed else style

    def render_line(self, y: int) -> Strip:
        strip = super().render_line(y)
        if not any(segment.style and segment.style.reverse for segment in strip):
            return strip
        # Reversed, dim text would be a dark patch in the bar.
        return Strip(Segment.apply_style(strip, post_style=rich_style.Style(dim=False)), strip.cell_length)


class Dialog(ModalScreen[Answer | None]):
    """Subclasses give `body`. Esc answers None, and so does a click outside unless a long text would be lost."""

    BINDINGS = [Binding("escape,ctrl+c", "cancel", "Cancel", priority=True)]
    DEFAULT_CSS = """
    Dialog {
        align: center middle;
        background: transparent;
        & > #box {
            width: 76; max-width: 100%; height: auto; max-height: 100%;
            padding: 0 1; color: $foreground; background: $background;
            border: round $secondary;
            border-title-style: bold; border-subtitle-color: $foreground; border-subtitle-style: dim;
        }
        #problem { dock: bottom; color: $error; display: none; }
        Input, Input:ansi, OptionList { color: $foreground; background: $background; border: none; padding: 0; }
        Input:ansi > .input--placeholder, Input:ansi > .input--suggestion, TextArea > .text-area--placeholder {
            color: $foreground; text-style: dim;
        }
        Input > .input--cursor, Input:ansi > .input--cursor {
            color: $foreground; background: $background; text-style: reverse;
        }
        OptionList { text-wrap: nowrap; text-overflow: ellipsis; scrollbar-size-vertical: 1; }
        OptionList > .option-list--option-highlighted, OptionList:focus > .option-list--option-highlighted {
            color: $foreground; background: $background; text-style: reverse;
        }
    }
    """

    def __init__(self, title: str, keys: str) -> None:
        super().__init__()
        self._heading, self._keys = title, keys

    def body(self) -> ComposeResult:
        raise NotImplementedError

    def compose(self) -> ComposeResult:
        with Vertical(id="box") as box:
            box.border_title, box.border_subtitle = Content(one_line(self._heading)), Content(self._keys)
            yield from self.body()
            yield Static(id="problem")

    def on_unmount(self) -> None:
        # This cache is keyed on its instance, so it keeps what the last 1,024 widgets drew: about 100 MB.
        StylesCache.get_inner_outer.cache_clear()

    def action_cancel(self) -> None:
        self.answer(None)

    def answer(self, value: Answer | None) -> None:
        if self.is_active:
            self.dismiss(value)

    def on_click(self, event: events.Click) -> None:
        # The click may have been meant only to bring the terminal to the front.
        if event.widget is self and not any(area.text and not area.read_only for area in self.query(TextArea)):
            self.dismiss_from_outside()

    def dismiss_from_outside(self) -> None:
        self.answer(None)

    def show_keys(self, keys: str) -> None:
        self.query_one("#box").border_subtitle = Content(keys)

    def show_problem(self, error: CcsmError | None) -> None:
        problem = self.query_one("#problem", Static)
        problem.update(Text(one_line(str(error))))
        problem.display = error is not None

    async def attempt(self, work: Awaitable[Answer]) -> None:
        """Answer with the result; or stay open, with what was typed, and say what went wrong."""
        try:
            with holding_input(self):
                self.answer(await work)
        except CcsmError as error:
            self.show_problem(error)
