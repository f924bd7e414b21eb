"""Asking where a session's project is now."""

import os

from textual.app import ComposeResult
from textual.content import Content
from textual.widgets import Static

from ccsm_tui.protocol.link import Link
from ccsm_tui.protocol.rows import SessionRow
from ccsm_tui.protocol.safety import Relocate
from ccsm_tui.text import one_line, short_path
from ccsm_tui.ui.dialogs.base import Dialog
from ccsm_tui.ui.dialogs.folder_picker import FolderPicker


class RelocationDialog(Dialog[list[SessionRow]]):
    DEFAULT_CSS = "RelocationDialog { & > #box { padding: 1 2; } FolderPicker { margin-top: 1; } }"

    def __init__(self, link: Link, row: SessionRow, home: str, likely: str | None, beside: list[str]) -> None:
        super().__init__(f"Relocate {row.name}", "Tab complete · Enter relocate · Esc cancel")
        self._link, self._session = link, row.name
        self._question = f"It ran in {short_path(row.cwd, home)}. Where is that project now? Its conversations follow."
        # With nothing to suggest, Enter alone changes nothing: the missing folder is refused.
        self._picker = FolderPicker(link, likely or row.cwd, home, [] if likely else beside)

    def body(self) -> ComposeResult:
        yield Static(Content(one_line(self._question)))
        yield self._picker

    async def on_input_submitted(self) -> None:
        await self.attempt(self._link.call(Relocate(self._session, os.path.normpath(self._picker.folder))))
