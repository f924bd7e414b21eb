import contextlib
import os
import re
from collections.abc import Sequence
from typing import Any

import msgspec
from msgspec import Raw, Struct

from ccsm_tui.agents.codex.scan import ARCHIVE, rollouts
from ccsm_tui.agents.parts import Part, records
from ccsm_tui.agents.scan import Scan, Source
from ccsm_tui.agents.turns import NULL, Facts, Turn, mended, text_of, tool_call

DULL = re.compile(
    rb'{"timestamp"[^{]*+{(?:"type":"(?:\w++(?<=_output)"|reasoning|agent_|task_|thread_settings|exec_command'
    rb'|message",(?:"id":"[^"]*+",)?"role":"(?:user|developer)"|item_completed"[^{]*+{"type":"(?!UserMessage))'
    rb'|(?<="world_state","payload":{)|(?<="token_usage_record","payload":{))'
)
FAILED_OUTPUT = re.compile(r"^(?:Process exited with code|Exit code:) -?[1-9]|\A(?:apply_patch .*|\w+ )failed", re.M)
_CWD = re.compile(r"<cwd>([^<]*)</cwd>|Current working directory: (.*)")
_INJECTED = ("<environment_context>", "<user_instructions>", "# AGENTS.md instructions")
_CALLS = ("function_call", "custom_tool_call", "local_shell_call")


class _Git(Struct, gc=False):
    branch: str | None = None


class _Base(Struct, gc=False):
    thread_id: str
    end_byte_offset: int


class _Tokens(Struct, gc=False):
    total_tokens: int | None = None


class _Info(Struct, gc=False):
    last_token_usage: _Tokens | None = None


class _Item(Struct, gc=False):
    type: str = ""
    content: Raw = NULL


class _Payload(Struct, gc=False):
    type: str = ""
    role: str | None = None
    content: Raw = NULL
    message: Raw = NULL
    item: _Item | None = None
    name: str | None = None
    call_id: str | None = None
    arguments: Any = None
    input: Any = None
    action: Any = None
    output: Raw = NULL
    info: _Info | None = None
    cwd: str | None = None
    git: _Git | None = None
    source: Any = None
    thread_source: str | None = None
    history_base: _Base | None = None


class _Metadata(Struct, gc=False):
    compaction_output: bool | None = None


class _Record(_Payload, gc=False):
    """The oldest versions wrote payloads with no envelope."""

    timestamp: str = ""
    payload: _Payload | None = None
    metadata: _Metadata | None = None


class _Name(Struct):
    thread_name: str


_decode = msgspec.json.Decoder(_Record, strict=False).decode
_paths_by_id: dict[tuple[str, str], str] = {}


def parts(source: Source) -> list[Part]:
    """A fork or a continuation does not copy the earlier turns. It names the file that has them."""
    found = [Part(source.path)]
    while (base := _base_of(found[0].path)) and (path := _find(source.home, base.thread_id)):
        if any(part.path == path for part in found):
            break
        found.insert(0, Part(path, max(0, base.end_byte_offset)))
    return found


def _base_of(path: str) -> _Base | None:
    first = next((record for _, record in records([Part(path)]) if not record.isspace()), b"")
    with contextlib.suppress(ValueError, RecursionError):
        if b'"history_base"' in first and (payload := _decode(mended(first)).payload):
            return payload.history_base
    return None


def _find(home: str, file_id: str) -> str | None:
    if not os.path.exists(_paths_by_id.get((home, file_id), "")):
        scan = Scan()
        scan.home = home
        _paths_by_id.pop((home, file_id), None)
        _paths_by_id.update({(home, own): path for _, _, own, path in rollouts(scan)})
    return _paths_by_id.get((home, file_id))


def turns_in(record: bytes, facts: Facts, with_results: bool) -> Sequence[Turn]:
    entry = _decode(record)
    payload, time = entry.payload, entry.timestamp
    if payload is None:
        return _without_envelope(entry, facts, with_results)
    if entry.type == "response_item":
        is_summary = entry.metadata and entry.metadata.compaction_output
        return () if is_summary else _model_item(payload, time, with_results)
    if entry.type == "event_msg":
        return _event(payload, time, facts)
    if entry.type == "compacted":
        return [Turn("note", "Compacted", time)]
    if entry.type == "session_meta":
        facts.branch = (payload.git and payload.git.branch) or ""
        started_by_agent = isinstance(payload.source, dict) and "subagent" in payload.source
        facts.is_subagent = started_by_agent or payload.thread_source == "subagent"
    facts.cwd = payload.cwd or facts.cwd
    return ()


def _event(payload: _Payload, time: str, facts: Facts) -> Sequence[Turn]:
    """Prompts are taken from events, since the model's own `user` items include injected text."""
    if payload.item and payload.item.type == "UserMessage":
        return [Turn("user", text_of(payload.item.content), time)]
    if payload.type == "user_message" and not (text := text_of(payload.message)).startswith(_INJECTED):
        return [Turn("user", text, time)]
    if payload.type == "turn_aborted":
        return [Turn("note", "Interrupted", time)]
    if payload.info and payload.info.last_token_usage:
        facts.context_tokens = payload.info.last_token_usage.total_tokens
    return ()


def _model_item(item: _Payload, time: str, with_results: bool) -> Sequence[Turn]:
    if item.role == "assistant":
        return [Turn("agent", text_of(item.content), time)]
    if item.type in _CALLS:
        arguments = item.arguments or item.input or item.action
        if isinstance(item.arguments, str):
            with contextlib.suppress(ValueError):
                arguments = msgspec.json.decode(item.arguments)
        return [tool_call(item.name or "shell", arguments, item.call_id or "", time)]
    if with_results and item.type.endswith("_call_output"):
        has_failed = bool(FAILED_OUTPUT.search((text := text_of(item.output))[:300]))
        return [Turn("result", text, time, call_id=item.call_id or "", has_failed=has_failed)]
    return ()


def _without_envelope(entry: _Record, facts: Facts, with_results: bool) -> Sequence[Turn]:
    if entry.git:
        facts.branch = entry.git.branch or ""
    if entry.role != "user":
        return _model_item(entry, "", with_results)
    facts.mark, text = "old format", text_of(entry.content)
    if not text.startswith(_INJECTED):
        return [Turn("user", text)]
    if found := _CWD.search(text):
        facts.cwd = found[1] or found[2] or ""
    return ()


def complete(source: Source, facts: Facts) -> None:
    with contextlib.suppress(ValueError):
        facts.summary = msgspec.json.decode(source.label, type=_Name).thread_name
    if os.path.basename(os.path.dirname(source.path)) == ARCHIVE:
        facts.mark = facts.mark or "archived"
