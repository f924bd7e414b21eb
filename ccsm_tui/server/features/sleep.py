"""Sleep: ending an agent to free its memory, in a way that lets it be woken into the same conversation."""

import asyncio
import contextlib
import time

from ccsm_tui.errors import CcsmError
from ccsm_tui.protocol.rows import SessionRow
from ccsm_tui.protocol.status import AtStake, SleepSession, WhyAwake
from ccsm_tui.server.connection import Connection
from ccsm_tui.server.core import Server
from ccsm_tui.server.session import Session
from ccsm_tui.server.watch import watch_of

_BUSY = {"starting": "is starting", "working": "is working", "waiting": "is waiting for an answer"}


def install(server: Server) -> None:
    _Sleep(server)


class _Sleep:
    def __init__(self, server: Server) -> None:
        self._server, sessions = server, server.sessions
        self._used: dict[Session, float] = {}  # the last sign of use of each running session
        self._timer: asyncio.TimerHandle | None = None
        unseen = {index for (index,) in server.registry.database.execute("SELECT idx FROM unseen")}
        for session in sessions:
            if session.record.asleep:
                session.status, session.unseen = "asleep", session.index in unseen
        server.handle(SleepSession, self._on_request)
        server.handle(WhyAwake, lambda connection, request: self._why_awake(sessions.find(request.session)))
        server.handle(AtStake, lambda connection, request: self._at_stake(sessions.find(request.session)))
        for signal in (sessions.started, sessions.typed_in, sessions.looked_at):
            signal.connect(self._on_used)
        sessions.ended.connect(lambda session, status: self._used.pop(session, None))
        # The setting may have changed.
        for event in (server.greeted, server.disconnected):
            event.connect(lambda connection: self._plan())
        sessions.changed.connect(self._on_changed)

    def _on_changed(self, session: Session) -> None:
        if not session.record.asleep:
            self._set_unseen(session, False)
        if not self._timer and self._server.settings.last_good.sleep_after_minutes:
            self._plan()

    def _on_used(self, session: Session) -> None:
        self._set_unseen(session, False)
        if session.agent:
            self._used[session] = time.time()

    def _set_unseen(self, session: Session, unseen: bool) -> None:
        if unseen != session.unseen:
            statement = "INSERT OR IGNORE INTO unseen VALUES (?)" if unseen else "DELETE FROM unseen WHERE idx = ?"
            self._server.registry.write(statement, (session.index,), durable=False)
            session.unseen = unseen
            self._server.sessions.changed.emit(session)

    def _why_awake(self, session: Session) -> str | None:
        """Raises CcsmError if it cannot sleep at all."""
        record = session.record
        if session.tracker is None:
            raise CcsmError(f"{session.label} is {session.status}, so it cannot be put to sleep")
        cli = self._server.settings.last_good.clis.get(record.cli)
        if not (cli and cli.resume_args if record.kind == "custom" else record.guid):
            raise CcsmError(f"{session.label} has no conversation that could be woken; stop it instead")
        watch_of(self._server).judge(session)
        return (
            _BUSY.get(session.status) or self._at_stake(session) or ("has a prompt queued" if session.queued else None)
        )

    def _at_stake(self, session: Session) -> str | None:
        if (tracker := session.tracker) is None:
            return None
        if tracker.has_draft():
            return "holds a draft"
        return f"is running {work}" if (work := tracker.background_work()) else None

    async def _on_request(self, connection: Connection, request: SleepSession) -> SessionRow:
        session = self._server.sessions.find(request.session)
        if session.status != "asleep":
            if (reason := self._why_awake(session)) and not request.force:
                raise CcsmError(f"{session.label} {reason}; pass --force to put it to sleep all the same")
            await self._sleep(session)
        return session.row()

    async def _sleep(self, session: Session) -> None:
        self._server.sessions.update(session, asleep=True)
        self._set_unseen(session, session.status in ("done", "error"))
        await self._server.lifecycle.stop(session)

    def _idle_since(self, session: Session) -> float:
        return max(self._used[session], session.status_since)

    def _plan(self) -> None:
        """One timer, for the session that is due first. None runs if automatic sleep is off."""
        if self._timer:
            self._timer.cancel()
        self._timer, limit = None, self._server.settings.last_good.sleep_after_minutes * 60
        resting = [self._idle_since(session) for session in self._used if session.status not in _BUSY]
        if limit and resting:
            wait = max(0, min(resting) + limit - time.time())
            self._timer = asyncio.get_running_loop().call_later(wait, self._on_due)

    def _on_due(self) -> None:
        self._server.settings.refresh()
        limit, now = self._server.settings.last_good.sleep_after_minutes * 60, time.time()
        for session in list(self._used):
            if limit and now - self._idle_since(session) >= limit:
                self._used[session] = now  # one that is spared gets a whole new period
                self._server.run_in_background(self._sleep_if_unused(session))
        self._plan()

    async def _sleep_if_unused(self, session: Session) -> None:
        is_shown = any(client.window and client.window.shows(session) for client in self._server.connections)
        with contextlib.suppress(CcsmError):
            if not is_shown and not session.transition.locked() and not self._why_awake(session):
                await self._sleep(session)
