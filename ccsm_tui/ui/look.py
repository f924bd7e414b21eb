"""A theme, as styles by role for what ccsm draws itself and as variables for Textual's widgets."""

import dataclasses
import itertools

from rich.style import Style
from textual import theme as textual_themes

from ccsm_tui.protocol.rows import Status
from ccsm_tui.store.themes import Theme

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
_serial_numbers = itertools.count()


def _ink(colour: str) -> Style:
    return Style(color=None if colour.lower() == "default" else colour.lower())


def _css(colour: str) -> str:
    return colour if colour.startswith("#") else f"ansi_{colour.lower()}"


class Look:
    def __init__(self, theme: Theme, is_colourless: bool) -> None:
        self.theme, self.is_colourless = theme, is_colourless
        # Under everything that ccsm draws. Panes keep the terminal's own background.
        self.base = _ink(theme.foreground) + Style(bgcolor=_ink(theme.background).color)
        self.plain = Style()
        self.muted = self.border = _ink(theme.muted) or Style(dim=True)
        self.strong = Style(bold=True)
        self.accent = _ink(theme.accent) + self.strong
        self.selected = Style(reverse=True)
        self.problem = _ink(theme.error)
        self.notice = _ink(theme.waiting)
        self.status = {
            status: _ink(getattr(theme, status)) if hasattr(theme, status) else self.muted for status in GLYPHS
        }

    def for_textual(self) -> textual_themes.Theme:
        theme = self.theme
        # Always an "ansi" theme, or Textual would replace the panes' sixteen colours with its own.
        basis = textual_themes.BUILTIN_THEMES["ansi-dark" if theme.dark else "ansi-light"]
        paper, ink, accent = _css(theme.background), _css(theme.foreground), _css(theme.accent)
        variables = dict.fromkeys(("scrollbar", "scrollbar-hover", "scrollbar-active"), accent)
        variables |= {f"scrollbar-background{state}": paper for state in ("", "-hover", "-active")}
        variables |= {"text": ink, "input-cursor-background": paper, "input-cursor-foreground": ink}
        variables |= {"input-cursor-text-style": "reverse"}
        variables |= {"input-selection-background": accent, "input-selection-foreground": "ansi_black"}
        if theme.background.startswith("#"):
            variables |= {"input-selection-foreground": paper}
            variables |= {"ansi-background": paper, "ansi-foreground": ink}
        return dataclasses.replace(
            basis,
            name=f"ccsm-{next(_serial_numbers)}",
            primary=accent,
            secondary=accent,
            accent=accent,
            warning=_css(theme.waiting),
            error=_css(theme.error),
            success=_css(theme.done),
            foreground=ink,
            background=paper,
            surface=paper,
            panel=paper,
            variables=basis.variables | variables,
        )
