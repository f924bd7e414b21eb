"""ccsm's own copies of the conversations that it manages, laid out as in each CLI's folder."""

import contextlib
import hashlib
import threading
from pathlib import Path
from typing import NamedTuple

from ccsm_tui.agents.storage import has_content
from ccsm_tui.agents.storages import STORAGES
from ccsm_tui.safety import files
from ccsm_tui.safety.mirror import Mirror, is_damaged, set_aside


class Conversation(NamedTuple):
    kind: str
    home: Path
    guid: str
    cwd: str

    def plain(self) -> tuple[str, str, str, str]:
        """For a worker, or for storing."""
        return self.kind, str(self.home), self.guid, self.cwd

    @classmethod
    def from_plain(cls, kind: str, home: str, guid: str, cwd: str) -> "Conversation":
        return cls(kind, Path(home), guid, cwd)


class Vault:
    """Its methods may be called from any thread. Whatever else moves a conversation's files holds `lock`."""

    def __init__(self, data: str) -> None:
        self._root = Path(data, "vault")
        self._mirror = Mirror()
        self._dependencies: dict[Path, list[Path]] = {}
        self.lock = threading.RLock()

    def shelf(self, kind: str, home: Path) -> Path:
        """The copy of one config folder."""
        return self._root / f"{kind}-{hashlib.sha256(bytes(home)).hexdigest()[:12]}"

    def keep(self, conversation: Conversation) -> None:
        kind, home, guid, cwd = conversation
        storage, shelf = STORAGES[kind], self.shelf(kind, home)
        with self.lock:
            for transcript in storage.parts(home, guid, cwd):
                # What a transcript depends on is fixed when it is forked, so that is read once.
                if transcript not in self._dependencies:
                    self._dependencies[transcript] = storage.dependencies(home, transcript)
                others = files.files_under([*storage.sidecars(home, transcript), *self._dependencies[transcript]])
                for file in (transcript, *others):
                    with contextlib.suppress(FileNotFoundError):  # the CLI removed it meanwhile
                        self._mirror.update(file, shelf / file.relative_to(home))

    def restore(self, conversation: Conversation) -> list[Path]:
        """Put back whatever is missing, emptied or cut short. Returns those files."""
        kind, home, guid, cwd = conversation
        storage, shelf, restored = STORAGES[kind], self.shelf(kind, home), []
        with self.lock:
            self.keep(conversation)
            for transcript in storage.parts(shelf, guid, cwd):
                needed = [transcript, *storage.dependencies(shelf, transcript)]
                for copy in filter(has_content, needed):
                    original = storage.current_place(home, copy.relative_to(shelf))
                    if not has_content(original) or (original.name == copy.name and is_damaged(original, copy)):
                        files.copy(copy, original.with_name(copy.name))
                        restored.append(original)
                # A sidecar that is missing from a sound conversation was removed on purpose.
                for copy in files.files_under(storage.sidecars(shelf, transcript) if restored else ()):
                    if not has_content(original := home / copy.relative_to(shelf)):
                        files.copy(copy, original)
        return restored

    def follow(self, kind: str, old_home: Path, new_home: Path) -> None:
        """A config folder that was inside a project has moved with it."""
        old, new = self.shelf(kind, old_home), self.shelf(kind, new_home)
        with self.lock:
            if old.exists() and not (old_home.exists() or new.exists()):
                old.rename(new)

    def drop(self, kind: str, home: Path, transcript: Path) -> None:
        """Set the copy of a quarantined transcript aside, so that no resume brings it back."""
        if (copy := self.shelf(kind, home) / transcript.relative_to(home)).exists():
            set_aside(copy)
