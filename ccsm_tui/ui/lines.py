"""Drawing one line of text for Textual's line API."""

from rich.console import Console
from rich.style import Style
from rich.text import Text
from textual.strip import Strip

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
