import os
import re
from collections.abc import Sequence
from typing import Any

import msgspec
from msgspec import Raw, Struct

from ccsm_tui.agents.copilot.scan import EVENTS, WORKSPACE
from ccsm_tui.agents.parts import Part
from ccsm_tui.agents.scan import Source
from ccsm_tui.agents.turns import NULL, Facts, Turn, text_of, tool_call

DULL = re.compile(
    rb'{"type":"(?:assistant\.(?!message")|tool\.execution_complete|model\.|hook\.|permission\.|system\.)'
)
_NOTES = {"abort": "Interrupted", "session.compaction_complete": "Compacted"}


class _Context(Struct, gc=False):
    cwd: str | None = None
    branch: str | None = None


class _Usage(Struct, gc=False, rename="camel"):
    input_tokens: int | None = None


class _Shell(Struct, gc=False, rename="camel"):
    exit_code: int | None = None


class _Data(Struct, gc=False, rename="camel"):
    content: Raw = NULL
    source: Any = None
    context: _Context | str | None = None
    usage: _Usage | None = None
    post_compaction_tokens: int | None = None
    tool_name: str | None = None
    tool_call_id: str | None = None
    arguments: Any = None
    result: Raw = NULL
    success: bool | None = None
    shell_execution: _Shell | None = None


class _ChatMessage(Struct, gc=False):
    role: str = ""
    content: Raw = NULL


class _Record(Struct, gc=False, rename="camel"):
    type: str = ""
    timestamp: str = ""
    agent_id: str | None = None
    data: _Data | None = None
    chat_messages: list[_ChatMessage] | None = None  # the oldest layout: one object for the whole conversation


_decode = msgspec.json.Decoder(_Record, strict=False).decode


def parts(source: Source) -> list[Part]:
    return [Part(source.path, is_one_record=source.path.endswith(".json"))]


def turns_in(record: bytes, facts: Facts, with_results: bool) -> Sequence[Turn]:
    entry = _decode(record)
    kind, data, time = entry.type, entry.data, entry.timestamp
    if entry.chat_messages:
        said = (message for message in entry.chat_messages if message.role in ("user", "assistant"))
        return [Turn("user" if message.role == "user" else "agent", text_of(message.content)) for message in said]
    if data is None or entry.agent_id:
        return ()
    if kind == "assistant.message":
        return [Turn("agent", text, time)] if (text := text_of(data.content)) else ()
    if kind == "user.message":
        is_injected = str(data.source).startswith(("system", "skill", "agent"))
        return () if is_injected else [Turn("user", text_of(data.content), time)]
    if kind in ("tool.execution_start", "tool.user_requested"):
        call_made = tool_call(data.tool_name or "", data.arguments, data.tool_call_id or "", time)
        return [call_made if kind == "tool.execution_start" else Turn("command", f"!{call_made.text}", time)]
    if kind == "tool.execution_complete":
        has_failed = data.success is False or bool(data.shell_execution and data.shell_execution.exit_code)
        call = data.tool_call_id or ""
        return [Turn("result", text_of(data.result), time, call_id=call, has_failed=has_failed)] if with_results else ()
    if kind == "session.usage_record" and data.usage:
        facts.context_tokens = data.usage.input_tokens
    elif kind in ("session.start", "session.resume") and isinstance(data.context, _Context):
        facts.cwd, facts.branch = data.context.cwd or facts.cwd, data.context.branch or ""
    elif kind in _NOTES:
        facts.context_tokens = data.post_compaction_tokens or facts.context_tokens
        return [Turn("note", _NOTES[kind], time)]
    return ()


def complete(source: Source, facts: Facts) -> None:
    folder, name = os.path.split(source.path)
    if name != EVENTS:
        facts.mark = "old format"
        return
    workspace = _workspace(os.path.join(folder, WORKSPACE))
    facts.cwd, facts.branch = workspace.get("cwd") or facts.cwd, workspace.get("branch") or facts.branch
    if workspace.get("user_named") == "true":
        facts.add_name(workspace.get("name"))
    else:
        facts.summary = workspace.get("name") or workspace.get("summary") or ""


def _workspace(path: str) -> dict[str, str]:
    import yaml

    try:
        with open(path, "rb") as file:
            # The base loader leaves every value a string, even a name such as `no` or `1.10`.
            fields = yaml.load(file, getattr(yaml, "CBaseLoader", yaml.BaseLoader))
    except (OSError, yaml.YAMLError):
        return {}
    return {key: value for key, value in fields.items() if isinstance(value, str)} if isinstance(fields, dict) else {}
