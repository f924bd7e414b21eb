"""The styles of what ccsm draws itself, by role."""

from rich.style import Style

from ccsm_tui.protocol.rows import Status

# State shows by shape as well as by colour.
GLYPHS: dict[Status, str] = {
    "starting": "◌",
    "working": "●",
    "waiting": "▲",
    "done": "✓",
    "idle": "○",
    "error": "✗",
    "asleep": "z",
    "stopped": "·",
}


class Look:
    """Uses only the terminal's own sixteen colours, so it suits light and dark alike."""

    def __init__(self) -> None:
        self.plain = Style()
        self.muted = Style(dim=True)
        self.strong = Style(bold=True)
        self.accent = Style(color="cyan", bold=True)
        self.border = Style(dim=True)
        self.selected = Style(reverse=True)
        self.problem = Style(color="red")
        self.notice = Style(color="yellow")
        colours = {"working": "cyan", "waiting": "yellow", "done": "green", "error": "red"}
        self.status = {status: Style(color=colours.get(status), dim=status not in colours) for status in GLYPHS}
