"""Each session's meters. They are stored, so that a stopped session has them without its transcript being read."""

import contextlib
import time

import msgspec
from msgspec import structs

from ccsm_tui.errors import CcsmError
from ccsm_tui.protocol.rows import Meters
from ccsm_tui.server.core import Server
from ccsm_tui.server.session import Session
from ccsm_tui.status.branch import branch_of

_BRANCH_SECONDS = 5.0


class MeterKeeper:
    def __init__(self, server: Server) -> None:
        self._server = server
        self._unsaved: set[Session] = set()
        self._branch_read: dict[str, float] = {}  # by folder
        for index, stored in server.registry.database.execute("SELECT idx, meters FROM meters"):
            if session := server.sessions.at(index):
                session.meters = msgspec.json.decode(stored, type=Meters)
        server.sessions.started.connect(self.read_branch)
        server.sessions.looked_at.connect(self.read_branch)
        server.sessions.removed.connect(self._forget)
        server.attached.connect(lambda connection: self._read_every_branch())

    def _forget(self, session: Session) -> None:
        self._unsaved.discard(session)
        self._branch_read.pop(session.record.cwd, None)

    def read(self, session: Session) -> None:
        record = session.record
        if session.tracker and (meters := session.tracker.follow(record)):
            self._set(session, structs.replace(meters, branch=session.meters.branch))
        if time.monotonic() - self._branch_read.get(record.cwd, 0) > _BRANCH_SECONDS:
            self.read_branch(session)

    def read_branch(self, session: Session) -> None:
        """For every session in that folder, since a checkout in one moves them all."""
        if session not in self._server.sessions:
            return
        folder = session.record.cwd
        self._branch_read[folder], branch = time.monotonic(), branch_of(folder)
        for other in self._server.sessions:
            if other.record.cwd == folder and other.meters.branch != branch:
                self._set(other, structs.replace(other.meters, branch=branch))

    def _read_every_branch(self) -> None:
        for session in {s.record.cwd: s for s in self._server.sessions if not s.record.archived}.values():
            self.read_branch(session)

    def _set(self, session: Session, meters: Meters) -> None:
        if meters != session.meters:
            session.meters = meters
            self._unsaved.add(session)
            self._server.sessions.changed.emit(session)

    def save(self, session: Session) -> None:
        if session in self._unsaved and session in self._server.sessions:
            values = (session.index, msgspec.json.encode(session.meters).decode())
            with contextlib.suppress(CcsmError):
                self._server.registry.write("INSERT OR REPLACE INTO meters VALUES (?, ?)", values, durable=False)
        self._unsaved.discard(session)
