"""A copy holds all its turns itself, where a fork by Codex would refer to its parent's file."""

import contextlib
import os
import re
import time
import uuid
from collections.abc import Sequence
from typing import Any

import msgspec

from ccsm_tui.agents.codex.transcript import FAILED_OUTPUT
from ccsm_tui.agents.copies import BULKY, Copy, Stubs, with_id
from ccsm_tui.agents.parts import Part, records
from ccsm_tui.agents.turns import mended
from ccsm_tui.errors import CcsmError

TURN_START = re.compile(rb'[^{]*{[^{]*{"type": ?"task_started"')
_HEAD = 160
_ORDINAL = re.compile(rb'("ordinal": ?)\d+')
_META = re.compile(rb'"type": ?"session_meta"')
_TOKEN_COUNTS = re.compile(rb'"type": ?"(?:token_count|token_usage_record)"')
_PERMISSIONS = re.compile(rb'"type": ?"(?:turn_context|thread_settings_applied|world_state)"')


def new_guid() -> str:
    """Version 7: it begins with the time."""
    random = os.urandom(10).hex()
    return str(uuid.UUID(f"{time.time_ns() // 10**6:012x}7{random[:3]}a{random[3:18]}"))


class _Writer:
    def __init__(self, copy: Copy) -> None:
        self._copy, self._ordinal, self._old_ids = copy, 0, {copy.old_guid}
        self.target = copy.home / time.strftime(f"sessions/%Y/%m/%d/rollout-%Y-%m-%dT%H-%M-%S-{copy.guid}.jsonl")

    def opening(self, parts: Sequence[Part]) -> bytes:
        try:
            firsts = [msgspec.json.decode(mended(next(records([Part(part.path)]))[1])) for part in parts]
            self._old_ids |= {first["payload"]["id"] for first in firsts}
        except (StopIteration, ValueError, KeyError, TypeError) as error:
            raise CcsmError("Codex cannot resume a transcript of this format, so it cannot be copied") from error
        if firsts[0]["payload"].get("history_base"):
            raise CcsmError("the conversation that this one was forked from is gone, so a copy would lack its turns")
        meta = {
            key: value
            for key, value in firsts[-1]["payload"].items()
            if not key.startswith(("history_base", "forked_"))
        }
        meta |= {"id": self._copy.guid, "cwd": self._copy.cwd} | (
            {"session_id": self._copy.guid} if "session_id" in meta else {}
        )
        if self._copy.is_foreign:
            meta.pop("runtime_workspace_roots", None)
        return self._numbered(msgspec.json.encode(firsts[-1] | {"payload": meta}) + b"\n")

    def _numbered(self, record: bytes) -> bytes:
        self._ordinal += 1
        return _ORDINAL.sub(rb"\g<1>%d" % (self._ordinal - 1), record[:_HEAD], count=1) + record[_HEAD:]

    def record(self, record: bytes) -> bytes:
        copy, head = self._copy, record[:_HEAD]
        if _META.search(head) or (copy.is_trimmed and _TOKEN_COUNTS.search(head)):
            return b""
        if copy.is_foreign and _PERMISSIONS.search(head):
            return b""
        for old in self._old_ids:
            record = with_id(record, [b"thread_id", b"session_id"], old, copy.guid)
        return self._numbered(record)

    def copy_sidecars(self) -> None:
        pass


def writer(copy: Copy) -> _Writer:
    return _Writer(copy)


def trim(record: bytes, stubs: Stubs) -> bytes:
    if len(record) < BULKY or b'"response_item"' not in record[:_HEAD]:
        return record
    entry, before = msgspec.json.decode(record), stubs.count
    item = entry["payload"]
    if isinstance(output := item.get("output"), str) and not FAILED_OUTPUT.search(output[:300]):
        item["output"] = stubs.text(output, "tool output")
    elif isinstance(output, list):
        item["output"] = [_piece(piece, stubs, True) for piece in output]
    elif item.get("type") == "message":
        item["content"] = [_piece(piece, stubs, False) for piece in item["content"]]
    elif item.get("type") == "custom_tool_call":
        item["input"] = stubs.arguments(item.get("input"))
    elif item.get("type") == "function_call":
        with contextlib.suppress(ValueError):
            item["arguments"] = msgspec.json.encode(stubs.arguments(msgspec.json.decode(item["arguments"]))).decode()
    return record if stubs.count == before else msgspec.json.encode(entry) + b"\n"


def _piece(piece: dict[str, Any], stubs: Stubs, is_output: bool) -> dict[str, Any]:
    if piece.get("type") == "input_image":
        return {"type": "input_text", "text": stubs.media("image", len(piece.get("image_url", "")))}
    is_bulk = is_output and "text" in piece and not FAILED_OUTPUT.search(piece["text"][:300])
    return piece | {"text": stubs.text(piece["text"], "tool output")} if is_bulk else piece
