"""Stopping an agent that goes round in circles. In any doubt, it is let through."""

import contextlib
import itertools
import os
import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field

from ccsm_tui.agents.hooks import HookAnswer, ToolUse

SHORT_READ = 50
_ONLY_LOOKS = re.compile(r"(?:ls|cat|head|tail|grep|rg|pwd|wc|which|echo|git (?:status|diff|log|show))\b[^<>;&|`$\n]*")
_NOT_SOURCE = {".git", "node_modules", ".venv", "__pycache__"}
_MOST_FILES = 50_000


@dataclass
class _Attempts:
    tree: int | None = None  # the folder's fingerprint after the last one
    outcomes: list[bool | str] = field(default_factory=list)  # True for a failure; an id, if the transcript must tell


def fingerprint(folder: str) -> int | None:
    """None for a folder too large to look through."""
    folders, stamps = [folder], list[tuple[str, int, int]]()
    for path in folders:
        with contextlib.suppress(OSError), os.scandir(path) as entries:
            for entry in itertools.islice(entries, _MOST_FILES):
                if not entry.is_dir(follow_symlinks=False):
                    status = entry.stat(follow_symlinks=False)
                    stamps.append((entry.path, status.st_mtime_ns, status.st_size))
                elif entry.name not in _NOT_SOURCE:
                    folders.append(entry.path)
        if len(stamps) + len(folders) > _MOST_FILES:
            return None
    return hash(frozenset(stamps))


def _stamp(path: str) -> tuple[int, ...] | None:
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


class Guard:
    """For one conversation. Its methods look at files, so call them in a thread."""

    def __init__(self) -> None:
        self._reads: dict[tuple[str, str, str], tuple[object, int]] = {}
        self._commands: dict[tuple[str, str, str], _Attempts] = defaultdict(_Attempts)

    def on_prompt(self) -> None:
        self._commands.clear()

    def on_compaction(self) -> None:
        self._reads.clear()
        self._commands.clear()

    def _times_read(self, key: tuple[str, str, str], more: int = 0) -> int:
        stamp, (known, count) = _stamp(key[1]), self._reads.get(key, (None, 0))
        count = (count if stamp == known else 0) + more if stamp else 0
        self._reads[key] = (stamp, count)
        return count

    def before(
        self, subagent: str, tool: ToolUse, cwd: str, answer: HookAnswer, has_failed: Callable[[str], bool]
    ) -> None:
        if tool.kind == "read":
            key = (subagent, os.path.normpath(os.path.join(cwd, tool.subject)), tool.part)
            if (count := self._times_read(key)) >= 2:
                self._times_read(key, more=1)
                times = "twice" if count == 2 else "three times"
                said = f"ccsm: you have read {tool.subject} {times}, and it has not changed."
                if count == 2:
                    answer.most_lines = SHORT_READ
                    answer.tell(f"{said} This read may be cut short, and the next is refused. Use what you have.")
                else:
                    answer.refusal = f"{said} Use what you have, search it, or read another range of lines."
        elif tool.kind == "command" and (attempts := self._commands.get(key := (subagent, cwd, tool.subject.strip()))):
            failures = all(outcome is True or has_failed(str(outcome)) for outcome in attempts.outcomes)
            if not failures or attempts.tree is None or attempts.tree != fingerprint(cwd):
                del self._commands[key]
            elif len(attempts.outcomes) >= 2:
                answer.refusal = (
                    "ccsm: this command has failed twice, and nothing has changed since. Read its error, then "
                    "change something, try another way, or ask the user."
                )

    def after(self, subagent: str, tool: ToolUse, cwd: str) -> None:
        if tool.kind == "edit":
            self._commands.clear()
        elif tool.kind == "read" and not tool.has_failed:
            key = (subagent, os.path.normpath(os.path.join(cwd, tool.subject)), tool.part)
            if self._times_read(key) < 2:
                self._times_read(key, more=1)
        elif tool.kind == "command":
            key = (subagent, cwd, tool.subject.strip())
            attempts = self._commands.pop(key, _Attempts())
            # Another command may have installed or started something, which no file here would show.
            if not tool.has_failed and not _ONLY_LOOKS.fullmatch(key[2]):
                self._commands.clear()
            if tool.has_failed is not False:
                self._commands[key] = _Attempts(fingerprint(cwd), [*attempts.outcomes, tool.has_failed or tool.call_id])
