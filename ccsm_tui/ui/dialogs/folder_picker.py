"""Choosing a folder: type a path, complete it with Tab, or pick from recent folders and subfolders."""

import asyncio
import contextlib
import os

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical
from textual.content import Content
from textual.widgets import Input, OptionList

from ccsm_tui.text import one_line, short_path
from ccsm_tui.ui.dialogs.base import Field, holding_input

_MOST_SUGGESTIONS = 200


def _subfolders(parent: str, start: str) -> list[str]:
    with contextlib.suppress(OSError, ValueError), os.scandir(parent) as entries:
        wanted = (entry for entry in entries if entry.name.casefold().startswith(start.casefold()))
        names = (entry.name for entry in wanted if entry.is_dir() and (start or entry.name[0] != "."))
        return [os.path.join(parent, name) for name in sorted(names, key=str.casefold)[:_MOST_SUGGESTIONS]]
    return []


class FolderPicker(Vertical):
    BINDINGS = [Binding("down", "move(1)"), Binding("up", "move(-1)"), Binding("tab", "complete")]
    DEFAULT_CSS = "FolderPicker { height: auto; OptionList { height: 6; max-height: 30vh; text-style: dim; } }"

    def __init__(self, cwd: str, recent: list[str]) -> None:
        super().__init__()
        self._cwd, self._recent = cwd, recent
        self._field, self._list = Field(short_path(cwd)), OptionList(compact=True)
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
        return os.path.join(self._cwd, os.path.expanduser(self._field.value.strip()))

    async def on_input_changed(self, event: Input.Changed) -> None:
        with holding_input(self):  # a Tab typed ahead must complete from these suggestions
            await self._suggest(event.value.strip(), self._typed_path())

    async def _suggest(self, typed: str, path: str) -> None:
        if path == self._cwd:
            found = [*self._recent, *await asyncio.to_thread(_subfolders, path, "")]
        else:
            recent = [folder for folder in self._recent if typed.casefold() in short_path(folder).casefold()]
            found = [*await asyncio.to_thread(_subfolders, *os.path.split(path)), *recent]
        self._suggestions = [folder for folder in dict.fromkeys(found) if folder != self._cwd or path != self._cwd]
        self._list.set_options(Content(one_line(short_path(folder))) for folder in self._suggestions)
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
            self._set_text(short_path(shared))
        else:
            self.action_move(1)

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self._enter(self._suggestions[event.option_index])

    def _enter(self, folder: str) -> None:
        self._set_text(os.path.join(short_path(folder), ""))

    def _set_text(self, text: str) -> None:
        self._list.highlighted = None
        self._field.value = text
        self._field.action_end()
