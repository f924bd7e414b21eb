"""Named copies of conversations that never change: a folder each, laid out as the CLI's own, and one file to carry."""

import contextlib
import os
import re
import shutil
import stat
import tempfile
import uuid
import zipfile
from collections.abc import Iterator
from pathlib import Path

import msgspec

from ccsm_tui.agents.guids import as_guid
from ccsm_tui.agents.storages import STORAGES
from ccsm_tui.errors import CcsmError
from ccsm_tui.protocol.context import Snapshot
from ccsm_tui.safety import files
from ccsm_tui.safety.vault import Conversation

FORMAT = 1
_MANIFEST, _HOME = "snapshot.json", "home"
_LARGEST, _MOST_FILES, _LONGEST_MANIFEST = 8 << 30, 100_000, 1 << 16
_MEMBER = re.compile(rf"{_HOME}(?:/(?!\.\.?(?:/|$))[^/\\:\0]+)+")


class Snapshots:
    def __init__(self, data: str) -> None:
        self._root = Path(data, "snapshots")

    def all(self) -> list[Snapshot]:
        found = []
        for manifest in self._root.glob(f"[!.]*/{_MANIFEST}"):
            with contextlib.suppress(OSError, ValueError):
                found.append(msgspec.json.decode(manifest.read_bytes(), type=Snapshot))
        return sorted(found, key=lambda snapshot: snapshot.created)

    def named(self, name: str) -> Snapshot | None:
        return next((each for each in self.all() if each.name.casefold() == name.strip().casefold()), None)

    def require(self, name: str) -> Snapshot:
        if (snapshot := self.named(name)) is None:
            raise CcsmError(f"no snapshot is called {name!r}; `ccsm snapshot --list` shows them")
        return snapshot

    def conversation_in(self, snapshot: Snapshot) -> Conversation:
        return Conversation(snapshot.kind, self._root / snapshot.id / _HOME, snapshot.guid, snapshot.cwd)

    @contextlib.contextmanager
    def _adding(self, snapshot: Snapshot) -> Iterator[Path]:
        """It appears whole or not at all."""
        if self.named(snapshot.name):
            raise CcsmError(f"there is already a snapshot called {snapshot.name!r}, and a snapshot never changes")
        self._root.mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory(dir=self._root, prefix=".") as scratch:
            (draft := Path(scratch, "draft")).mkdir()
            yield draft
            if not STORAGES[snapshot.kind].parts(draft / _HOME, snapshot.guid, snapshot.cwd):
                raise CcsmError(f"there is no transcript of conversation {snapshot.guid} to keep")
            snapshot.id, snapshot.size = (
                uuid.uuid4().hex,
                sum(path.stat().st_size for path in files.files_under([draft])),
            )
            (draft / _MANIFEST).write_bytes(msgspec.json.encode(snapshot))
            for path in files.files_under([draft]):
                path.chmod(stat.S_IRUSR)
            draft.rename(self._root / snapshot.id)

    def take(self, snapshot: Snapshot) -> Snapshot:
        storage, home = STORAGES[snapshot.kind], Path(snapshot.home)
        with self._adding(snapshot) as draft:
            for transcript in storage.parts(home, snapshot.guid, snapshot.cwd):
                needed = [*storage.sidecars(home, transcript), *storage.dependencies(home, transcript)]
                for file in (transcript, *files.files_under(needed)):
                    files.copy(file, draft / _HOME / file.relative_to(home))
        return snapshot

    def delete(self, snapshot: Snapshot) -> None:
        doomed = (self._root / snapshot.id).rename(self._root / f".{snapshot.id}")
        for path in files.files_under([doomed]):
            path.chmod(stat.S_IWUSR | stat.S_IRUSR)
        shutil.rmtree(doomed)

    def export(self, snapshot: Snapshot, target: Path) -> None:
        """How the session was launched stays here: its variables may hold keys."""
        folder = self._root / snapshot.id
        descriptor = os.open(target, os.O_WRONLY | os.O_CREAT | os.O_EXCL | getattr(os, "O_BINARY", 0), 0o600)
        try:
            with (
                open(descriptor, "wb") as file,
                zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
            ):
                archive.writestr(_MANIFEST, msgspec.json.encode(msgspec.structs.replace(snapshot, launch=None)))
                for path in files.files_under([folder / _HOME]):
                    archive.write(path, path.relative_to(folder).as_posix())
        except BaseException:
            target.unlink()
            raise

    @staticmethod
    def inside(source: Path) -> Snapshot:
        with _reading(source) as archive, archive.open(_MANIFEST) as manifest:
            snapshot = msgspec.json.decode(manifest.read(_LONGEST_MANIFEST), type=Snapshot)
        if snapshot.format > FORMAT:
            raise CcsmError(f"{source} was written by a newer ccsm; upgrade this one")
        if snapshot.kind not in STORAGES or as_guid(snapshot.guid) != snapshot.guid or "\0" in snapshot.cwd:
            raise CcsmError(f"{source} is not a snapshot of a conversation that ccsm knows")
        return msgspec.structs.replace(snapshot, launch=None, cli=snapshot.kind)

    def bring_in(self, source: Path, name: str) -> Snapshot:
        snapshot = msgspec.structs.replace(self.inside(source), name=name)
        with _reading(source) as archive, self._adding(snapshot) as draft:
            members = [member for member in archive.infolist() if member.filename != _MANIFEST and not member.is_dir()]
            if len(members) > _MOST_FILES or sum(member.file_size for member in members) > _LARGEST:
                raise CcsmError(f"{source} is over the limit of {_LARGEST >> 30} GB or {_MOST_FILES:,} files")
            if stray := next((member for member in members if not _MEMBER.fullmatch(member.filename)), None):
                raise CcsmError(f"{source} holds a file that would land outside the snapshot: {stray.filename!r}")
            archive.extractall(draft, members)
        return snapshot


@contextlib.contextmanager
def _reading(source: Path) -> Iterator[zipfile.ZipFile]:
    import zlib

    try:
        with zipfile.ZipFile(source) as archive:
            yield archive
    except (zipfile.BadZipFile, zlib.error, KeyError, ValueError, EOFError, RuntimeError) as error:
        raise CcsmError(f"{source} is not a whole ccsm snapshot: {error}") from error
