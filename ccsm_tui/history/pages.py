"""A conversation a page at a time, straight from its transcript, so that its size does not matter."""

import json
import os
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from ccsm_tui.agents.rewinds import rewinds_in
from ccsm_tui.agents.scan import Source
from ccsm_tui.agents.transcripts import Transcript
from ccsm_tui.agents.turns import Turn
from ccsm_tui.history.export import SPEAKERS
from ccsm_tui.text import one_line

_PAGE_LENGTH, _PAGE_BYTES = 24_000, 4 << 20
_EXPORT_LENGTH, _EXPORT_BYTES = 500_000, 16 << 20
_FIRST_LOOK_BACK = 1 << 17
# The app lays out a block at a time, which has to be quick.
_LONGEST_BLOCK = 3000
_LONGEST_GIST = 200
# Finding the rewinds takes a pass through the whole file, which a page cannot wait for if it is larger.
_LARGEST_MARKED = 32 << 20
_FENCE = re.compile(r" {0,3}(`{3,}|~{3,})")


def _open(kind: str, home: str, path: str) -> Transcript:
    return Transcript(Source(kind, home, "", path, os.stat(path)))


@lru_cache(8)
def _rewind_marks(kind: str, home: str, path: str, stamp: int) -> list[Turn]:
    return [
        Turn("note", text, offset=offset)
        for stretch in rewinds_in(_open(kind, home, path)).stretches
        for text, offset in (("Rewound later, from here", stretch.start), ("End of what was rewound", stretch.stop))
    ]


def _marked(transcript: Transcript, turns: list[Turn], start: int, end: int | None) -> list[Turn]:
    source = transcript.source
    marks = _rewind_marks(source.kind, source.home, source.path, source.stamp)
    within = [mark for mark in marks if start <= mark.offset and (end is None or mark.offset < end)]
    return sorted(within + turns, key=lambda turn: turn.offset)


def _take(transcript: Transcript, start: int, length: int, size: int) -> tuple[list[Turn], int | None]:
    """About that much, and where the rest starts, if there is any."""
    taken: list[Turn] = []
    for turns in transcript.by_record(start):
        taken += turns
        length -= sum(100 + min(len(turn.text), _LONGEST_BLOCK) for turn in turns)
        if length < 0 or transcript.position > start + size:
            return taken, transcript.position
    return taken, None


def page(kind: str, home: str, path: str, offset: int | None, backwards: bool) -> dict[str, Any]:
    """The turns from that record on, or those just before it. No offset is the end."""
    transcript = _open(kind, home, path)
    if backwards or offset is None:
        start, turns = _before(transcript, transcript.size() if offset is None else offset)
        end = offset
    else:
        start, (turns, end) = offset, _take(transcript, offset, _PAGE_LENGTH, _PAGE_BYTES)
    if transcript.source.size <= _LARGEST_MARKED:
        turns = _marked(transcript, turns, start, end)
    blocks = [block for turn in turns for block in _blocks(turn)]
    return {"blocks": blocks, "start": start, "end": end, "size": max(transcript.source.size, transcript.position)}


def _before(transcript: Transcript, end: int) -> tuple[int, list[Turn]]:
    """Reading may begin anywhere: the tail of a record is passed over as any malformed one is."""
    reach = _FIRST_LOOK_BACK
    while True:
        start, turns = max(0, end - reach), list[Turn]()
        for more in transcript.by_record(start):
            turns += (turn for turn in more if turn.offset < end)
            if transcript.position >= end:
                break
        if start == 0 or turns:
            return start and turns[0].offset, turns
        reach *= 4


def _blocks(turn: Turn) -> Iterator[dict[str, Any]]:
    common = {"role": turn.role, "offset": turn.offset, "time": turn.time}
    if turn.role == "tool":
        yield common | {"text": _gist(turn), "detail": _clipped(_arguments(turn))}
    elif turn.role == "result":
        yield common | {"text": _clipped(turn.text)}
    else:
        yield from (common | {"text": piece} for piece in _pieces(turn.text))


def _gist(turn: Turn) -> str:
    return " ".join(one_line(f"{turn.tool} {turn.text[:_LONGEST_GIST]}").split())


def _arguments(turn: Turn) -> str:
    if not isinstance(turn.arguments, dict):
        return str(turn.arguments or "")
    return "\n".join(
        f"{key}: {value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)}"
        for key, value in turn.arguments.items()
    )


def _clipped(text: str) -> str:
    more = len(text) - _LONGEST_BLOCK
    return f"{text[:_LONGEST_BLOCK]}\n… and {more:,} more characters" if more > 0 else text


def _open_fence(text: str) -> str:
    """The line that began a code block which the text leaves open."""
    opened = marker = ""
    for line in text.split("\n") if "```" in text or "~~~" in text else ():
        if fence := _FENCE.match(line):
            if not marker and "`" not in line[fence.end() :]:
                opened, marker = line[:80], fence[1]
            elif marker and fence[1].startswith(marker) and not line[fence.end() :].strip():
                opened = marker = ""
    return opened


def _pieces(text: str) -> Iterator[str]:
    """Cut between paragraphs if it can be. A code block that is cut is opened again."""
    start, reopening = 0, ""
    while start < len(text):
        end = start + _LONGEST_BLOCK
        if end < len(text):
            breaks = (text.rfind(gap, start + _LONGEST_BLOCK // 3, end) for gap in ("\n\n", "\n", " "))
            end = next((place + 1 for place in breaks if place > 0), end)
        piece = reopening + text[start:end]
        yield piece
        start, reopening = end, (fence := _open_fence(piece)) and fence + "\n"


def markdown(kind: str, home: str, path: str, offset: int, speaker: str, with_tools: bool) -> dict[str, Any]:
    """The next stretch of the export. `speaker` is whose heading the last one left off under."""
    transcript = _open(kind, home, path)
    turns, end = _take(transcript, offset, _EXPORT_LENGTH, _EXPORT_BYTES // (16 if with_tools else 1))
    paragraphs = []
    for turn in _marked(transcript, turns, offset, end):
        if paragraph := _paragraph(turn, with_tools):
            if SPEAKERS.get(turn.role, speaker) != speaker:
                speaker = SPEAKERS[turn.role]
                paragraphs.append(f"## {speaker}")
            paragraphs.append(paragraph)
    return {"text": "".join(f"\n{paragraph}\n" for paragraph in paragraphs), "end": end, "speaker": speaker}


def _paragraph(turn: Turn, with_tools: bool) -> str:
    if turn.role == "tool":
        return f"- {_in_ticks(_gist(turn), 1, ' ')}" + (_folded("Input", _arguments(turn)) if with_tools else "")
    if turn.role == "result":
        return _folded("Output", turn.text).lstrip() if with_tools else ""
    if turn.role == "note":
        return f"*{turn.text}*"
    text = turn.text.strip()
    closing = _FENCE.match(_open_fence(text))  # an answer cut short would swallow all that follows
    return f"{text}\n{closing[1]}" if closing else text


def _folded(summary: str, text: str) -> str:
    code = _in_ticks(text, 3, "\n")
    return f"\n\n<details><summary>{summary}</summary>\n\n{code}\n\n</details>" if text else ""


def _in_ticks(text: str, fewest: int, gap: str) -> str:
    ticks = "`" * max(fewest, 1 + max(map(len, re.findall("`+", text)), default=0))
    return f"`{text}`" if ticks == "`" else f"{ticks}{gap}{text}{gap}{ticks}"
