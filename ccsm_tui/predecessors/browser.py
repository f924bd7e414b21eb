"""ccsm for the browser: `config.json`, `sessions.json` and `folders.json`. Its tunnel settings are never read."""

import json
import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any, TypeVar

import msgspec
from msgspec import Meta, Struct

from ccsm_tui.agents.guids import as_guid
from ccsm_tui.agents.homes import HOMES
from ccsm_tui.agents.turns import mended
from ccsm_tui.errors import CcsmError
from ccsm_tui.predecessors.found import Found, FoundSession, read

TITLE = "ccsm for the browser"
Entry = TypeVar("Entry")
_Filled = Annotated[str, Meta(min_length=1)]


class _Config(Struct, rename="lower"):
    workDir: str = ""
    defaultCliId: str = ""
    repos: list[Any] = []
    clis: list[Any] = []


class _Repo(Struct, rename="lower"):
    url: _Filled
    name: str = ""
    defaultSelected: bool = False


class _Cli(Struct, rename="lower"):
    id: _Filled
    command: str = ""
    args: list[str] = []
    type: str = "other"
    env: dict[str, str] = {}
    resumeIdArgs: list[str] = []


class _Folder(Struct, rename="lower"):
    id: str | int
    name: str
    order: float = 0


class _Session(Struct, rename="lower"):
    id: str | int
    cwd: _Filled
    cliId: str = ""
    title: str = ""
    workspace: str = ""
    folderId: str | int = ""
    cliSessionId: str = ""
    createdAt: float = 0
    lastActiveAt: float = 0
    order: float = float("inf")
    deletedAt: float | str = 0
    status: str = ""


def folder_in(environment: Mapping[str, str]) -> Path | None:
    folders = (environment.get("CCSM_HOME"), Path(environment.get("HOME") or Path.home(), ".ccsm"))
    files = (
        Path(folder, name).expanduser() for folder in folders if folder for name in ("sessions.json", "config.json")
    )
    return next((file.parent for file in files if os.path.isfile(file)), None)


def load(folder: Path) -> Found:
    found, file = Found(), folder / "config.json"
    config = next(_each([_json(file, dict)], _Config, file, found), _Config())
    found.settings = {"work_folder": config.workDir, "default_cli": config.defaultCliId.lower()}
    for repo in _each(config.repos, _Repo, file, found):
        found.repos.append({"name": repo.name, "url": repo.url, "selected": repo.defaultSelected})
    for cli in _each(config.clis, _Cli, file, found):
        kind = cli.type.lower() if cli.type.lower() in HOMES else "custom"
        resuming = cli.resumeIdArgs if kind == "custom" else []
        entry = {"type": kind, "command": cli.command, "args": cli.args, "env": cli.env, "resume_args": resuming}
        found.clis[cli.id.lower()] = {key: value for key, value in entry.items() if value}
    folders = sorted(_listed(folder / "folders.json", _Folder, found), key=lambda each: each.order)
    names = {str(each.id): each.name for each in folders}
    found.folders = list(names.values())
    sessions = _listed(folder / "sessions.json", _Session, found)
    for session in sorted(sessions, key=lambda each: (each.order, each.createdAt)):
        if not session.deletedAt:
            found.sessions.append(
                FoundSession(
                    key=str(session.id),
                    title=session.title or session.workspace,
                    cli=(session.cliId or config.defaultCliId or "claude").lower(),
                    cwd=session.cwd,
                    guid=as_guid(session.cliSessionId.strip()) or session.cliSessionId.strip() or None,
                    folder=names.get(str(session.folderId)),
                    archived=session.status.lower() == "archived",
                    last_used=(session.lastActiveAt or session.createdAt) / 1000,
                )
            )
    return found


def _json(file: Path, kind: type) -> Any:
    try:
        # JavaScript cuts a title in the middle of an emoji, and no file or database of ours takes the half.
        value = json.loads(mended(text.encode())) if (text := read(file)).strip() else kind()
    except (ValueError, RecursionError) as error:
        raise CcsmError(f"{file} is not valid JSON: {error}") from error
    if not isinstance(value, kind):
        raise CcsmError(f"{file} does not hold a JSON {'array' if kind is list else 'object'}")
    return value


def _listed(file: Path, kind: type[Entry], found: Found) -> Iterator[Entry]:
    return _each(_json(file, list), kind, file, found)


def _each(entries: list[Any], kind: type[Entry], file: Path, found: Found) -> Iterator[Entry]:
    """One bad entry does not keep the others out."""
    for number, entry in enumerate(entries, 1):
        given = (
            {key.lower(): value for key, value in entry.items() if value is not None}
            if isinstance(entry, dict)
            else entry
        )
        try:
            yield msgspec.convert(given, kind, strict=False)
        except ValueError as error:
            found.problems.append(f"{file}, {kind.__name__[1:].lower()} {number}: {error}")
