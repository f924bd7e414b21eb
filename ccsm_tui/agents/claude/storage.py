"""`projects/<folder>/<guid>.jsonl`, with a sidecar folder beside it and the backups of edited files apart."""

import contextlib
import itertools
import re
import shutil
from collections.abc import Collection, Iterator
from pathlib import Path

import msgspec

from ccsm_tui.agents.claude.folders import folder_name, project_folder
from ccsm_tui.agents.guids import GUID, as_guid
from ccsm_tui.agents.storage import Header, Remains, has_content, modified, names_in, records
from ccsm_tui.text import short_path

# A large tool result is a file that the transcript names. A fork names its parent's.
_TOOL_RESULT = re.compile(rf"/(projects/[\w-]+/({GUID.pattern})/tool-results/\w[\w.-]*\w)".encode())


class _Placed(msgspec.Struct):
    cwd: str
    entrypoint: str = ""


class _Typed(msgspec.Struct, rename="camel"):
    session_id: str
    display: str


def _project_folders(home: Path) -> list[Path]:
    return [home / "projects" / name for name in sorted(names_in(home / "projects"))]


def _transcripts_in(folder: Path) -> Iterator[tuple[str, Path]]:
    for name in names_in(folder):
        if name.endswith(".jsonl") and (guid := as_guid(name.removesuffix(".jsonl"))):
            yield guid, folder / name


def transcripts(home: Path, cwd: str | None = None) -> Iterator[tuple[str, Path]]:
    for folder in [project_folder(home, cwd)] if cwd else _project_folders(home):
        yield from _transcripts_in(folder)


def filed_under(home: Path, cwd: str) -> list[tuple[str, Path]]:
    return list(transcripts(home, cwd))


def copies(home: Path, guid: str) -> list[Path]:
    return [path for folder in _project_folders(home) if has_content(path := folder / f"{guid}.jsonl")]


def header(transcript: Path) -> Header:
    first = next(records(transcript, _Placed, '"cwd"'), None)
    return Header(first.cwd, is_one_shot=first.entrypoint.startswith("sdk")) if first else Header()


def is_of_project(home: Path, transcript: Path, cwd: str) -> bool:
    return transcript.parent == project_folder(home, cwd)


def working_folder(transcript: Path) -> str | None:
    return None  # the records follow every `cd` of the agent's shell


def parts(home: Path, guid: str, cwd: str) -> list[Path]:
    own = project_folder(home, cwd) / f"{guid}.jsonl"
    return [own] if has_content(own) else sorted(copies(home, guid), key=modified)[-1:]


def sidecars(home: Path, transcript: Path) -> list[Path]:
    return [transcript.with_suffix(""), home / "file-history" / transcript.stem]


def _tool_results(transcript: Path) -> set[tuple[bytes, bytes]]:
    with contextlib.suppress(OSError), transcript.open("rb") as file:
        return {found for line in file if b"/tool-results/" in line for found in _TOOL_RESULT.findall(line)}
    return set()


def dependencies(home: Path, transcript: Path) -> list[Path]:
    return [home / path.decode() for path, owner in _tool_results(transcript) if owner.decode() != transcript.stem]


def dependants(home: Path, transcript: Path) -> dict[Path, str]:
    if not (results := transcript.with_suffix("") / "tool-results").is_dir():
        return {}
    others = ((guid, path) for guid, path in transcripts(home) if guid != transcript.stem)
    needed = ((file.resolve(), guid) for guid, path in others for file in dependencies(home, path))
    return {results / file.name: guid for file, guid in needed if file.parent == results.resolve()}


def current_place(home: Path, relative: Path) -> Path:
    return home / relative


def place_name(transcript: Path) -> str:
    return transcript.name


def misplacement(home: Path, transcript: Path) -> str | None:
    if not (began := header(transcript).cwd):
        return None
    # Claude itself moves a transcript when it enters a worktree, and its shell may be in a subfolder.
    for cwd in itertools.chain([began], (record.cwd for record in records(transcript, _Placed, '"cwd"', tail=True))):
        above = (str(folder) for folder in Path(cwd).parents if folder not in (Path.home(), Path("/")))
        if transcript.parent.name in map(folder_name, (cwd, *above)):
            return None
    if "\0" not in began and is_of_project(home, transcript, began):
        return None
    return f"it is from {short_path(began)}, but lies in another project's folder"


def relocate(home: Path, old: str, new: str, guids: Collection[str], whole_project: bool) -> list[Path]:
    # The old path may by now be a link to the new one, so it is not resolved.
    source, target, moved = home / "projects" / folder_name(old), project_folder(home, new), []
    if source == target:
        return []
    for guid, transcript in list(_transcripts_in(source)):
        if guid in guids and _move(transcript, target / transcript.name):
            moved.append(target / transcript.name)
            if _move(source / guid, target / guid) and (target / guid / "tool-results").exists():
                (source / guid).symlink_to(target / guid)  # transcripts name those files by absolute path
    for name in names_in(source / "memory") if whole_project else ():
        _move(source / "memory" / name, target / "memory" / name)
    for folder in (source / "memory", source):
        with contextlib.suppress(OSError):
            folder.rmdir()
    return moved


def _move(source: Path, target: Path) -> bool:
    if target.is_symlink() and target.resolve() == source.resolve():  # left by a move the other way
        target.unlink()
    if target.exists() or not source.exists():
        return False
    target.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    shutil.move(source, target)
    return True


def remains(home: Path, guid: str, cwd: str) -> Remains:
    folder = project_folder(home, cwd)
    memory = [*(Path(cwd, name) for name in ("CLAUDE.md", "CLAUDE.local.md")), *sorted(folder.glob("memory/*.md"))]
    prompts = [typed.display for typed in records(home / "history.jsonl", _Typed, guid) if typed.session_id == guid]
    return Remains(memory, list(folder.glob(f"{guid}/subagents/*.jsonl")), prompts)
