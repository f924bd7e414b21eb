"""Lines of text that ccsm draws itself."""

from typing import TYPE_CHECKING

from rich.console import Console
from rich.style import Style
from rich.text import Text
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

if TYPE_CHECKING:
    from ccsm_tui.ui.app import CcsmApp

_CONSOLE = Console()


def strip_of(text: Text, width: int, style: Style | None = None) -> Strip:
    """Exactly `width` cells: cut with an ellipsis, or padded."""
    line = Text(style=style or "").append_text(text)
    line.truncate(width, overflow="ellipsis", pad=True)
    return Strip(line.render(_CONSOLE, end="")).apply_style(style or Style()).adjust_cell_length(width)


def spread(left: Text, right: Text, width: int) -> Text:
    """`left` and `right` at the two ends of a line. `left` gives way."""
    line = left.copy()
    line.truncate(max(0, width - right.cell_len), overflow="ellipsis", pad=True)
    return line.append_text(right)


class Lines(Widget):
    """Shows a list of strips. Like the stage, it writes changes straight to the terminal unless it is covered."""

    ALLOW_SELECT = False

    def __init__(self, app: "CcsmApp") -> None:
        super().__init__()
        self._ccsm = app
        self._strips: list[Strip] = []

    def show(self, strips: list[Strip], place: Region) -> None:
        old, self._strips = self._strips, strips
        changed = [y for y, strip in enumerate(strips) if y >= len(old) or (strip is not old[y] and strip != old[y])]
        if not changed or not self.display:
            return
        app = self._ccsm
        if app.is_stage_covered or self.region != place:
            self.refresh()
        else:
            at = (f"\x1b[{place.y + y + 1};{place.x + 1}H{strips[y].render(app.console)}" for y in changed)
            app.terminal.write("\x1b[m" + "".join(at))

    def render_lines(self, crop: Region) -> list[Strip]:
        strips = (self._strips[y] if y < len(self._strips) else Strip([]) for y in crop.line_range)
        return [strip.crop_extend(crop.x, crop.right, self._ccsm.look.base) for strip in strips]
