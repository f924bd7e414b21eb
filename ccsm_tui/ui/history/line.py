from rich.text import Text
from textual.strip import Strip
from textual.widget import Widget

from ccsm_tui.ui.lines import spread, strip_of


class Line(Widget):
    """Text at the two ends of one line. Unlike a Static, it changes without the screen being laid out again."""

    ALLOW_SELECT = False
    DEFAULT_CSS = "Line { height: 1; }"

    def __init__(self) -> None:
        super().__init__()
        self._ends = (Text(), Text())

    def show(self, left: Text, right: Text) -> None:
        self._ends = (left, right)
        self.refresh()

    def render_line(self, y: int) -> Strip:
        return strip_of(spread(*self._ends, self.size.width), self.size.width, self.rich_style)
