"""Every session with its last lines, those that need the user first."""

import contextlib
import time
from typing import TYPE_CHECKING

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding
from textual.timer import Timer
from textual.widgets import OptionList

from ccsm_tui.errors import CcsmError
from ccsm_tui.protocol.layout import SessionKey
from ccsm_tui.protocol.rows import SessionRow
from ccsm_tui.protocol.status import LastLines
from ccsm_tui.text import age, one_line, short_path
from ccsm_tui.ui.dialogs.base import Dialog
from ccsm_tui.ui.features.attention import longest_waiting_first
from ccsm_tui.ui.fleet import LOCAL
from ccsm_tui.ui.look import GLYPHS

if TYPE_CHECKING:
    from ccsm_tui.ui.app import CcsmApp

_MOST_LINES, _MOST_SESSIONS = 4, 300  # those left out are the last of the stopped
_REFRESH_SECONDS = 1.0
_ORDER = ("working", "starting", "idle", "asleep", "stopped")


class _Sessions(OptionList):
    BINDINGS = [Binding("j,tab", "cursor_down"), Binding("k,shift+tab", "cursor_up")]


class Overview(Dialog[SessionKey]):
    BINDINGS = [Binding("q,w", "cancel")]
    DEFAULT_CSS = """
    Overview {
        & > #box { width: 100%; height: 100%; }
        OptionList { height: 1fr; max-height: 100%; }
        OptionList:focus { background-tint: transparent; }
        OptionList:focus > .option-list--option-highlighted {
            color: $foreground; background: $background; text-style: none;
        }
    }
    """

    def __init__(self, app: "CcsmApp") -> None:
        super().__init__("Overview", "↑↓ move · Enter open · Esc close")
        self._ccsm = app
        rows, urgent = app.fleet.rows, longest_waiting_first(app)
        rest = (key for key, row in rows.items() if not row.archived and key not in urgent)
        # Fixed while it is open, so that nothing moves away from under the cursor.
        self._keys_shown = [*urgent, *sorted(rest, key=lambda key: (_ORDER.index(rows[key].status), key))][
            :_MOST_SESSIONS
        ]
        self._lines: dict[SessionKey, list[str]] = {}
        self._list = _Sessions(*("" for _ in self._keys_shown), compact=True)
        self._timer: Timer | None = None

    def body(self) -> ComposeResult:
        yield self._list

    async def on_mount(self) -> None:
        self._ccsm.fleet.listeners.append(self._refresh_soon)
        self._list.highlighted = 0
        await self._fetch()

    def on_unmount(self) -> None:
        self._ccsm.fleet.listeners.remove(self._refresh_soon)

    def on_resize(self) -> None:
        self._draw()

    def _refresh_soon(self) -> None:
        self._timer = self._timer or self.set_timer(_REFRESH_SECONDS, lambda: self._ccsm.spawn(self._fetch()))

    async def _fetch(self) -> None:
        self._timer = None
        for host in self._ccsm.fleet.hosts:  # each by itself, so that a slow one delays no other
            self._ccsm.spawn(self._fetch_from(host))
        await self._fetch_from(LOCAL)

    async def _fetch_from(self, host: str) -> None:
        with contextlib.suppress(CcsmError):
            lines = await self._ccsm.fleet.links[host].call(LastLines(_MOST_LINES))
            self._lines |= {SessionKey(host, index): last for index, last in lines.items()}
        if self.is_attached:
            self._draw()
            if any(row.status == "working" for row in self._ccsm.fleet.rows.values()):
                self._refresh_soon()

    def _draw(self) -> None:
        with_lines = sum(bool(self._lines.get(key)) for key in self._keys_shown)
        spare = self._ccsm.size.height - 2 - len(self._keys_shown)
        room = max(1, spare // max(1, with_lines))
        for place, key in enumerate(self._keys_shown):
            row = self._ccsm.fleet.rows.get(key)
            card = (
                self._card(row, self._lines.get(key, []), room, place == self._list.highlighted) if row else "  removed"
            )
            if card != self._list.get_option_at_index(place).prompt:
                self._list.replace_option_prompt_at_index(place, card)

    def _card(self, row: SessionRow, last: list[str], room: int, is_chosen: bool) -> Text:
        """A heading, then up to `room` lines, of which the last is left blank if there are enough."""
        look = self._ccsm.look
        bar, since = ("▌" if is_chosen else " ", look.accent), age(time.time() - row.status_since)
        details = (
            row.cli,
            short_path(row.cwd),
            row.meters.branch,
            row.meters.model,
            row.queued and f"{row.queued} queued",
        )
        heading = Text.assemble(
            bar,
            (f"{row.index:>2} ", look.muted),
            (f"{GLYPHS[row.status]} ", look.status[row.status]),
            (row.name, look.accent if is_chosen else look.strong),
            (f"  {row.status}{'' if since == 'now' else f' {since}'}", look.status[row.status]),
            ("".join(f" · {one_line(detail)}" for detail in details if detail), look.muted),
        )
        # The screen of one that waits holds only its dialog, which the question sums up.
        body = [(line, look.plain if row.needs_you or is_chosen else look.muted) for line in last]
        if row.asking or row.problem:
            body = [(row.asking or row.problem or "", look.status[row.status] if row.asking else look.problem)]
        has_gap = room > 2
        lines = [Text.assemble(bar, "     ", (one_line(text), style)) for text, style in body[has_gap - room :]]
        for line in (heading, *lines):
            line.truncate(self._ccsm.size.width - 5, overflow="ellipsis")
        return Text("\n").join([heading, *lines, *([Text(" ")] if has_gap and lines else [])])

    def on_option_list_option_highlighted(self) -> None:
        self._draw()

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.answer(self._keys_shown[event.option_index])
