"""What the sidebar lists, in order: folders and sessions, as filtered. Plain data."""

from typing import NamedTuple

from ccsm_tui.protocol.folders import UNSORTED, Folder, sidebar_order
from ccsm_tui.protocol.layout import SessionKey
from ccsm_tui.protocol.rows import SessionRow
from ccsm_tui.ui.fleet import Fleet

# Begins the name of another machine's group. No folder's name can hold it.
HOST_MARK = "\n"


class Heading(NamedTuple):
    name: str

    @property
    def host(self) -> str:
        return self.name[1:] if self.name.startswith(HOST_MARK) else ""


class Detail(NamedTuple):
    """A second line under a session or a machine: what it asks, or what is wrong."""

    key: SessionKey | Heading


Entry = Heading | SessionKey


class Outline:
    def __init__(self, fleet: Fleet, folders: list[Folder], folded_hosts: set[str], query: str, archived: bool):
        rows, words = fleet.rows, query.casefold().split()
        folders = [*(folders or [Folder(UNSORTED)]), *(Folder(HOST_MARK + h, h in folded_hosts) for h in fleet.hosts)]
        self.members: dict[str, list[SessionKey]] = {folder.name: [] for folder in folders}
        for key in sorted(rows, key=lambda key: sidebar_order(rows[key].position, key.number)):
            row = rows[key]
            if row.archived == archived and (not words or _matches(row, words)):
                folder = HOST_MARK + key.host if key.host else row.folder
                self.members[folder if folder in self.members else UNSORTED].append(key)
        is_searching = bool(words) or archived
        self.collapsed = {folder.name for folder in folders if folder.collapsed and not is_searching}
        self.lines: list[Entry | Detail] = []
        for name, keys in self.members.items():
            has_heading = len(self.members) > 1 and (bool(keys) or not is_searching)
            self.lines += [Heading(name)] * has_heading
            if has_heading and (host := Heading(name).host) and host in fleet.troubles:
                self.lines.append(Detail(Heading(name)))
            for key in () if has_heading and name in self.collapsed else keys:
                self.lines += [key, Detail(key)] if rows[key].asking or rows[key].problem else [key]
        self.entries: list[Entry] = [line for line in self.lines if not isinstance(line, Detail)]

    def folder_of(self, entry: Entry) -> str:
        if isinstance(entry, Heading):
            return entry.name
        return next((name for name, keys in self.members.items() if entry in keys), UNSORTED)

    def place_one_step(self, key: SessionKey, by: int) -> tuple[str, SessionKey | None] | None:
        """The folder, and the session to go before, that move this one up or down; None at either end."""
        name, names = self.folder_of(key), list(self.members)
        others = [other for other in self.members[name] if other != key]
        if 0 <= (place := self.members[name].index(key) + by) <= len(others):
            return name, next(iter(others[place:]), None)
        if not 0 <= (neighbour := names.index(name) + by) < len(names):
            return None
        return names[neighbour], next(iter(self.members[names[neighbour]]), None) if by > 0 else None

    def place_onto(self, key: SessionKey, target: Entry) -> tuple[str, SessionKey | None]:
        """Where a session goes when dropped: it takes the target's line."""
        name = self.folder_of(target)
        if isinstance(target, Heading):
            return name, None
        following = self.members[name][self.members[name].index(target) :]
        is_from_above = self.entries.index(key) < self.entries.index(target)
        return name, next(iter(following[is_from_above:]), None)


def _matches(row: SessionRow, words: list[str]) -> bool:
    fields = (row.name, row.cli, row.status, row.folder, row.cwd.rpartition("/")[2], row.meters.branch)
    text = " ".join(filter(None, fields)).casefold()
    return all(word in text or word == str(row.index) for word in words)
