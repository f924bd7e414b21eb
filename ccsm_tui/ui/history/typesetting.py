"""Laying out the blocks of a conversation as lines."""

from datetime import datetime
from typing import NamedTuple

from rich.console import Console
from rich.style import Style
from rich.text import Text
from rich.theme import Theme
from textual.strip import Strip

from ccsm_tui.history.export import SPEAKERS
from ccsm_tui.history.terms import Matcher
from ccsm_tui.protocol.history import Block
from ccsm_tui.text import lines_as_text, one_line
from ccsm_tui.ui.lines import strip_of
from ccsm_tui.ui.look import Look

_CONSOLE = Console(markup=False, emoji=False, highlight=False)


def match_style(look: Look) -> Style:
    return look.notice + Style(bold=True, underline=True, dim=False)


def highlighted(text: str, matcher: Matcher, look: Look, style: Style | str = "") -> Text:
    line = Text(one_line(text), style)
    for start, end in matcher.spans(line.plain):
        line.stylize(match_style(look), start, end)
    return line


class Typesetter(NamedTuple):
    look: Look
    matcher: Matcher
    width: int
    as_markdown: bool
    unfolded: bool = False
    folder: str = ""  # files in it are shown without it

    def lines(self, block: Block, last_speaker: str | None) -> list[Strip]:
        look, speaker = self.look, SPEAKERS.get(block.role, last_speaker)
        heading = [Strip([]), self._heading(speaker, block.time)] if speaker and speaker != last_speaker else []
        if block.role == "tool":
            gist = block.text.replace(f" {self.folder}/", " ") if self.folder else block.text
            call = highlighted(f"{'▾' if self.unfolded else '▸'} {gist}", self.matcher, look, look.muted)
            return [*heading, strip_of(call, self.width), *self._unfolded(block.detail, "  │ ")]
        if block.role == "result":
            return self._unfolded(block.text, "  ┆ ")
        if block.role == "note":
            return self._wrapped(f"── {block.text} ──", self.width, look.muted)
        if block.role == "agent" and self.as_markdown:
            return [*(heading or [Strip([])]), *map(self._with_matches, self._markdown(block.text))]
        return [*heading, *self._wrapped(block.text, self.width, look.plain)]

    def _heading(self, speaker: str, time: str) -> Strip:
        try:
            when = datetime.fromisoformat(time).astimezone().strftime("  %d %b %Y %H:%M")
        except (ValueError, OverflowError):
            when = ""
        style = self.look.accent if speaker == SPEAKERS["user"] else self.look.status["done"] + self.look.strong
        return strip_of(Text.assemble((speaker, style), (when, self.look.muted)), self.width)

    def _unfolded(self, text: str, margin: str) -> list[Strip]:
        if not self.unfolded:
            return []
        edge = strip_of(Text(margin, self.look.border), len(margin))
        return [Strip.join([edge, line]) for line in self._wrapped(text, self.width - len(margin), self.look.muted)]

    def _wrapped(self, text: str, width: int, style: Style) -> list[Strip]:
        body = Text(lines_as_text(text).strip("\n").expandtabs(4), style)
        for start, end in self.matcher.spans(body.plain):
            body.stylize(match_style(self.look), start, end)
        return Strip.from_lines(_CONSOLE.render_lines(body, _CONSOLE.options.update_width(max(2, width)), pad=False))

    def _markdown(self, text: str) -> list[Strip]:
        from markdown_it import MarkdownIt
        from rich.markdown import Markdown

        markdown = Markdown("", code_theme="ansi_dark", hyperlinks=False, inline_code_theme="ansi_dark")
        # Rich would drop whatever looks like HTML, such as the end of `Vec<String>`.
        parser = MarkdownIt(options_update={"html": False}).enable(["strikethrough", "table"]).disable("entity")
        markdown.parsed = parser.parse(lines_as_text(text))
        with _CONSOLE.use_theme(self._theme()):
            lines = _CONSOLE.render_lines(markdown, _CONSOLE.options.update_width(self.width), pad=False)
        # A link's target is decoded on its way here, and may hold controls again.
        return [Strip([piece._replace(text=one_line(piece.text)) for piece in line]) for line in lines]

    def _theme(self) -> Theme:
        """Rich's own has black backgrounds, which do not suit a light terminal."""
        look = self.look
        headings = {f"markdown.h{level}": look.strong for level in range(1, 7)}
        code = Style(color=look.accent.color)
        return Theme({"markdown.code": code, "markdown.code_block": look.plain, **headings})

    def _with_matches(self, line: Strip) -> Strip:
        if not (spans := self.matcher.spans(line.text)):
            return line
        text = Text.assemble(*((piece.text, piece.style or "") for piece in line))
        for start, end in spans:
            text.stylize(match_style(self.look), start, end)
        return strip_of(text, self.width)
