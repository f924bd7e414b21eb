"""All the sessions: finding, adding, changing and removing them, and telling features what happened."""

import itertools
import time
from collections.abc import Callable, Iterator
from typing import Any

from msgspec import structs

from ccsm_tui.errors import CcsmError
from ccsm_tui.protocol.rows import Status
from ccsm_tui.server import names
from ccsm_tui.server.session import Session
from ccsm_tui.server.signals import Signal
from ccsm_tui.store.records import SessionRecord
from ccsm_tui.store.registry import Registry
from ccsm_tui.terminal.screen import Report


class Sessions:
    def __init__(self, registry: Registry) -> None:
        self._registry = registry
        self._by_index = {record.index: Session(record) for record in registry.sessions()}
        self.changed: Signal[[Session]] = Signal()  # its row, or it is new
        self.removed: Signal[[Session]] = Signal()
        self.purged: Signal[[str]] = Signal()  # with the GUID of a conversation that was deleted for good
        self.started: Signal[[Session]] = Signal()  # with a new pane
        self.ending: Signal[[Session]] = Signal()  # about to be told to stop
        self.ended: Signal[[Session, int]] = Signal()  # with the exit status; `agent` is still set
        self.active: Signal[[Session]] = Signal()  # it has printed; at most twice a second
        self.reported: Signal[[Session, Report]] = Signal()
        self.typed_in: Signal[[Session]] = Signal()  # by the user, or with `send --raw`
        self.prompted: Signal[[Session]] = Signal()  # by the user, through the queue
        # Names that agents outside ccsm have.
        self.other_names: Callable[[], list[str]] = list
        self.looked_at: Signal[[Session]] = Signal()  # it took the keyboard in a window that has the focus

    def __iter__(self) -> Iterator[Session]:
        return iter([self._by_index[index] for index in sorted(self._by_index)])

    def __contains__(self, session: Session) -> bool:
        return self._by_index.get(session.index) is session

    def at(self, index: int) -> Session | None:
        return self._by_index.get(index)

    def find(self, reference: str) -> Session:
        if reference.isascii() and reference.isdigit() and len(reference) < 20:
            session, wanted = self.at(int(reference)), f"has index {reference}"
        else:
            session, wanted = self._named(reference.strip()), f"is called {reference!r}"
        if session is None:
            raise CcsmError(f"no session {wanted}; `ccsm list --all` shows them")
        return session

    def _named(self, name: str) -> Session | None:
        folded = name.casefold()
        return next((found for found in self._by_index.values() if found.record.name.casefold() == folded), None)

    def free_name(self, name: str | None, owner: Session | None = None) -> str:
        if name is None:
            return names.made_up(self._taken())
        name = names.checked(name)
        if (holder := self._named(name)) and holder is not owner:
            raise CcsmError(f"the name {name!r} is taken by session {holder.index}")
        if name.casefold() in map(str.casefold, self.other_names()):
            raise CcsmError(f"the name {name!r} is taken by an agent outside ccsm")
        return name

    def _taken(self) -> set[str]:
        own = (session.record.name for session in self._by_index.values())
        return {name.casefold() for name in (*own, *self.other_names())}

    def name_like(self, title: str) -> str | None:
        """A free name that is as close to the title as the rules allow."""
        if not (name := names.made_fit(title)):
            return None
        try:
            names.checked(name)
        except CcsmError:
            name = f"session {name}"
        taken = self._taken()
        numbered = (f"{name}-{number}" if number > 1 else name for number in itertools.count(1))
        return next(free for free in numbered if free.casefold() not in taken)

    def draft(self, name: str | None, **fields: Any) -> SessionRecord:
        """A record with the lowest free index. Pass it to `add` before anything is awaited."""
        index, now = next(index for index in itertools.count(1) if index not in self._by_index), time.time()
        return SessionRecord(index=index, name=self.free_name(name), created=now, last_used=now, **fields)

    def add(self, record: SessionRecord) -> Session:
        self._registry.save(record)
        session = self._by_index[record.index] = Session(record)
        self.changed.emit(session)
        return session

    def update(self, session: Session, durable: bool = True, **fields: Any) -> None:
        """Change the record: on disk first, so that nothing is shown that was not saved."""
        record = structs.replace(session.record, **fields)
        if record != session.record and session in self:
            self._registry.save(record, durable)
            session.record = record
            self.changed.emit(session)

    def update_run(self, session: Session, durable: bool = True, **fields: Any) -> None:
        if session.record.run:
            self.update(session, durable, run=structs.replace(session.record.run, **fields))

    def set_status(self, session: Session, status: Status, asking: str | None = None) -> None:
        if status != session.status:
            session.status_since = time.time()
        if (status, asking) != (session.status, session.asking):
            session.status, session.asking = status, asking
            self.changed.emit(session)

    def set_problem(self, session: Session, problem: str | None, remedy: str | None = None) -> None:
        if (problem, remedy) != (session.problem, session.remedy):
            session.problem, session.remedy = problem, remedy
            self.changed.emit(session)

    def remove(self, session: Session) -> None:
        if session in self:
            self._registry.delete(session.index)
            del self._by_index[session.index]
            self.removed.emit(session)
