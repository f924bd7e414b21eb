"""Writing a conversation out under a new GUID, a record at a time. The original is only read."""

import contextlib
import re
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import msgspec

from ccsm_tui.agents.copiers import COPIERS
from ccsm_tui.agents.copies import ASKING_TOOLS, Copy, Stubs
from ccsm_tui.agents.parts import LONGEST_RECORD, records
from ccsm_tui.agents.rewinds import rewinds_in
from ccsm_tui.agents.storages import STORAGES
from ccsm_tui.agents.transcripts import Transcript
from ccsm_tui.agents.turns import mended
from ccsm_tui.errors import CcsmError
from ccsm_tui.safety.excerpts import clipped, open_transcript
from ccsm_tui.safety.vault import Conversation
from ccsm_tui.store.atomic import replacing

WHOLE_TURNS = 3
_LOOK_BACK = 1 << 20


class Prompt(NamedTuple):
    offset: int  # if it took the place of turns that were rewound, theirs
    text: str


class Outline(NamedTuple):
    prompts: list[Prompt]
    compacted_at: int  # the model is sent nothing from before this
    questions: list[str]  # the ids of the calls that asked the user something


def opened(conversation: Conversation) -> Transcript:
    kind, home, guid, cwd = conversation
    if not (parts := STORAGES[kind].parts(home, guid, cwd)):
        raise CcsmError(f"conversation {guid} has no transcript in {home}")
    return open_transcript(kind, home, parts[-1])


def outline(transcript: Transcript) -> Outline:
    prompts, compacted_at, questions = list[Prompt](), 0, []
    rewinds, last_prompt, rewound_at = rewinds_in(transcript), None, None
    for turn in transcript.turns(with_results=False):
        if rewinds.cover(turn.offset):
            # A copy that ended in these would be resumed with them.
            rewound_at = turn.offset if rewound_at is None else rewound_at
            continue
        start, rewound_at = turn.offset if rewound_at is None else rewound_at, None
        if turn.role == "user" and turn.offset != last_prompt:
            prompts.append(Prompt(start, clipped(turn.text, 100)))
            last_prompt = turn.offset
        elif turn.role == "note" and turn.text == "Compacted":
            compacted_at = turn.offset
        elif turn.tool in ASKING_TOOLS and turn.call_id:
            questions.append(turn.call_id)
    return Outline(prompts, compacted_at, questions)


def _start_of(transcript: Transcript, prompts: list[Prompt], turn: int) -> int:
    """Of the turn with this place among the prompts."""
    offset = start = prompts[turn].offset
    if marker := COPIERS[transcript.source.kind].TURN_START:
        for at, record in records(transcript.parts, max(prompts[turn - 1].offset if turn else 0, offset - _LOOK_BACK)):
            if at >= offset:
                break
            start = at if marker.match(record) else start
    return start


def _whole_records(transcript: Transcript, end: int | None) -> Iterator[tuple[int, bytes]]:
    for offset, record in records(transcript.parts):
        if end is not None and offset >= end:
            return
        if not record.endswith(b"\n"):
            if len(record) >= LONGEST_RECORD:
                raise CcsmError(f"the transcript has a record over the limit of {LONGEST_RECORD >> 20} MB")
            try:
                mended(record)
            except ValueError:  # it is still being written
                return
            record += b"\n"
        yield offset, record


def _trimmed(kind: str, record: bytes, stubs: Stubs) -> bytes:
    # A record that is not as expected is kept as it is.
    with contextlib.suppress(msgspec.DecodeError, ValueError, AttributeError, KeyError, TypeError, RecursionError):
        return COPIERS[kind].trim(record, stubs)
    return record


def write_copy(
    source: Conversation,
    home: Path,
    cwd: str,
    written_in: str,
    last_turn: int | None = None,
    trim: bool = False,
    is_foreign: bool = False,
    dry_run: bool = False,
) -> dict[str, object]:
    """The fields of `protocol.context.Copied`."""
    transcript, copier, end, trim_before = opened(source), COPIERS[source.kind], None, 0
    prompts, compacted_at, questions = outline(transcript) if trim or last_turn is not None else Outline([], 0, [])
    asked = re.compile("|".join(re.escape(f'"{call}"') for call in questions).encode())
    if last_turn is not None:
        if not 1 <= last_turn <= len(prompts):
            raise CcsmError(f"the conversation has turns 1 to {len(prompts)}, and no turn {last_turn}")
        end = _start_of(transcript, prompts, last_turn) if last_turn < len(prompts) else None
    if trim and len(prompts) > WHOLE_TURNS:
        trim_before = _start_of(transcript, prompts, len(prompts) - WHOLE_TURNS)
    guid, path = copier.new_guid(), Path(transcript.source.path)
    writer = copier.writer(Copy(source.home, written_in, path, source.guid, home, guid, cwd, trim, is_foreign))
    stubs, out_of_context, size = Stubs(), Stubs(), 0
    try:
        with contextlib.nullcontext() if dry_run else replacing(writer.target) as file:
            write = file.write if file else len
            size += write(writer.opening(transcript.parts))
            for offset, record in _whole_records(transcript, end):
                if offset < trim_before and not (questions and asked.search(record)):
                    record = _trimmed(source.kind, record, stubs if offset >= compacted_at else out_of_context)
                size += write(writer.record(record.removeprefix(b"\xef\xbb\xbf")))
            if file:
                writer.copy_sidecars()
    except BaseException:
        if not dry_run:
            _take_back(source.kind, home, writer.target, guid)
        raise
    sizes = {"size_before": transcript.size(), "size_after": size}
    return {"guid": guid, "stubs": stubs.count + out_of_context.count, "context_saved": stubs.saved, **sizes}


def _take_back(kind: str, home: Path, target: Path, guid: str) -> None:
    for folder in (target.parent, *STORAGES[kind].sidecars(home, target)):
        if folder.name == guid:
            shutil.rmtree(folder, ignore_errors=True)
