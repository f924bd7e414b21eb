"""Search every conversation, look inside, and adopt one or several."""

import asyncio
from typing import TYPE_CHECKING

from msgspec import structs
from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Container
from textual.content import Content
from textual.widgets import Input

from ccsm_tui.errors import CcsmError
from ccsm_tui.history.terms import Matcher
from ccsm_tui.protocol.history import (
    LONGEST_QUERY,
    Adopt,
    Conversation,
    FollowHistory,
    HistoryChanged,
    Results,
    SearchHistory,
)
from ccsm_tui.protocol.rows import SessionRow
from ccsm_tui.text import one_line
from ccsm_tui.ui.dialogs.base import Dialog, Field
from ccsm_tui.ui.history.conversation_view import ConversationView
from ccsm_tui.ui.history.filters import Filters
from ccsm_tui.ui.history.line import Line
from ccsm_tui.ui.history.reader import Reader
from ccsm_tui.ui.history.result_list import ResultList

if TYPE_CHECKING:
    from ccsm_tui.ui.app import CcsmApp

_PAGE = 32
_WIDE, _TALL = 100, 20
_BAR = 12
# Typing comes first: the preview follows once the keys pause.
_PREVIEW_DELAY = 0.04
_KEYS = "Enter resume · Tab mark · ^S only adopt · ^R read · ⇧↑↓ scroll · Esc close"
_FEW_KEYS = "Enter resume · Tab mark · ^R read · Esc"


class Picker(Dialog[tuple[list[SessionRow], bool]]):
    """Answers with the sessions that it adopted, and whether to resume the first."""

    BINDINGS = [
        Binding(keys, action, priority=True)
        for keys, action in {
            "down,ctrl+n": "move(1)",
            "up,ctrl+p": "move(-1)",
            "pagedown": "page(1)",
            "pageup": "page(-1)",
            "shift+down": "scroll_preview(3)",
            "shift+up": "scroll_preview(-3)",
            "tab": "mark(1)",
            "shift+tab": "mark(-1)",
            "ctrl+t": "filter('cli')",
            "ctrl+f": "filter('folder')",
            "ctrl+g": "filter('age')",
            "ctrl+r": "read",
            "ctrl+s": "adopt(False)",
            "enter": "adopt(True)",
        }.items()
    ]
    DEFAULT_CSS = """
    Picker {
        & > #box { width: 100%; height: 100%; }
        #both { height: 1fr; layout: vertical; border-top: solid $secondary; }
        ResultList { width: 1fr; height: 3fr; }
        ConversationView { width: 1fr; height: 2fr; border-top: solid $secondary; }
        #both.wide {
            layout: horizontal;
            ResultList { height: 1fr; margin-right: 1; }
            ConversationView { height: 1fr; border-top: none; border-left: solid $secondary; padding-left: 1; }
        }
    }
    """

    def __init__(self, app: "CcsmApp", host: str, folder: str) -> None:
        super().__init__("History", _KEYS)
        self._ccsm, self._link, self._folder = app, app.fleet.links[host], folder
        self._field, self._status = Field(placeholder="Search what was said, titles, folders and files"), Line()
        self._list = ResultList(app.look, self._on_moved, lambda: app.spawn(self.action_adopt(True)))
        self._preview = ConversationView(app, self._link, as_markdown=False)
        self._filters, self._index = Filters(), HistoryChanged(total=-1)
        self._row_folder = ""
        self._results: Results | None = None
        self._answered: SearchHistory | None = None
        self._is_stale, self._limit = True, _PAGE
        self._searching: asyncio.Task[None] | None = None
        self._previewed: object = None
        self._preview_timer: asyncio.TimerHandle | None = None

    def body(self) -> ComposeResult:
        yield from (self._field, self._status, Container(self._list, self._preview, id="both"))

    def on_mount(self) -> None:
        self._stop_listening = self._link.listen(HistoryChanged, self._on_index_changed)
        self._link.send(FollowHistory(True))
        self._search()

    def on_unmount(self) -> None:
        self._stop_listening()
        self._link.send(FollowHistory(False))
        for pending in (self._searching, self._preview_timer):
            if pending:
                pending.cancel()

    def on_resize(self, event: events.Resize) -> None:
        is_wide = event.size.width >= _WIDE
        self.query_one("#both").set_class(is_wide, "wide")
        self.query_one("#box").border_subtitle = Content(_KEYS if event.size.width > len(_KEYS) + 5 else _FEW_KEYS)
        self._preview.display = is_wide or event.size.height >= _TALL

    def on_input_changed(self, event: Input.Changed) -> None:
        self._search()

    def _on_index_changed(self, state: HistoryChanged) -> None:
        self._index, self._list.open, self._is_stale = state, frozenset(state.open), True
        self._search()

    def _request(self) -> SearchHistory:
        filters = self._filters
        return SearchHistory(self._field.value[:LONGEST_QUERY], filters.cli, filters.cwd, filters.max_age, fresh=False)

    def _search(self) -> None:
        self._searching = self._searching or self._ccsm.spawn(self._catch_up())

    async def _catch_up(self) -> None:
        """One search at a time; the keys that come meanwhile make one more."""
        try:
            while (request := self._request()) != self._answered or self._is_stale:
                is_same, self._is_stale = request == self._answered, False
                self._limit = self._limit if is_same else _PAGE
                self._results = results = await self._link.call(structs.replace(request, limit=self._limit))
                self._answered = request
                self._list.matcher = Matcher(" ".join((*results.meant, request.query)))
                self._list.set_rows(results.conversations, keep_place=is_same)
                self._describe()
        finally:
            self._searching = None

    async def _caught_up(self) -> None:
        """So that keys typed ahead act on the rows that the query before them finds."""
        if self._request() != self._answered:
            self._search()
            with self._ccsm.router.working():
                await asyncio.wait([self._searching] if self._searching else [])

    def _describe(self) -> None:
        look, results, index = self._ccsm.look, self._results, self._index
        if results is None:
            return
        counts = Text(" ")
        if index.problem:
            counts.append(f"{one_line(index.problem)}  ", look.problem)
        elif index.done < index.total:
            filled = _BAR * index.done // index.total
            counts.append("━" * filled, look.accent).append("─" * (_BAR - filled), look.muted)
            counts.append(f" {100 * index.done // index.total}%  ", look.muted)
        if results.skipped:
            counts.append(f"{results.skipped:,} skipped  ", look.notice)
        if self._list.marked:
            counts.append(f"{len(self._list.marked)} marked  ", look.status["done"])
        counts.append(f"{results.matches:,}" + f" of {results.total:,}" * (results.matches != results.total))
        self._status.show(self._filters.describe(look), counts)
        nothing = "Nothing matches." if results.total else "No conversations on this machine yet."
        self._list.empty_text = "Looking for conversations…" if index.total else nothing

    def _on_moved(self) -> None:
        rows = self._list
        if self._results and self._limit <= len(rows.rows) < min(
            self._results.matches, rows.cursor + rows.page_length + 2
        ):
            self._limit, self._is_stale = self._limit * 2, True
            self._search()
        if self._preview_timer:
            self._preview_timer.cancel()
        self._preview_timer = asyncio.get_running_loop().call_later(_PREVIEW_DELAY, self._show_preview)

    def _show_preview(self) -> None:
        row = self._list.current
        wanted = row and (row.path, row.offset, row.updated, self._answered and self._answered.query)
        if wanted != self._previewed:
            self._previewed = wanted
            self._preview.show(row, row.offset if row else None, self._list.matcher)

    async def action_move(self, rows: int) -> None:
        await self._caught_up()
        self._list.move_to(self._list.cursor + rows)

    async def action_page(self, pages: int) -> None:
        await self.action_move(pages * self._list.page_length)

    async def action_mark(self, then_move: int) -> None:
        await self._caught_up()
        self._list.toggle_mark()
        await self.action_move(then_move)
        self._describe()

    def action_scroll_preview(self, lines: int) -> None:
        self._preview.scroll_lines(lines)

    async def action_filter(self, which: str) -> None:
        await self._caught_up()
        if which == "folder":
            row = self._list.current
            self._row_folder = row.cwd if row and self._filters.cwd is None else self._row_folder
            self._filters.next_folder([self._folder, self._row_folder])
        else:
            (self._filters.next_cli if which == "cli" else self._filters.next_age)()
        self._search()

    async def action_read(self) -> None:
        await self._caught_up()
        if row := self._list.current:
            self._ccsm.push_screen(Reader(self._ccsm, self._link, row, self._list.matcher))

    async def action_adopt(self, and_resume: bool) -> None:
        await self._caught_up()
        chosen = list(self._list.marked.values()) or self._list.rows[self._list.cursor :][:1]
        if len(chosen) == 1 and not chosen[0].can_resume and not self._list.marked:
            await self.action_read()
        elif chosen:
            await self.attempt(self._adopt(chosen, and_resume))

    async def _adopt(self, chosen: list[Conversation], and_resume: bool) -> tuple[list[SessionRow], bool]:
        if old := next((row for row in chosen if not row.can_resume), None):
            raise CcsmError(f"“{old.title}” is in a format that {old.cli} cannot resume; unmark it")
        return [await self._link.call(Adopt(row.guid, path=row.path)) for row in chosen], and_resume
