"""Working out the conversation of a CLI that does not say which it has on screen.

The evidence is the locks that its process holds, and which of its project's transcripts changed while it ran.
Nothing outside that project is ever considered, and what is not certain is left for the user to decide.
"""

import contextlib
import json
import re
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import NamedTuple

from ccsm_tui.agents.storage import has_content, modified
from ccsm_tui.agents.storages import STORAGES

_WORDS_ON_SCREEN = re.compile(r"^\W*(\w.{7,39}?)(?:\s{2}|\s*$|(?<=.{40}))")
_END_OF_FILE = 1 << 19
_LAST_LINES = 60


class Candidate(NamedTuple):
    guid: str
    path: Path
    modified: float
    is_one_shot: bool


class Findings(NamedTuple):
    held: list[str]  # locked by the pane's own process
    written: list[str]  # changed since the launch, and nobody else's
    on_screen: list[str]  # those of `written` that hold words which the pane shows


class Verdict(NamedTuple):
    guid: str | None = None
    witness: str = ""
    rivals: Sequence[str] = ()  # if there are any, the user must choose


def project_transcripts(kind: str, home: Path, cwd: str, since: float = 0.0) -> list[Candidate]:
    """Newest first, without subagents."""
    storage, found = STORAGES[kind], {}
    for when, guid, path in sorted((modified(path), guid, path) for guid, path in storage.transcripts(home, cwd)):
        is_wanted = when >= since and has_content(path) and storage.is_of_project(home, path, cwd)
        if is_wanted and not (header := storage.header(path)).is_subagent:
            found[guid] = Candidate(guid, path, when, header.is_one_shot)
    return sorted(found.values(), key=lambda candidate: -candidate.modified)


def shares_words(transcript: Path, screen: Sequence[str]) -> bool:
    """Whether a line of the screen is how some text in the transcript begins."""
    lines = [match[1] for line in screen if (match := _WORDS_ON_SCREEN.match(line))][-_LAST_LINES:]
    with contextlib.suppress(OSError), transcript.open("rb") as file:
        file.seek(max(0, transcript.stat().st_size - _END_OF_FILE))
        text = file.read()
        return any(json.dumps(line, ensure_ascii=False)[:-1].encode(errors="replace") in text for line in lines)
    return False


def weigh(
    findings: Findings, current: str | None, known: Collection[str], was_used: bool, has_neighbour: bool
) -> Verdict:
    """`current` is the session's conversation, if it has a transcript; `known` are those already ruled on.

    A neighbour is another running session in the folder whose CLI is just as silent.
    """
    if len(findings.held) == 1:
        return Verdict(findings.held[0], "the lock that its process holds")
    unknown = [guid for guid in findings.written if guid != current and guid not in known]
    if findings.held:
        unknown = [guid for guid in unknown if guid in findings.held]
    is_shown = any(guid in findings.on_screen for guid in unknown)
    if current is None and len(unknown) == 1 and (findings.held or (was_used and is_shown and not has_neighbour)):
        return Verdict(unknown[0], "the only transcript of this project written since its launch")
    return Verdict(rivals=unknown if was_used or is_shown else ())
