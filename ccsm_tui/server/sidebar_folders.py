"""Folders and the order of sessions. The list always ends with Unsorted, which cannot be changed."""

from functools import cache

from ccsm_tui.errors import CcsmError
from ccsm_tui.protocol import folders as messages
from ccsm_tui.protocol.folders import UNSORTED, Folder, sidebar_order
from ccsm_tui.protocol.rows import SessionRow
from ccsm_tui.server import names
from ccsm_tui.server.core import Server


class Folders:
    def __init__(self, server: Server) -> None:
        self._server, self._sessions = server, server.sessions
        self.listed = server.registry.fact("folders", list[Folder]) or [Folder(UNSORTED)]

    def _save(self, listed: list[Folder]) -> None:
        self._server.registry.set_fact("folders", listed)
        self.listed = listed
        self._server.broadcast(messages.FoldersChanged(listed))

    def named(self, name: str) -> Folder | None:
        return next((folder for folder in self.listed if folder.name.casefold() == name.strip().casefold()), None)

    def _own(self, name: str) -> Folder:
        if (folder := self.named(name)) is None:
            raise CcsmError(f"no folder is called {name!r}; `ccsm folder list` shows them")
        if folder.name == UNSORTED:
            raise CcsmError(f"{UNSORTED} holds the sessions in no folder, and cannot be changed")
        return folder

    def _free(self, name: str, owner: Folder | None = None) -> str:
        if self.named(name) not in (None, owner):
            raise CcsmError(f"there is already a folder called {name.strip()!r}")
        return names.printable(name)

    def _rehouse(self, old: str, new: str | None) -> None:
        for session in self._sessions:
            if session.record.folder == old:
                self._sessions.update(session, False, folder=new, position=session.record.position if new else 0.0)

    def add(self, name: str) -> Folder:
        self._save([*self.listed[:-1], Folder(self._free(name)), self.listed[-1]])
        return self.listed[-2]

    def rename(self, old: str, name: str) -> None:
        folder = self._own(old)
        renamed = Folder(self._free(name, folder), folder.collapsed)
        self._rehouse(folder.name, renamed.name)
        self._save([renamed if other is folder else other for other in self.listed])

    def remove(self, name: str) -> None:
        folder = self._own(name)
        self._rehouse(folder.name, None)
        self._save([other for other in self.listed if other is not folder])

    def move(self, name: str, place: int) -> None:
        folder = self._own(name)
        others = [other for other in self.listed if other is not folder]
        others.insert(max(0, min(place, len(others) - 1)), folder)
        self._save(others)

    def collapse(self, name: str, collapsed: bool) -> None:
        self._save([Folder(name, collapsed) if folder.name == name else folder for folder in self.listed])

    def place(self, request: messages.MoveSession) -> SessionRow:
        moved = self._sessions.find(request.session)
        folder = self.named(request.folder or UNSORTED) or self.add(request.folder)
        name = folder.key
        members = [session for session in self._sessions if session.record.folder == name and session is not moved]
        members.sort(key=lambda session: sidebar_order(session.record.position, session.index))
        indexes = [session.index for session in members]
        members.insert(indexes.index(request.before) if request.before in indexes else len(members), moved)
        for position, session in enumerate(members, 1):
            self._sessions.update(session, session is moved, folder=name, position=float(position))
        return moved.row()


@cache
def folders_of(server: Server) -> Folders:
    return Folders(server)
