import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Raw, Struct

from ccsm_tui.agents.claude.folders import project_folder
from ccsm_tui.agents.parts import Part
from ccsm_tui.agents.scan import Source
from ccsm_tui.agents.turns import NULL, Facts, Turn, text_of, tool_call

DULL = re.compile(
    rb'{"type":"(?:api-request|file-history|call-started|queue-operation|last-prompt|tools-used)'
    rb'|{[^{]*+{(?:"role":"user","content":\[{"(?:tool_use_id|type":"tool_result)"'
    rb'|(?<="attachment":{)"type":"(?!queued_command))'
)
_MOST_FOLDERS = 20
_INJECTED = (
    *("<system-reminder>", "<task-notification>", "<local-command-", "<bash-stdout>", "<bash-stderr>"),
    *("<ide_opened_file>", "<ide_selection>", "<user-prompt-submit-hook>", "Caveat: The messages below"),
)
_REMINDER_START, _REMINDER_END = "<system-reminder>", "</system-reminder>"
_PASTE_TAG = re.compile(r'</?pasted_content(?: id="\w+")?>\n?')
_COMMAND_PIECE = re.compile(r"<(command-name|command-args|bash-input)>([^<]*(?:<(?!/?(?:command|bash)-)[^<]*)*)")


class _Block(Struct, gc=False):
    type: str = ""
    text: str = ""
    id: str = ""
    name: str = ""
    input: Any = None
    tool_use_id: str = ""
    is_error: bool | None = None
    content: Raw = NULL


class _Usage(Struct, gc=False):
    input_tokens: int | None = None
    cache_read_input_tokens: int | None = None
    cache_creation_input_tokens: int | None = None


class _Message(Struct, gc=False):
    content: str | list[_Block] | None = None
    model: str | None = None
    usage: _Usage | None = None


class _Origin(Struct, gc=False):
    kind: str = "human"


class _Attachment(Struct, gc=False, rename="camel"):
    type: str = ""
    prompt: Raw = NULL
    command_mode: str | None = None


class _Compaction(Struct, gc=False, rename="camel"):
    post_tokens: int | None = None


class _Record(Struct, gc=False, rename="camel"):
    type: str = ""
    timestamp: str = ""
    message: _Message | None = None
    cwd: str | None = None
    git_branch: str | None = None
    is_sidechain: bool | None = None
    is_meta: bool | None = None
    is_compact_summary: bool | None = None
    origin: _Origin | None = None
    attachment: _Attachment | None = None
    compact_metadata: _Compaction | None = None
    ai_title: str | None = None
    custom_title: str | None = None
    summary: str | None = None


_decode = msgspec.json.Decoder(_Record, strict=False).decode


def parts(source: Source) -> list[Part]:
    return [Part(source.path)]


def turns_in(record: bytes, facts: Facts, with_results: bool) -> Sequence[Turn]:
    entry = _decode(record)
    if entry.is_sidechain:
        return ()
    if entry.message is None or entry.type not in ("user", "assistant"):
        return _aside(entry, facts)
    if entry.cwd and entry.cwd not in facts.folders:
        facts.folders[_MOST_FOLDERS:] = [entry.cwd]
    if entry.git_branch:
        facts.branch = "" if entry.git_branch == "HEAD" else entry.git_branch
    content = entry.message.content or []
    blocks = [_Block("text", content)] if isinstance(content, str) else content
    if entry.type == "assistant":
        return _answer(entry.message, blocks, entry.timestamp, facts)
    is_typed = not (entry.is_meta or entry.is_compact_summary or (entry.origin and entry.origin.kind != "human"))
    turns = []
    for block in blocks:
        if block.type == "tool_result" and with_results:
            text, has_failed = text_of(block.content), bool(block.is_error)
            turns.append(Turn("result", text, entry.timestamp, call_id=block.tool_use_id, has_failed=has_failed))
        elif block.type == "text" and is_typed:
            turns += _prompt(block.text, entry.timestamp)
    return turns


def _answer(message: _Message, blocks: list[_Block], time: str, facts: Facts) -> list[Turn]:
    if message.model == "<synthetic>":
        return [Turn("note", block.text, time) for block in blocks if block.text.startswith("API Error")]
    facts.mark = ""
    if usage := message.usage:
        cached = (usage.cache_read_input_tokens or 0) + (usage.cache_creation_input_tokens or 0)
        facts.context_tokens = (usage.input_tokens or 0) + cached or facts.context_tokens
    return [
        Turn("agent", block.text, time) if block.text else tool_call(block.name, block.input, block.id, time)
        for block in blocks
        if block.text or block.type == "tool_use"
    ]


def _prompt(text: str, time: str) -> list[Turn]:
    if _REMINDER_START in text:
        first, *rest = text.split(_REMINDER_START)
        kept = (piece.partition(_REMINDER_END)[2] if _REMINDER_END in piece else piece for piece in rest)
        text = first + "".join(kept)
    text = text.strip()
    if not text or text.startswith(_INJECTED):
        return []
    if text.startswith("[Request interrupted by user"):
        return [Turn("note", "Interrupted", time)]
    if text.startswith(("<command-", "<bash-input>")):
        pieces = ("!" * (tag == "bash-input") + piece for tag, piece in _COMMAND_PIECE.findall(text))
        return [Turn("command", " ".join(pieces).strip(), time)]
    return [Turn("user", _PASTE_TAG.sub("", text).strip() if "<pasted_content" in text else text, time)]


def _aside(entry: _Record, facts: Facts) -> Sequence[Turn]:
    if attached := entry.attachment:
        if attached.type == "queued_command" and attached.command_mode in (None, "prompt"):  # typed during a turn
            return _prompt(text_of(attached.prompt), entry.timestamp)
    elif entry.compact_metadata:
        facts.context_tokens = entry.compact_metadata.post_tokens
        return [Turn("note", "Compacted", entry.timestamp)]
    elif entry.type == "continued-in":
        facts.mark = "continued"
    else:
        facts.summary = entry.ai_title or facts.summary or entry.summary or ""
        facts.add_name(entry.custom_title)
    return ()


def complete(source: Source, facts: Facts) -> None:
    """A record's folder follows the agent's `cd`. The conversation's own is the one that it is filed under."""
    filed_under = os.path.basename(os.path.dirname(source.path))
    own = (cwd for cwd in facts.folders if "\0" not in cwd and project_folder(Path(), cwd).name == filed_under)
    first = facts.folders[0] if facts.folders else ""
    facts.cwd = next(own, first) if facts.folders[1:] else first
