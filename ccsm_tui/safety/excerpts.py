"""A few words from a transcript, read without going through all of it."""

import contextlib
import itertools
from pathlib import Path

from ccsm_tui.agents.privacy import public
from ccsm_tui.agents.rewinds import rewinds_in
from ccsm_tui.agents.scan import Source
from ccsm_tui.agents.storages import STORAGES
from ccsm_tui.agents.transcripts import Transcript
from ccsm_tui.agents.turns import Turn
from ccsm_tui.safety.errors import explained
from ccsm_tui.safety.vault import Conversation
from ccsm_tui.text import one_line

_FIRST_RECORDS, _LAST_BYTES, _MOST_CHARACTERS = 200, 1 << 19, 60_000


def clipped(text: str, length: int) -> str:
    line = " ".join(one_line(text[: length * 2]).split())
    return line if len(line) <= length else f"{line[:length]}…"


def open_transcript(kind: str, home: Path, path: Path) -> Transcript:
    return Transcript(Source(kind, str(home), "", str(path), path.stat()))


def first_prompt(kind: str, home: Path, path: Path) -> str:
    with contextlib.suppress(OSError):
        records = itertools.islice(open_transcript(kind, home, path).by_record(with_results=False), _FIRST_RECORDS)
        return next((turn.text for turns in records for turn in turns if turn.role == "user"), "")
    return ""


def last_turns(conversation: Conversation, count: int, with_private: bool) -> list[Turn]:
    """What the user and the agent said last, as far as that is in the transcript's last 16 MB."""
    kind, home, guid, cwd = conversation
    turns: list[Turn] = []
    with explained("read the transcript"):
        for path in STORAGES[kind].parts(home, guid, cwd)[-1:]:
            transcript = open_transcript(kind, home, path)
            for reach in (_LAST_BYTES, 32 * _LAST_BYTES):
                rewinds = rewinds_in(transcript, start := max(0, transcript.size() - reach))
                kept = (turn for turn in transcript.turns(start, with_results=False) if not rewinds.cover(turn.offset))
                said = kept if with_private else public(kept, from_the_start=not start)
                turns = [turn for turn in said if turn.role in ("user", "agent") and turn.text][-count:]
                if len(turns) == count or not start:
                    break
    for turn in turns:
        turn.text = turn.text[: max(500, _MOST_CHARACTERS // len(turns))]
    return turns


def last_answer(kind: str, home: Path, path: Path) -> str:
    with contextlib.suppress(OSError):
        transcript = open_transcript(kind, home, path)
        turns = transcript.turns(max(0, transcript.size() - _LAST_BYTES), with_results=False)
        return ["", *(turn.text for turn in turns if turn.role == "agent" and turn.text)][-1]
    return ""


def has_failed(conversation: Conversation, call_id: str) -> bool:
    """Of a recent tool call."""
    kind, home, guid, cwd = conversation
    with contextlib.suppress(OSError):
        for path in STORAGES[kind].parts(home, guid, cwd)[-1:]:
            transcript = open_transcript(kind, home, path)
            turns = transcript.turns(max(0, transcript.size() - _LAST_BYTES))
            return any(turn.has_failed and turn.call_id == call_id for turn in turns)
    return False
