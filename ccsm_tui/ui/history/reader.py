"""A whole conversation, as Markdown, with its tool calls folded."""

import asyncio
import os
import re
from typing import TYPE_CHECKING, TextIO

from msgspec import structs
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding

from ccsm_tui.errors import CcsmError
from ccsm_tui.history.export import front_matter
from ccsm_tui.history.terms import Matcher
from ccsm_tui.protocol.history import Conversation, ExportMarkdown, Stretch
from ccsm_tui.protocol.link import Link
from ccsm_tui.text import lines_as_text, one_line, short_path
from ccsm_tui.ui.dialogs.base import Dialog
from ccsm_tui.ui.dialogs.prompt import Prompt
from ccsm_tui.ui.history.conversation_view import ConversationView
from ccsm_tui.ui.history.line import Line

if TYPE_CHECKING:
    from ccsm_tui.ui.app import CcsmApp


class Reader(Dialog[None]):
    BINDINGS = [
        Binding("down,j", "scroll(1)"),
        Binding("up,k", "scroll(-1)"),
        Binding("pagedown,space,ctrl+f", "page(1)"),
        Binding("pageup,b,ctrl+b", "page(-1)"),
        Binding("home,g", "go(0)"),
        Binding("end,G", "go(None)"),
        Binding("t", "tools"),
        Binding("e", "export"),
        Binding("q", "cancel"),
    ]
    DEFAULT_CSS = """
    Reader {
        & > #box { width: 100%; height: 100%; }
        ConversationView { height: 1fr; border-top: solid $secondary; }
    }
    """

    def __init__(self, app: "CcsmApp", link: Link, conversation: Conversation, matcher: Matcher) -> None:
        super().__init__(conversation.title, "↑↓ g G · t tools · e export · Esc close")
        self._ccsm, self._link, self._conversation, self._matcher = app, link, conversation, matcher
        self._view, self._facts = ConversationView(app, link, as_markdown=True), Line()
        self._view.on_scrolled = self._describe

    def body(self) -> ComposeResult:
        yield from (self._facts, self._view)

    def on_mount(self) -> None:
        self._view.show(self._conversation, self._conversation.offset, self._matcher)

    def _describe(self) -> None:
        shown, look = self._conversation, self._ccsm.look
        mark = shown.mark if shown.can_resume else f"{shown.mark}, cannot be resumed"
        facts = " · ".join(filter(None, (shown.cli, mark, short_path(shown.cwd), shown.branch, shown.guid)))
        self._facts.show(Text(one_line(facts), look.muted), Text(f" {self._view.percent}%", look.muted))

    def action_scroll(self, lines: int) -> None:
        self._view.scroll_lines(lines)

    def action_page(self, pages: int) -> None:
        self._view.scroll_lines(pages * max(1, self._view.size.height - 2))

    def action_go(self, offset: int | None) -> None:
        self._view.show(structs.replace(self._conversation, offset=None), offset, self._matcher)

    def action_tools(self) -> None:
        self._view.toggle_tools()

    def action_export(self) -> None:
        name = "-".join(re.findall(r"\w+", self._conversation.title.lower())[:6])[:60] or self._conversation.guid
        suggestion = short_path(os.path.join(self._ccsm.cwd, f"{name}.md"))
        self._ccsm.push_screen(Prompt("Export as Markdown to", suggestion, self._start_export))

    async def _start_export(self, typed: str) -> None:
        path = os.path.join(self._ccsm.cwd, os.path.expanduser(typed.strip()))
        try:
            file = open(path, "x", encoding="utf-8", opener=lambda name, flags: os.open(name, flags, 0o600))  # noqa: SIM115
        except (OSError, ValueError) as error:
            raise CcsmError(f"cannot create {short_path(path)}: {error.args[-1]}") from error
        self._ccsm.spawn(self._export(file, path, self._view.is_unfolded))

    async def _export(self, file: TextIO, path: str, with_tools: bool) -> None:
        shown = self._conversation
        stretch = Stretch(
            front_matter(shown.title, shown.cli, shown.guid, shown.cwd, shown.branch, shown.updated), 0, ""
        )
        try:
            with file:
                while True:
                    await asyncio.to_thread(file.write, lines_as_text(stretch.text))
                    if stretch.end is None:
                        break
                    request = ExportMarkdown(
                        shown.cli, shown.home, shown.path, stretch.end, stretch.speaker, with_tools
                    )
                    stretch = await self._link.call(request)
        except (OSError, CcsmError) as error:
            raise CcsmError(f"{short_path(path)} is incomplete: {error.args[-1]}") from error
        self._ccsm.notify(one_line(f"Exported to {short_path(path)}"), markup=False)
