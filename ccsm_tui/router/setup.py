"""`ccsm setup`: joining agents that are started outside ccsm, by adding to the CLIs' own settings, and undoing that."""

import copy
import hashlib
import json
import os
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import tomlkit

from ccsm_tui.agents.homes import HOMES, home_of
from ccsm_tui.agents.hook_table import HOOKS
from ccsm_tui.agents.hooks import Json
from ccsm_tui.errors import CcsmError
from ccsm_tui.safety import user_files
from ccsm_tui.store.atomic import replacing


class Applied(msgspec.Struct):
    """What was done to one file."""

    added: Json
    containers: list[list[str]]  # the tables and lists that it did not have
    digest: str  # of the result
    backup: str | None  # None if there was no file


class Edit(NamedTuple):
    file: Path
    before: bytes | None
    without_ours: bytes | None
    after: bytes | None
    applied: Applied | None


class Setup:
    def __init__(self, data: str) -> None:
        self._record = Path(data, "setup.json")
        self._applied = msgspec.json.decode(user_files.content(self._record) or b"{}", type=dict[str, Applied])

    def plan_adding(self, environment: Mapping[str, str]) -> list[Edit]:
        """It starts from each file as it would be without an earlier set-up, so running it again changes nothing."""
        edits = []
        for kind, hooks in HOOKS.items():
            if (home := Path(home_of(kind, environment, os.getcwd()))).is_dir() or shutil.which(kind):
                is_default = not environment.get(HOMES[kind][0])
                wanted = hooks.additions(home, is_default, lambda file: _parse(file, self._undone(file)))
                edits += [self._adding(file, added) for file, added in wanted.items()]
        if not edits:
            raise CcsmError("none of claude, codex and copilot is installed")
        return [edit for edit in edits if _parse(edit.file, edit.after) != _parse(edit.file, edit.before)]

    def plan_removing(self) -> list[Edit]:
        files = map(Path, self._applied)
        return [Edit(file, user_files.content(file), None, self._undone(file), None) for file in files]

    def added_to(self, file: Path) -> Json:
        return self._applied[str(file)].added

    def _adding(self, file: Path, added: Json) -> Edit:
        plain, containers = self._undone(file), list[list[str]]()
        document = _parse(file, plain)
        new = _merge(document, copy.deepcopy(added), [], containers, file)
        after = _written(file, document, plain)
        return Edit(file, user_files.content(file), plain, after, Applied(new, containers, _digest(after), None))

    def _undone(self, file: Path) -> bytes | None:
        content, applied = user_files.content(file), self._applied.get(str(file))
        if content is None or applied is None:
            return content
        if _digest(content) == applied.digest and (applied.backup is None or os.path.exists(applied.backup)):
            return Path(applied.backup).read_bytes() if applied.backup else None
        document = _parse(file, content)
        _unmerge(document, applied.added, [], applied.containers)
        return _written(file, document, content) if document or applied.backup else None

    def carry_out(self, edit: Edit) -> str | None:
        """Returns the backup."""
        if edit.applied:
            if edit.without_ours is not None:
                edit.applied.backup = str(user_files.back_up(edit.file, edit.without_ours))
            self._save(self._applied | {str(edit.file): edit.applied})
        if not user_files.replace(edit.file, edit.before, edit.after):
            raise CcsmError(f"another program has just changed {edit.file}; try again")
        if not edit.applied:
            self._save({file: applied for file, applied in self._applied.items() if file != str(edit.file)})
        return edit.applied.backup if edit.applied else None

    def _save(self, applied: dict[str, Applied]) -> None:
        with replacing(self._record) as file:
            file.write(msgspec.json.encode(applied))
        self._applied = applied


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _parse(file: Path, content: bytes | None) -> Any:
    try:
        text = (content or b"").decode("utf-8-sig")
        document = tomlkit.parse(text) if file.suffix == ".toml" else json.loads(text.strip() or "{}")
    except ValueError as error:
        raise CcsmError(f"cannot read {file}, so nothing was changed: {error}") from error
    if not isinstance(document, dict):
        raise CcsmError(f"{file} does not hold a JSON object, so nothing was changed")
    return document


def _written(file: Path, document: Any, like: bytes | None) -> bytes:
    text = (
        tomlkit.dumps(document) if file.suffix == ".toml" else json.dumps(document, indent=2, ensure_ascii=False) + "\n"
    )
    if like and b"\r\n" in like:
        text = text.replace("\r\n", "\n").replace("\n", "\r\n")
    return text.encode(errors="backslashreplace")


def _merge(theirs: Any, ours: Json, keys: list[str], containers: list[list[str]], file: Path) -> Json:
    """Returns the part of ours that was not there."""
    new: Json = {}
    for key, value in ours.items():
        place = [*keys, key]
        if key not in theirs:
            theirs[key] = new[key] = value
            containers += _containers(value, place)
        elif isinstance(value, dict) and isinstance(theirs[key], dict):
            new[key] = _merge(theirs[key], value, place, containers, file)
        elif isinstance(value, list) and isinstance(theirs[key], list) and key != "args":
            new[key] = [item for item in value if item not in theirs[key]]
            for item in new[key]:
                theirs[key].append(item)
        elif theirs[key] != value:
            raise CcsmError(f"{file} already sets {'.'.join(place)}, so nothing was changed")
    return new


def _containers(value: object, place: list[str]) -> list[list[str]]:
    inner = value.items() if isinstance(value, dict) else ()
    return [place, *(found for key, item in inner for found in _containers(item, [*place, key]))]


def _unmerge(theirs: Any, ours: Json, keys: list[str], containers: list[list[str]]) -> None:
    for key, value in ours.items():
        now = theirs.get(key)
        if isinstance(value, dict) and isinstance(now, dict):
            _unmerge(now, value, [*keys, key], containers)
        elif isinstance(value, list) and isinstance(now, list):
            for item in value:
                if item in now:
                    del now[now.index(item)]
        if key in theirs and [*keys, key] in containers and (not theirs[key] or theirs[key] == value):
            del theirs[key]
