"""What the index keeps of one transcript: its passages, its row, and how to carry on from there."""

import re
import zlib
from collections.abc import Iterator
from datetime import UTC, datetime

from msgspec import Struct, field

from ccsm_tui.agents.guids import as_guid
from ccsm_tui.agents.scan import Source
from ccsm_tui.agents.transcripts import Transcript
from ccsm_tui.agents.turns import Facts
from ccsm_tui.history.database import TURN_SEPARATOR
from ccsm_tui.history.terms import searchable
from ccsm_tui.text import one_line, short_path

_PASSAGE_LENGTH = 4000
_LONGEST_TITLE = 160
_SEAL_LENGTH = 512
_YEAR_3000 = 32_503_680_000


class Progress(Struct, omit_defaults=True):
    facts: Facts = field(default_factory=Facts)
    position: int = 0
    passages: int = 0
    first_prompt: str = ""
    first_command: str = ""
    has_content: bool = False
    has_records: bool = False
    last_active: str = ""
    # The file when it was last read: enough to tell that it has only grown since.
    size: int = 0
    modified: int = 0
    seal: int = 0


def seal_of(path: str, size: int) -> int:
    with open(path, "rb", buffering=0) as file:
        head = file.read(min(size, _SEAL_LENGTH))
        file.seek(max(0, size - _SEAL_LENGTH))
        return zlib.crc32(head + file.read(min(size, _SEAL_LENGTH)))


def has_only_grown(source: Source, progress: Progress) -> bool:
    if source.size == progress.size:
        return source.modified == progress.modified
    return source.size > progress.size and seal_of(source.path, progress.size) == progress.seal


def new_passages(transcript: Transcript, progress: Progress) -> Iterator[tuple[str, str]]:
    """The offsets of each one's turns, and its text. At each, `progress` is fit to be saved."""
    texts: list[str] = []
    offsets: list[int] = []
    length, files_seen = 0, set[str]()

    def finish() -> tuple[str, str]:
        progress.position, progress.passages = transcript.position, progress.passages + 1
        return " ".join(map(str, offsets)), TURN_SEPARATOR.join(texts)

    for turns in transcript.by_record(progress.position, with_results=False):
        if not turns:
            continue
        for turn in turns:
            role, text = turn.role, turn.text
            if role == "tool":
                text = "" if files_seen.issuperset(turn.files) else " ".join(turn.files)
                files_seen.update(turn.files)
            elif role == "command":
                progress.first_command = progress.first_command or _brief(text)
            elif role == "note":
                continue
            else:
                progress.has_content = True
                if role == "user" and not progress.first_prompt:
                    progress.first_prompt = _brief(text)
            if role != "command":
                progress.last_active = turn.time or progress.last_active
            if text:
                texts.append(text.replace(TURN_SEPARATOR, " "))
                offsets.append(turn.offset)
                length += len(text)
        if length >= _PASSAGE_LENGTH:
            if transcript.facts.is_subagent and len(transcript.parts) == 1:
                break
            yield finish()
            texts, offsets, length = [], [], 0
    if texts and not transcript.facts.is_subagent:
        yield finish()
    progress.position = transcript.position


def row_of(source: Source, progress: Progress, own_names: re.Pattern[str]) -> dict[str, object] | None:
    """None for a subagent, and for a conversation in which nothing was said."""
    facts, guid = progress.facts, as_guid(source.guid)
    if facts.is_subagent or not progress.has_content or not guid:
        return None
    chosen = (own["chosen"] if (own := own_names.match(name)) else name for name in reversed(facts.names))
    name = _brief(next(filter(None, chosen), ""))
    title = name or _brief(facts.summary) or progress.first_prompt or progress.first_command or "(no prompt)"
    return {
        "updated": _seconds(progress.last_active) or min(source.modified / 1e9, _YEAR_3000),
        "passages": progress.passages,
        "cli": source.kind,
        "heading": searchable(f"{title} {_brief(facts.summary)}" if name else title),
        "details": searchable(" ".join((short_path(facts.cwd), facts.branch, *map(_brief, facts.names)))),
        "guid": guid,
        "cwd": facts.cwd,
        "home": source.home,
        "title": title,
        "name": name,
        "branch": facts.branch,
        "context_tokens": facts.context_tokens if 0 < (facts.context_tokens or 0) < 2**32 else None,
        "mark": facts.mark,
    }


def _brief(text: str) -> str:
    line = " ".join(one_line(text.lstrip()[: 4 * _LONGEST_TITLE]).split())
    return line if len(line) <= _LONGEST_TITLE else line[: _LONGEST_TITLE - 1] + "…"


def _seconds(time: str) -> float:
    try:
        moment = datetime.fromisoformat(time)
    except ValueError:
        return 0
    seconds = moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    return seconds if 0 < seconds < _YEAR_3000 else 0
