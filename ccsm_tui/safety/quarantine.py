"""Setting a transcript aside where no CLI will load it, and bringing it back byte for byte."""

import contextlib
import itertools
import os
import shutil
import time
from pathlib import Path

import msgspec

from ccsm_tui.errors import CcsmError
from ccsm_tui.protocol.safety import Quarantined, Stray
from ccsm_tui.safety import files, removal
from ccsm_tui.store.atomic import replacing


class Quarantine:
    """A numbered folder for each transcript: `entry.json`, and `files/` laid out as in the CLI's folder."""

    def __init__(self, data: str) -> None:
        self._root = Path(data, "quarantine")

    def entries(self) -> list[Quarantined]:
        found = []
        for path in self._root.glob("*/entry.json"):
            with contextlib.suppress(OSError, ValueError):
                found.append(msgspec.json.decode(path.read_bytes(), type=Quarantined))
        return sorted(found, key=lambda entry: entry.id)

    def add(self, stray: Stray) -> Quarantined:
        home, transcript = Path(stray.home), Path(stray.path)
        taken = removal.of_transcript(stray.cli, home, transcript)
        if transcript in taken.staying:
            raise CcsmError(f"conversation {taken.staying[transcript]} cannot be resumed without {transcript}")
        number = next(number for number in itertools.count(1) if not (self._root / str(number)).exists())
        entry, folder = Quarantined(number, stray, time.time()), self._root / str(number)
        # Written first, so that whatever a crash leaves half moved can still be restored.
        with replacing(folder / "entry.json") as file:
            file.write(msgspec.json.encode(entry))
        for path in taken.going:
            _move(path, folder / "files" / path.relative_to(home))
        taken.tidy()
        return entry

    def restore(self, entry: Quarantined) -> None:
        folder = self._root / str(entry.id)
        stored = list(files.files_under([folder / "files"]))
        stored += [path for path in (folder / "files").rglob("*") if path.is_symlink()]
        moves = {path: Path(entry.stray.home, path.relative_to(folder / "files")) for path in stored}
        if taken := next(filter(os.path.lexists, moves.values()), None):
            raise CcsmError(f"{taken} exists again, and nothing was restored; quarantine that one first")
        for source, target in moves.items():
            _move(source, target)
        shutil.rmtree(folder)


def _move(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.move(source, target)
