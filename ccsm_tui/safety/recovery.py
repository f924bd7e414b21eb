"""A prompt with which a new conversation can take up the work of a lost one. No model is asked."""

import contextlib
import re
import subprocess
from collections.abc import Iterator, Sequence
from pathlib import Path

from ccsm_tui.agents.storage import has_content, modified
from ccsm_tui.agents.storages import STORAGES
from ccsm_tui.safety import files
from ccsm_tui.safety.excerpts import clipped, last_answer
from ccsm_tui.safety.vault import Conversation
from ccsm_tui.store.atomic import replacing
from ccsm_tui.text import one_line

_MOST_PROMPTS, _MOST_FILES, _MOST_SUBAGENTS, _MOST_LINES = 15, 20, 4, 25
_GIT = (
    ("Uncommitted changes", ("status", "--short", "--branch")),
    ("Latest commits", ("log", "--oneline", "--no-show-signature", "-10")),
    ("Stashes", ("stash", "list")),
)
_OPENING = """\
# Recovering "{name}"

An earlier conversation about the project in {cwd} was lost. Below is what survives of it. It is a record to \
learn from, not a list of things to do again.

Read the files that it names and look at the working tree. Then tell me what you think the task was, what is done \
and what is still open. Change nothing until I have confirmed that.
"""


def prompt_file(data: str, guid: str) -> Path:
    return Path(data, "recovery", guid, "recovery-prompt.md")


def save(file: Path, text: str) -> None:
    """What the file held before is kept under another name."""
    if file.exists():
        if file.read_bytes() == text.encode():
            return
        file.rename(files.free_name(file))
    with replacing(file) as draft:
        draft.write(text.encode())


def build(conversation: Conversation, shelf: Path, name: str, screen: Sequence[str]) -> str:
    kind, home, guid, cwd = conversation
    remains, kept = (STORAGES[kind].remains(folder, guid, cwd) for folder in (home, shelf))
    subagents = {path.name: path for path in (*kept.subagents, *remains.subagents)}.values()
    newest = sorted(subagents, key=modified, reverse=True)[:_MOST_SUBAGENTS]
    reports = {path: clipped(last_answer(kind, home, path), 500) for path in newest}
    shown = [line.rstrip() for line in screen if re.search(r"\w", line)][-_MOST_LINES:]
    sections = {
        "Memory files, in reading order": [f"- {path}" for path in filter(has_content, remains.memory)][:_MOST_FILES],
        "What I asked, oldest first": list(_prompts(remains.prompts)),
        "What subagents reported, newest first": [f"- {path}\n  {said}".rstrip() for path, said in reports.items()],
        **{title: _quoted(_git(cwd, arguments)) for title, arguments in _GIT},
        "The last screen": _quoted(shown),
    }
    body = [f"## {title}\n\n" + "\n".join(lines) + "\n" for title, lines in sections.items() if lines]
    text = "\n".join([_OPENING.format(name=name, cwd=cwd), *body])
    return text.encode(errors="replace").decode()


def _prompts(prompts: list[str]) -> Iterator[str]:
    """The first, which usually states the task, and the latest."""
    asked = [prompt for prompt in prompts if not re.fullmatch(r"/[\w:-]+\s*", prompt)]
    skipped = len(asked) - _MOST_PROMPTS
    for number, prompt in enumerate(asked):
        if number == 0 or number > skipped:
            yield f"- {clipped(prompt, 400 if number else 1200)}"
        elif number == 1:
            yield f"- ({skipped} more)"


def _git(cwd: str, arguments: Sequence[str]) -> list[str]:
    command = ["git", "--no-optional-locks", "-c", "core.fsmonitor=false", "-c", "core.quotePath=false", *arguments]
    with contextlib.suppress(OSError, subprocess.SubprocessError):
        done = subprocess.run(command, cwd=cwd, stdin=subprocess.DEVNULL, capture_output=True, timeout=10, check=True)
        return done.stdout.decode(errors="replace").splitlines()
    return []


def _quoted(lines: list[str]) -> list[str]:
    more = [f"    ({len(lines) - _MOST_LINES} more)"] if len(lines) > _MOST_LINES else []
    return [*(f"    {one_line(line)[:160]}" for line in lines[:_MOST_LINES]), *more]
