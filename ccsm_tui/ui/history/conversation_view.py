"""Shows a conversation of any size. It holds only the pages near the screen, and lays out only what is looked at."""

import asyncio
from bisect import bisect_left
from collections.abc import Callable, Iterator
from itertools import islice
from typing import TYPE_CHECKING

from rich.text import Text
from textual import events
from textual.strip import Strip
from textual.widget import Widget

from ccsm_tui.errors import CcsmError
from ccsm_tui.history.export import SPEAKERS
from ccsm_tui.history.terms import Matcher
from ccsm_tui.protocol.history import Block, Conversation, Page, ReadPage
from ccsm_tui.protocol.link import Link
from ccsm_tui.text import one_line
from ccsm_tui.ui.history.typesetting import Typesetter
from ccsm_tui.ui.lines import strip_of

if TYPE_CHECKING:
    from ccsm_tui.ui.app import CcsmApp

_MOST_BLOCKS = 4000
_LINES_ABOVE_MATCH = 3
_WHEEL_LINES = 3


class ConversationView(Widget):
    ALLOW_SELECT = False

    def __init__(self, app: "CcsmApp", link: Link, as_markdown: bool) -> None:
        super().__init__()
        self._ccsm, self._link = app, link
        self._typesetter = Typesetter(app.look, Matcher(""), 80, as_markdown)
        self._conversation: Conversation | None = None
        self._page = Page([], 0, None, 0)  # all that is held
        self._laid_out: dict[int, list[Strip]] = {}
        self._block = self._line = 0  # at the top of the screen
        self._owed = 0  # lines still to scroll, once their page has come
        self._screenful: list[Strip] = []
        self._loading: asyncio.Task[None] | None = None
        self._opening: tuple[Conversation, int | None, Matcher] | None = None
        self.on_scrolled: Callable[[], None] = lambda: None

    @property
    def percent(self) -> int:
        page = self._page
        if not page.blocks or (page.end is None and not self._has_lines_below(self.size.height + 1)):
            return 100
        return min(99, 100 * (page.blocks[self._block].offset if self._block or page.start else 0) // max(1, page.size))

    @property
    def is_unfolded(self) -> bool:
        return self._typesetter.unfolded

    def show(self, conversation: Conversation | None, offset: int | None, matcher: Matcher) -> None:
        """At the first match from that offset on; with no offset, at the end."""
        self._opening = (conversation, offset, matcher) if conversation else None
        if conversation is None:
            self._conversation, self._page, self._screenful = None, Page([], 0, None, 0), []
            self.refresh()
        self._load()

    def scroll_lines(self, lines: int) -> None:
        self._owed += lines
        self._settle()

    def toggle_tools(self) -> None:
        self._restyle(unfolded=not self._typesetter.unfolded)

    def on_resize(self) -> None:
        self._restyle(width=max(8, self.size.width))

    def on_mouse_scroll_down(self, event: events.MouseScrollDown) -> None:
        self.scroll_lines(_WHEEL_LINES)

    def on_mouse_scroll_up(self, event: events.MouseScrollUp) -> None:
        self.scroll_lines(-_WHEEL_LINES)

    def on_unmount(self) -> None:
        if self._loading:
            self._loading.cancel()

    def render_line(self, y: int) -> Strip:
        line = self._screenful[y] if y < len(self._screenful) else Strip([])
        return line.adjust_cell_length(self.size.width).apply_style(self.rich_style)

    def _restyle(self, **changes: object) -> None:
        self._typesetter = self._typesetter._replace(**changes)  # type: ignore[arg-type]
        self._laid_out.clear()
        if self._page.blocks:
            self._line = min(self._line, len(self._lines(self._block)))
        self._settle()

    def _lines(self, place: int) -> list[Strip]:
        if place not in self._laid_out:
            blocks = self._page.blocks
            before = (SPEAKERS.get(blocks[earlier].role) for earlier in range(place - 1, -1, -1))
            self._laid_out[place] = self._typesetter.lines(blocks[place], next(filter(None, before), None))
        return self._laid_out[place]

    def _lines_from_top(self) -> Iterator[Strip]:
        for place in range(self._block, len(self._page.blocks)):
            yield from self._lines(place)[self._line if place == self._block else 0 :]

    def _has_lines_below(self, count: int) -> bool:
        return any(seen >= count for seen, _ in enumerate(self._lines_from_top(), 1))

    def _move(self, lines: int) -> int:
        """Returns how far it could not go."""
        self._line += lines
        while self._line < 0 and self._block:
            self._block -= 1
            self._line += len(self._lines(self._block))
        while self._block + 1 < len(self._page.blocks) and self._line >= len(self._lines(self._block)):
            self._line -= len(self._lines(self._block))
            self._block += 1
        wanted, self._line = self._line, max(0, min(self._line, len(self._lines(self._block))))
        return wanted - self._line

    def _settle(self) -> None:
        """Scroll as far as the pages held allow, and fetch another if that is not enough."""
        page, height = self._page, self.size.height
        if self._conversation is None or not height:
            return
        if page.blocks:
            self._owed = self._move(self._owed)
            self._screenful = list(islice(self._lines_from_top(), height))
            if page.end is None and len(self._screenful) < height:
                self._owed = min(0, self._owed) + self._move(len(self._screenful) - height)
                self._screenful = list(islice(self._lines_from_top(), height))
            if page.start == 0:
                self._owed = max(0, self._owed)
        if self._next_request():
            self._load()
        else:
            self.refresh()
            self.on_scrolled()

    def _next_request(self) -> ReadPage | None:
        page, shown = self._page, self._conversation
        if shown and page.end is not None and (len(self._screenful) < self.size.height or not page.blocks):
            return ReadPage(shown.cli, shown.home, shown.path, page.end)
        if shown and page.start and (self._owed < 0 or not page.blocks):
            return ReadPage(shown.cli, shown.home, shown.path, page.start, backwards=True)
        return None

    def _load(self) -> None:
        self._loading = self._loading or self._ccsm.spawn(self._fetch())

    async def _fetch(self) -> None:
        try:
            while self._opening or (request := self._next_request()):
                if opening := self._opening:
                    shown, offset, matcher = opening
                    page = await self._link.call(ReadPage(shown.cli, shown.home, shown.path, offset))
                    if opening is self._opening:
                        self._opening = None
                        self._open(shown, page, offset, matcher)
                elif request:
                    page = await self._link.call(request)
                    if self._conversation and not self._opening:
                        self._join(page, request.backwards)
        except CcsmError as error:
            self._opening = self._conversation = None
            self._screenful = [strip_of(Text(one_line(str(error)), self._ccsm.look.problem), self.size.width)]
            self.refresh()
        finally:
            self._loading = None

    def _open(self, conversation: Conversation, page: Page, offset: int | None, matcher: Matcher) -> None:
        self._conversation, self._page = conversation, page
        self._typesetter = self._typesetter._replace(matcher=matcher, folder=conversation.cwd)
        self._laid_out.clear()
        self._block = self._line = self._owed = 0
        if offset is None:
            self._block = max(0, len(page.blocks) - 1)
            self._owed = len(self._lines(self._block)) if page.blocks else 0
        elif page.blocks and (offset or offset == conversation.offset):
            self._block = _best(page.blocks, matcher)
            matches = [len(matcher.firsts(line.text)) for line in self._lines(self._block)] or [0]
            self._owed = matches.index(max(matches)) - _LINES_ABOVE_MATCH
        self._settle()

    def _join(self, more: Page, backwards: bool) -> None:
        page = self._page
        page.size = max(page.size, more.size)
        if backwards:
            had = len(self._lines(0)) if page.blocks else 0
            page.blocks[:0], page.start = more.blocks, more.start
            self._laid_out.clear()
            self._block = min(self._block + len(more.blocks), max(0, len(page.blocks) - 1))
            if had and self._block == len(more.blocks):  # it may have lost its heading
                self._owed += len(self._lines(self._block)) - had
            if (cut := _record_start(page.blocks, _MOST_BLOCKS)) > self._block:
                page.end, page.blocks[cut:] = page.blocks[cut].offset, []
        else:
            page.blocks, page.end = page.blocks + more.blocks, more.end
            if 0 < (cut := _record_start(page.blocks, len(page.blocks) - _MOST_BLOCKS)) < self._block:
                page.start, page.blocks[:cut], self._block = page.blocks[cut].offset, [], self._block - cut
                self._laid_out.clear()
        self._settle()


def _best(blocks: list[Block], matcher: Matcher) -> int:
    """Of the first record's blocks, the one with most of the terms."""
    counts = [len(matcher.firsts(block.text)) for block in blocks if block.offset == blocks[0].offset]
    return counts.index(max(counts))


def _record_start(blocks: list[Block], place: int) -> int:
    """The first block of the record at that place; 0 if there is no such place."""
    return bisect_left(blocks, blocks[place].offset, key=lambda block: block.offset) if 0 < place < len(blocks) else 0
