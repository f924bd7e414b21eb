"""`session-state/<id>/`: the transcript `events.jsonl`, and all else that the conversation has."""

import contextlib
import json
import re
import sqlite3
from collections.abc import Collection, Iterator
from pathlib import Path

import msgspec

from ccsm_tui.agents.guids import as_guid
from ccsm_tui.agents.storage import Header, Remains, has_content, names_in, records

_CWD = re.compile(r"^cwd:.*(?:\n[ \t]+.*)*", re.M)


class _Context(msgspec.Struct):
    cwd: str = ""


class _Start(msgspec.Struct, rename="camel"):
    session_id: str = ""
    context: _Context = msgspec.field(default_factory=_Context)


class _Event(msgspec.Struct):
    data: _Start


def transcript_of(home: Path, guid: str) -> Path:
    return home / "session-state" / guid / "events.jsonl"


def _start(transcript: Path) -> _Start:
    return next((event.data for event in records(transcript, _Event, '"session.start"')), _Start())


def transcripts(home: Path, cwd: str | None = None) -> Iterator[tuple[str, Path]]:
    for name in names_in(home / "session-state"):
        yield from ((name, path) for path in (copies(home, name) if as_guid(name) else ()))


def filed_under(home: Path, cwd: str) -> list[tuple[str, Path]]:
    return []


def copies(home: Path, guid: str) -> list[Path]:
    return [path] if has_content(path := transcript_of(home, guid)) else []


def header(transcript: Path) -> Header:
    return Header(_start(transcript).context.cwd)


def is_of_project(home: Path, transcript: Path, cwd: str) -> bool:
    return (working_folder(transcript) or header(transcript).cwd) == cwd


def working_folder(transcript: Path) -> str | None:
    import yaml

    with contextlib.suppress(OSError, ValueError, yaml.YAMLError):
        if entry := _CWD.search(transcript.with_name("workspace.yaml").read_text()):
            return str(yaml.safe_load(entry[0])["cwd"])
    return None


def parts(home: Path, guid: str, cwd: str) -> list[Path]:
    return copies(home, guid)


def sidecars(home: Path, transcript: Path) -> list[Path]:
    names = (name for name in names_in(transcript.parent) if name != transcript.name)
    return [transcript.with_name(name) for name in names if not name.startswith("inuse.")]


def dependencies(home: Path, transcript: Path) -> list[Path]:
    return []  # a fork is a whole copy


def dependants(home: Path, transcript: Path) -> dict[Path, str]:
    return {}


def current_place(home: Path, relative: Path) -> Path:
    return home / relative


def place_name(transcript: Path) -> str:
    return transcript.parent.name


def misplacement(home: Path, transcript: Path) -> str | None:
    claimed = as_guid(_start(transcript).session_id)
    return f"it holds conversation {claimed}" if claimed not in (None, transcript.parent.name) else None


def relocate(home: Path, old: str, new: str, guids: Collection[str], whole_project: bool) -> list[Path]:
    """A resume goes to the folder named in `workspace.yaml`, for as long as that exists."""
    entry = f"cwd: {json.dumps(new, ensure_ascii=False)}"
    for guid in guids:
        if working_folder(transcript := transcript_of(home, guid)) == old:
            workspace, draft = transcript.with_name("workspace.yaml"), transcript.with_name("workspace.yaml.ccsm")
            draft.write_text(_CWD.sub(lambda _: entry, workspace.read_text(), count=1))
            draft.replace(workspace)
    return []


def remains(home: Path, guid: str, cwd: str) -> Remains:
    folder, prompts = transcript_of(home, guid).parent, []
    memory = [Path(cwd, "AGENTS.md"), Path(cwd, ".github", "copilot-instructions.md"), folder / "plan.md"]
    address = f"{(home / 'session-store.db').as_uri()}?mode=ro"
    with contextlib.suppress(sqlite3.Error), contextlib.closing(sqlite3.connect(address, uri=True)) as store:
        query = "SELECT user_message FROM turns WHERE session_id = ? ORDER BY turn_index"
        prompts = [str(prompt) for (prompt,) in store.execute(query, (guid,)) if prompt]
    return Remains([*memory, *sorted(folder.glob("checkpoints/[0-9]*.md"))], [], prompts)
