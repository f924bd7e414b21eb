"""Stray transcripts and those in the quarantine: set one aside, keep it, or bring it back."""

import time
from collections.abc import Awaitable
from pathlib import PurePath

from textual.app import ComposeResult
from textual.binding import Binding
from textual.content import Content
from textual.widgets import OptionList, Static

from ccsm_tui.errors import CcsmError
from ccsm_tui.protocol.link import Link
from ccsm_tui.protocol.safety import AcceptStray, AddToQuarantine, ListStrays, RestoreFromQuarantine, Stray, Strays
from ccsm_tui.text import age, one_line, short_path
from ccsm_tui.ui.dialogs.base import Dialog, Menu

_NONE = "No transcript lies in the wrong project or repeats a GUID, and the quarantine is empty."


class StraysDialog(Dialog[None]):
    BINDINGS = [Binding("k", "keep")]
    DEFAULT_CSS = """
    StraysDialog {
        & > #box { width: 96; padding: 1 1; }
        OptionList { height: auto; max-height: 35vh; margin-bottom: 1; }
    }
    """

    def __init__(self, link: Link, found: Strays) -> None:
        super().__init__("Stray transcripts", "↑↓ move · Esc close")
        self._link, self._found = link, found
        self._list, self._details = Menu(compact=True), Static()
        # Each with its number in the quarantine, if it is there.
        self._entries: list[tuple[Stray, int | None]] = []

    def body(self) -> ComposeResult:
        yield from (self._list, self._details)

    def on_mount(self) -> None:
        self._show(self._found, None)

    def _show(self, found: Strays, path: str | None) -> None:
        self._entries = [(stray, None) for stray in found.strays]
        self._entries += [(entry.stray, entry.id) for entry in found.quarantined]
        self._list.set_options(_line(*entry) for entry in self._entries)
        self._list.display = bool(self._entries)
        self._details.update(Content(_NONE))
        if self._entries:
            self._list.highlighted = next((at for at, entry in enumerate(self._entries) if entry[0].path == path), 0)

    def on_option_list_option_highlighted(self, event: OptionList.OptionHighlighted) -> None:
        stray, number = self._entries[event.option_index]
        keys = "Enter restores it." if number else "Enter moves it to the quarantine, k keeps it here."
        why = one_line(f"{stray.reason[:1].upper()}{stray.reason[1:]}.")
        self._details.update(
            Content.assemble((one_line(short_path(stray.path)), "dim"), f"\n{why}\n\n", (keys, "bold"))
        )

    async def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        stray, number = self._entries[event.option_index]
        request = RestoreFromQuarantine(str(number)) if number else AddToQuarantine(stray.path)
        await self._change(self._link.call(request), stray)

    async def action_keep(self) -> None:
        if self._list.highlighted is not None and (entry := self._entries[self._list.highlighted])[1] is None:
            await self._change(self._link.call(AcceptStray(entry[0].path)), entry[0])

    async def _change(self, work: Awaitable[object], stray: Stray) -> None:
        problem = self.query_one("#problem", Static)
        try:
            await work
            self._show(await self._link.call(ListStrays()), stray.path)
            problem.display = False
        except CcsmError as error:
            problem.update(Content(one_line(str(error))))
            problem.display = True


def _line(stray: Stray, number: int | None) -> Content:
    state, folder = "quarantined" if number else "stray", PurePath(stray.path).parent.name
    when = age(time.time() - stray.updated)
    return Content(one_line(f"{state:<13}{stray.cli:<9}{stray.guid[:8]} {when:>4}  {folder}"))
