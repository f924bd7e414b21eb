import json
import re
import shutil
import uuid
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import msgspec

from ccsm_tui.agents.claude import storage
from ccsm_tui.agents.claude.folders import project_folder
from ccsm_tui.agents.copies import BULKY, Copy, Stubs, with_id
from ccsm_tui.agents.guids import GUID
from ccsm_tui.agents.parts import Part

TURN_START = None
_NOT_COPIED = re.compile(rb'{"type": ?"(?:api-request|continued-in|queue-operation)')
_PERMISSIONS = re.compile(rb'"permissionMode": ?"\w*"')
_TOKENS = re.compile(rb'(input_tokens": ?)\d+')
_FILE_ATTACHMENTS = ("file", "edited_text_file", "directory", "selected_lines_in_ide")


def new_guid() -> str:
    return str(uuid.uuid4())


def _spelled(path: object) -> bytes:
    return json.dumps(str(path), ensure_ascii=False)[1:-1].encode()


class _Writer:
    def __init__(self, copy: Copy) -> None:
        self._copy, self.target = copy, project_folder(copy.home, copy.cwd) / f"{copy.guid}.jsonl"
        self._results = self.target.with_suffix("") / "tool-results"
        self._old_results = re.compile(
            re.escape(_spelled(copy.written_in)) + rf"/projects/[\w-]+/{GUID.pattern}/tool-results".encode()
        )

    def opening(self, parts: Sequence[Part]) -> bytes:
        return b""

    def record(self, record: bytes) -> bytes:
        copy = self._copy
        if _NOT_COPIED.match(record):
            return b""
        if b"/tool-results" in record and b'"signature"' not in record:
            record = self._old_results.sub(lambda _: _spelled(self._results), record)
        # Claude takes the last count for the size of the context, and would compact the copy at once.
        if copy.is_trimmed and (usage := record.rfind(b'"usage":')) > 0:
            record = record[:usage] + _TOKENS.sub(rb"\g<1>0", record[usage:])
        if copy.is_foreign:
            record = _PERMISSIONS.sub(b'"permissionMode":"default"', record)
        return with_id(record, [b"sessionId", b"session_id"], copy.old_guid, copy.guid)

    def copy_sidecars(self) -> None:
        copy = self._copy
        for old, new in zip(
            storage.sidecars(copy.source_home, copy.source), storage.sidecars(copy.home, self.target), strict=True
        ):
            if old.is_dir():
                shutil.copytree(old, new, copy_function=shutil.copyfile, ignore=shutil.ignore_patterns("model-calls"))
        for file in filter(Path.is_file, storage.dependencies(copy.source_home, copy.source)):
            self._results.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, self._results / file.name)


def writer(copy: Copy) -> _Writer:
    return _Writer(copy)


def trim(record: bytes, stubs: Stubs) -> bytes:
    if len(record) < BULKY or _NOT_COPIED.match(record):
        return record
    entry, before = msgspec.json.decode(record), stubs.count
    if (attached := entry.get("attachment")) and attached.get("type") in _FILE_ATTACHMENTS:
        entry["attachment"] = _attachment(attached, stubs)
    elif isinstance(blocks := (entry.get("message") or {}).get("content"), list):
        entry["message"]["content"] = [_block(block, stubs) for block in blocks]
    if stubs.count == before:
        return record
    entry.pop("toolUseResult", None)  # the same again, for the screen
    return msgspec.json.encode(entry) + b"\n"


def _attachment(attached: dict[str, Any], stubs: Stubs) -> Any:
    content = attached.get("content")
    is_binary = isinstance(content, dict) and content.get("type") != "text"
    return attached if is_binary else stubs.arguments(attached)


def _block(block: dict[str, Any], stubs: Stubs, is_output: bool = False) -> dict[str, Any]:
    kind = block.get("type")
    if kind in ("image", "document"):
        source = block.get("source") or {}
        return {"type": "text", "text": stubs.media(source.get("media_type", kind), len(source.get("data", "")))}
    if kind == "text" and is_output:
        return block | {"text": stubs.text(block["text"], "tool output")}
    if kind == "tool_use":
        return block | {"input": stubs.arguments(block.get("input"))}
    if kind == "tool_result" and not block.get("is_error") and (content := block.get("content")):
        is_list = isinstance(content, list)
        return block | {
            "content": [_block(b, stubs, True) for b in content] if is_list else stubs.text(content, "tool output")
        }
    return block
