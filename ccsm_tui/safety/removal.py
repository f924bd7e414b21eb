"""Which files go when a transcript is purged or quarantined, and which must stay for another conversation."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from ccsm_tui.agents.storages import STORAGES
from ccsm_tui.safety import files
from ccsm_tui.safety.vault import Conversation, Vault


class Removal(NamedTuple):
    going: list[Path]
    staying: dict[Path, str]  # with the GUID that needs each
    folders: list[Path]  # to remove afterwards, as far as they are empty

    def tidy(self) -> None:
        for folder in self.folders:
            files.remove_empty_folders(folder)


def of_transcript(kind: str, home: Path, transcript: Path, also_needed: Mapping[Path, str] = {}) -> Removal:
    storage = STORAGES[kind]
    twins = [path for path in storage.copies(home, transcript.stem) if path != transcript]
    shared = {sidecar for twin in twins for sidecar in storage.sidecars(home, twin)}
    sidecars = [sidecar for sidecar in storage.sidecars(home, transcript) if sidecar not in shared]
    owned = [*([transcript] if transcript.exists() else []), *files.files_under(sidecars)]
    needed = storage.dependants(home, transcript) | dict(also_needed)
    staying = {path: needed[path] for path in owned if path in needed}
    # Where the CLI gives a conversation a folder of its own, that goes too.
    own_folder = [transcript.parent] if transcript.parent.name == storage.place_name(transcript) else []
    return Removal([path for path in owned if path not in staying], staying, [*sidecars, *own_folder])


def of_conversation(vault: Vault, conversation: Conversation) -> Removal:
    """Its files in the CLI's folder and ccsm's copies of them."""
    kind, home, guid, cwd = conversation
    storage, shelf = STORAGES[kind], vault.shelf(kind, home)
    copies = storage.copies(shelf, guid)
    originals = {*storage.parts(home, guid, cwd), *(home / copy.relative_to(shelf) for copy in copies)}
    removals = [of_transcript(kind, home, path) for path in sorted(originals)]
    # A fork that ccsm does not manage has no copy, but would still be put back together from its parent's.
    needed = {shelf / path.relative_to(home): by for removal in removals for path, by in removal.staying.items()}
    removals += [of_transcript(kind, shelf, copy, needed) for copy in copies]
    set_aside = [old for copy in copies for old in copy.parent.glob(f"{copy.name}.*.old")]
    return Removal(
        list(dict.fromkeys([*(path for removal in removals for path in removal.going), *set_aside])),
        {path: by for removal in removals for path, by in removal.staying.items()},
        [folder for removal in removals for folder in removal.folders],
    )


def purge(removal: Removal) -> None:
    for path in removal.going:
        path.unlink(missing_ok=True)
    removal.tidy()
