"""Choosing a folder: type a path, complete it with Tab, or pick from recent folders and subfolders."""

import contextlib
import os

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical
from textual.content import Content
from textual.widgets import Input, OptionList

from ccsm_tui.errors import CcsmError
from ccsm_tui.protocol.link import Link
from ccsm_tui.protocol.places import Subfolders
from ccsm_tui.text import one_line, short_path
from ccsm_tui.ui.dialogs.base import Field, Menu, holding_input


class FolderPicker(Vertical):
    BINDINGS = [Binding("down", "move(1)"), Binding("up", "move(-1)"), Binding("tab", "complete")]
    DEFAULT_CSS = "FolderPicker { height: auto; OptionList { height: 6; max-height: 30vh; text-style: dim; } }"

    def __init__(self, link: Link, cwd: str, home: str, recent: list[str]) -> None:
        super().__init__()
        self._link, self._cwd, self._home, self._recent = link, cwd, home, recent
        self._field, self._list = Field(short_path(cwd, self._home)), Menu(compact=True)
        self._list.can_focus = False
        self._suggestions: list[str] = []

    def compose(self) -> ComposeResult:
        yield from (self._field, self._list)

    @property
    def folder(self) -> str:
        if self._list.highlighted is not None:
            return self._suggestions[self._list.highlighted]
        return self._typed_path()

    def _typed_path(self) -> str:
        typed = self._field.value.strip()
        return os.path.join(self._cwd, self._home + typed[1:] if typed[:2] in ("~", "~/", "~\\") else typed)

    async def on_input_changed(self, event: Input.Changed) -> None:
        # A Tab typed ahead must complete from these suggestions.
        with holding_input(self), contextlib.suppress(CcsmError):
            await self._suggest(event.value.strip(), self._typed_path())

    async def _suggest(self, typed: str, path: str) -> None:
        if path == self._cwd:
            found = [*self._recent, *await self._link.call(Subfolders(path))]
        else:
            recent = [
                folder for folder in self._recent if typed.casefold() in short_path(folder, self._home).casefold()
            ]
            found = [*await self._link.call(Subfolders(*os.path.split(path))), *recent]
        self._suggestions = [folder for folder in dict.fromkeys(found) if folder != self._cwd or path != self._cwd]
        self._list.set_options(Content(one_line(short_path(folder, self._home))) for folder in self._suggestions)
        self._list.highlighted = None

    def action_move(self, by: int) -> None:
        at = (-1 if self._list.highlighted is None else self._list.highlighted) + by
        if at < -1:
            self.screen.focus_previous()
        self._list.highlighted = min(at, len(self._suggestions) - 1) if at >= 0 and self._suggestions else None

    def action_complete(self) -> None:
        if self._list.highlighted is not None or len(self._suggestions) == 1:
            self._enter(self._suggestions[self._list.highlighted or 0])
        elif len(shared := os.path.commonprefix(self._suggestions)) > len(self._typed_path()):  # noqa: RUF071
            self._set_text(short_path(shared, self._home))
        else:
            self.action_move(1)

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self._enter(self._suggestions[event.option_index])

    def _enter(self, folder: str) -> None:
        self._set_text(os.path.join(short_path(folder, self._home), ""))

    def _set_text(self, text: str) -> None:
        self._list.highlighted = None
        self._field.value = text
        self._field.action_end()
