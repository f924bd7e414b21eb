"""`sessions/YYYY/MM/DD/rollout-<time>-<id>[_<part>].jsonl`. A fork holds only the turns since its parent's."""

import contextlib
import re
import time
from collections.abc import Collection, Iterator
from pathlib import Path

import msgspec

from ccsm_tui.agents.codex.scan import ARCHIVE
from ccsm_tui.agents.guids import GUID, as_guid
from ccsm_tui.agents.parts import Part
from ccsm_tui.agents.storage import Header, Remains, has_content, modified, names_in, records

_ROLLOUT = re.compile(rf"rollout-[\dT-]{{19}}-({GUID.pattern})(?:_[\w-]+)?\.jsonl(?:\.zst)?")
_LONGEST_HEADER, _DAY = 1 << 20, 86_400


class _Base(msgspec.Struct):
    thread_id: str = ""


class _Meta(msgspec.Struct):
    cwd: str = ""
    source: object = None
    parent_thread_id: str | None = None
    history_base: _Base | None = None


class _Line(msgspec.Struct):
    payload: _Meta


class _Typed(msgspec.Struct):
    session_id: str
    text: str


def day_of(guid: str, offset: float = 0) -> str:
    """An id begins with its time. That gives the folder of its first file, give or take the time zone."""
    made = min(int(guid[:8] + guid[9:13], 16) / 1000, time.time())
    return time.strftime("%Y/%m/%d", time.gmtime(made + offset * _DAY))


def _rollouts(home: Path, containing: str = "", first_day: str = "") -> Iterator[tuple[str, Path]]:
    days = [""]
    for _ in ("year", "month", "day"):
        inside = (f"{day}{name}/" for day in days for name in names_in(f"{home}/sessions/{day}"))
        days = [day for day in inside if day >= first_day[: len(day)]]
    for folder in (*(f"{home}/sessions/{day}" for day in days), f"{home}/{ARCHIVE}"):
        for name in names_in(folder):
            if containing in name and (match := _ROLLOUT.fullmatch(name)):
                yield match[1], Path(folder, name)


def _meta(transcript: Path) -> _Meta:
    with contextlib.suppress(OSError, ValueError), Part(str(transcript)).open_at(0) as file:
        return msgspec.json.decode(file.readline(_LONGEST_HEADER), type=_Line).payload
    return _Meta()


def transcripts(home: Path, cwd: str | None = None) -> Iterator[tuple[str, Path]]:
    return _rollouts(home)


def filed_under(home: Path, cwd: str) -> list[tuple[str, Path]]:
    return []


def copies(home: Path, guid: str) -> list[Path]:
    return [path for found, path in _rollouts(home, guid) if found == guid and has_content(path)]


def header(transcript: Path) -> Header:
    meta = _meta(transcript)
    return Header(meta.cwd, bool(meta.parent_thread_id), meta.source == "exec")


def is_of_project(home: Path, transcript: Path, cwd: str) -> bool:
    return _meta(transcript).cwd == cwd


def working_folder(transcript: Path) -> str | None:
    turns = [line.payload.cwd for line in records(transcript, _Line, '"turn_context"', tail=True)]
    return next(filter(None, reversed(turns)), None) or _meta(transcript).cwd


def parts(home: Path, guid: str, cwd: str) -> list[Path]:
    """Oldest first. This is asked while an agent works, so the days before it began are skipped if possible."""
    recent = _rollouts(home, guid, day_of(guid, -1)) if guid[14] == "7" else ()
    found = [path for owner, path in recent if owner == guid and has_content(path)] or copies(home, guid)
    latest = {place_name(path): path for path in sorted(found, key=modified)}
    return [latest[name] for name in sorted(latest, key=lambda name: name.partition("_")[2])]


def sidecars(home: Path, transcript: Path) -> list[Path]:
    return []


def _base(transcript: Path) -> str | None:
    base = _meta(transcript).history_base
    return as_guid(base.thread_id) if base else None


def dependencies(home: Path, transcript: Path) -> list[Path]:
    found = [transcript]
    for path in found:
        # The id is a conversation's, or that of one of its later parts.
        earlier = _rollouts(home, base) if (base := _base(path)) else ()
        found += [part for guid, _ in earlier for part in parts(home, guid, "") if part not in found]
    return list(dict.fromkeys(found[1:]))


def dependants(home: Path, transcript: Path) -> dict[Path, str]:
    ids = GUID.findall(transcript.name)
    forks = (guid for guid, path in _rollouts(home) if guid != ids[0] and _base(path) in ids)
    return {transcript: fork} if (fork := next(forks, None)) else {}


def current_place(home: Path, relative: Path) -> Path:
    """Codex moves a transcript to archive it, and may compress it."""
    if has_content(home / relative):
        return home / relative
    return next((path for _, path in _rollouts(home, place_name(relative))), home / relative)


def place_name(transcript: Path) -> str:
    return transcript.name.removesuffix(".zst")


def misplacement(home: Path, transcript: Path) -> str | None:
    return None  # its folders are dates, not projects


def relocate(home: Path, old: str, new: str, guids: Collection[str], whole_project: bool) -> list[Path]:
    return []  # a resume is told to stay in the folder that it starts in


def remains(home: Path, guid: str, cwd: str) -> Remains:
    later = (path for found, path in _rollouts(home) if found > guid)  # ids begin with the time
    subagents = [path for path in later if _meta(path).parent_thread_id == guid]
    prompts = [typed.text for typed in records(home / "history.jsonl", _Typed, guid) if typed.session_id == guid]
    return Remains([Path(cwd, "AGENTS.md"), *sorted(home.glob("memories/*.md"))], subagents, prompts)
