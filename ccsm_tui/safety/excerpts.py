"""A few words from a transcript, read without going through all of it."""

import contextlib
import itertools
from pathlib import Path

from ccsm_tui.agents.scan import Source
from ccsm_tui.agents.transcripts import Transcript
from ccsm_tui.text import one_line

_FIRST_RECORDS, _LAST_BYTES = 200, 1 << 19


def clipped(text: str, length: int) -> str:
    line = " ".join(one_line(text[: length * 2]).split())
    return line if len(line) <= length else f"{line[:length]}…"


def _open(kind: str, home: Path, path: Path) -> Transcript:
    return Transcript(Source(kind, str(home), "", str(path), path.stat()))


def first_prompt(kind: str, home: Path, path: Path) -> str:
    with contextlib.suppress(OSError):
        records = itertools.islice(_open(kind, home, path).by_record(with_results=False), _FIRST_RECORDS)
        return next((turn.text for turns in records for turn in turns if turn.role == "user"), "")
    return ""


def last_answer(kind: str, home: Path, path: Path) -> str:
    with contextlib.suppress(OSError):
        transcript = _open(kind, home, path)
        turns = transcript.turns(max(0, transcript.size() - _LAST_BYTES), with_results=False)
        return ["", *(turn.text for turn in turns if turn.role == "agent" and turn.text)][-1]
    return ""
