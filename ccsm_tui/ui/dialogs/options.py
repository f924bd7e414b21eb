"""A few options side by side."""

from collections.abc import Collection, Sequence

from textual import events
from textual.binding import Binding
from textual.content import Content
from textual.message import Message
from textual.style import Style
from textual.widget import Widget

from ccsm_tui.text import one_line

_PAD = "\N{NO-BREAK SPACE}"


class OneOf(Widget, can_focus=True):
    ALLOW_SELECT = False
    BINDINGS = [Binding("left", "move(-1)"), Binding("right", "move(1)"), Binding("space", "press")]
    DEFAULT_CSS = "OneOf { height: auto; }"

    class Changed(Message):
        pass

    def __init__(self, names: Sequence[str], chosen: str, dim: Collection[str] = ()) -> None:
        super().__init__()
        self._names, self.chosen, self._dim = list(names), chosen, dim

    def _label(self, name: str) -> tuple[str, Style]:
        return f"{_PAD}{one_line(name)}{_PAD}", Style(reverse=name == self.chosen, dim=name in self._dim)

    def render(self) -> Content:
        labels = ((name, *self._label(name)) for name in self._names)
        return Content(" ").join(
            Content(text).stylize(style + Style.from_meta({"name": name})) for name, text, style in labels
        )

    def _choose(self, name: str) -> None:
        self.chosen = name
        self.refresh()
        self.post_message(self.Changed())

    def action_move(self, by: int) -> None:
        self._choose(self._names[(self._names.index(self.chosen) + by) % len(self._names)])

    def action_press(self) -> None:
        self.action_move(1)

    def on_click(self, event: events.Click) -> None:
        if name := event.style.meta.get("name"):
            self._click(name)

    def _click(self, name: str) -> None:
        self._choose(name)


class AnyOf(OneOf):
    """`chosen` is where the cursor is."""

    def __init__(self, ticks: dict[str, bool]) -> None:
        super().__init__(list(ticks), next(iter(ticks), ""))
        self._ticks = dict(ticks)

    @property
    def ticked(self) -> list[str]:
        return [name for name, is_ticked in self._ticks.items() if is_ticked]

    def _label(self, name: str) -> tuple[str, Style]:
        text = f"{_PAD}{'■' if self._ticks[name] else '□'}{_PAD}{one_line(name)}{_PAD}"
        return text, Style(reverse=self.has_focus and name == self.chosen)

    def action_press(self) -> None:
        self._click(self.chosen)

    def _click(self, name: str) -> None:
        self._ticks[name] = not self._ticks[name]
        self._choose(name)
