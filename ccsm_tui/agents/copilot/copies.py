import json
import re
import shutil
import uuid
from collections.abc import Sequence
from datetime import UTC, datetime

import msgspec

from ccsm_tui.agents.copies import BULKY, Copy, Stubs, with_id
from ccsm_tui.agents.copilot import storage
from ccsm_tui.agents.copilot.scan import WORKSPACE
from ccsm_tui.agents.parts import Part

TURN_START = None
_PERMISSIONS = re.compile(rb'{"type": ?"session\.permissions_changed"')
_TOOL_RECORD = re.compile(rb'{"type": ?"(?:tool\.execution_|assistant\.message")')


def new_guid() -> str:
    return str(uuid.uuid4())


class _Writer:
    def __init__(self, copy: Copy) -> None:
        self._copy, self.target = copy, storage.transcript_of(copy.home, copy.guid)

    def opening(self, parts: Sequence[Part]) -> bytes:
        return b""

    def record(self, record: bytes) -> bytes:
        if self._copy.is_foreign and _PERMISSIONS.match(record):
            return b""
        return with_id(record, [b"sessionId"], self._copy.old_guid, self._copy.guid)

    def copy_sidecars(self) -> None:
        copy, folder, now = self._copy, self.target.parent, datetime.now(UTC).isoformat(timespec="milliseconds")
        for old in storage.sidecars(copy.source_home, copy.source):
            if old.is_dir():
                shutil.copytree(old, folder / old.name, copy_function=shutil.copyfile)
            elif not old.name.endswith((".lock", "-shm")):
                shutil.copyfile(old, folder / old.name)
        cwd, now = json.dumps(copy.cwd, ensure_ascii=False), now.replace("+00:00", "Z")
        lines = (f"id: {copy.guid}", f"cwd: {cwd}", "summary_count: 0", f"created_at: {now}", f"updated_at: {now}", "")
        (folder / WORKSPACE).write_text("\n".join(lines), encoding="utf-8")


def writer(copy: Copy) -> _Writer:
    return _Writer(copy)


def trim(record: bytes, stubs: Stubs) -> bytes:
    if len(record) < BULKY or not _TOOL_RECORD.match(record):
        return record
    entry, before = msgspec.json.decode(record), stubs.count
    data = entry["data"]
    for call in data.get("toolRequests") or ():
        call["arguments"] = stubs.arguments(call.get("arguments"))
    has_failed = data.get("success") is False or (data.get("shellExecution") or {}).get("exitCode")
    if isinstance(result := data.get("result"), dict) and not has_failed:
        media = (
            stubs.media(m.get("mimeType", "image"), len(m.get("data", "")))
            for m in result.get("binaryResultsForLlm") or ()
        )
        data["result"] = {"content": "\n".join((stubs.text(result.get("content") or "", "tool output"), *media))}
    return record if stubs.count == before else msgspec.json.encode(entry) + b"\n"
