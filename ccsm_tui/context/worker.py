"""The jobs that read or write whole transcripts. What they take and give is plain data."""

from pathlib import Path
from typing import Any

import msgspec

from ccsm_tui import jobs
from ccsm_tui.context import copying, wording
from ccsm_tui.context.digest import Digest, brought_up_to_date
from ccsm_tui.context.projects import projects_of
from ccsm_tui.protocol.context import Snapshot
from ccsm_tui.safety.vault import Conversation

Where = tuple[str, str, str, str]


class Jobs(jobs.Jobs):
    def __init__(self, data: str) -> None:
        self._data = data

    def digest(self, where: Where, known: bytes | None) -> tuple[bytes, str, list[str]]:
        """With the note that it makes, and the projects that that belongs to."""
        digest = brought_up_to_date(msgspec.json.decode(known or b"{}", type=Digest), Conversation.from_plain(*where))
        return msgspec.json.encode(digest), wording.note(digest, where[3]), projects_of(where[3])

    def prompts(self, where: Where) -> list[str]:
        return [prompt.text for prompt in copying.outline(copying.opened(Conversation.from_plain(*where))).prompts]

    def copy(self, where: Where, home: str, **how: Any) -> object:
        return copying.write_copy(Conversation.from_plain(*where), Path(home), **how)

    def take_snapshot(self, snapshot: object) -> object:
        return msgspec.to_builtins(self._snapshots().take(msgspec.convert(snapshot, Snapshot)))

    def export_snapshot(self, name: str, file: str) -> None:
        self._snapshots().export(self._snapshots().require(name), Path(file))

    def import_snapshot(self, file: str, name: str) -> object:
        return msgspec.to_builtins(self._snapshots().bring_in(Path(file), name))

    def _snapshots(self) -> Any:
        from ccsm_tui.context.snapshots import Snapshots

        return Snapshots(self._data)
