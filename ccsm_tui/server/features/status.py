"""Requests about status: waiting for one, explaining one, and the overview's last lines."""

from ccsm_tui.errors import CcsmError
from ccsm_tui.protocol.rows import SessionRow
from ccsm_tui.protocol.status import Explain, LastLines, Verdict, WaitFor
from ccsm_tui.server.connection import Connection
from ccsm_tui.server.core import Server
from ccsm_tui.server.couriers import couriers_of
from ccsm_tui.server.session import Session
from ccsm_tui.server.until import until
from ccsm_tui.server.watch import watch_of
from ccsm_tui.status.screen import last_words

_MOST_STOPPED = 20
_AT_REST = ("waiting", "done", "idle", "error", "asleep", "stopped")


def install(server: Server) -> None:
    watch_of(server)
    server.handle(WaitFor, _wait, only_waits=True)
    server.handle(Explain, _explain)
    server.handle(LastLines, _last_lines)


async def _wait(connection: Connection, request: WaitFor) -> SessionRow:
    server = connection.server
    sessions, session = server.sessions, server.sessions.find(request.session)

    def reached() -> SessionRow | None:
        if session not in sessions:
            raise CcsmError(f"{session.label} was removed")
        # With a prompt about to go in, `done` is still about the turn before.
        is_stale = session.status not in ("starting", "working") and couriers_of(server).is_about_to_send(session)
        return session.row() if session.status in (request.statuses or _AT_REST) and not is_stale else None

    row = await until(reached, [sessions.changed, sessions.removed, watch_of(server).judged], request.timeout)
    if row is None:
        raise CcsmError(f"timed out after {request.timeout:g} s; {session.label} is {session.status}")
    return row


def _explain(connection: Connection, request: Explain) -> Verdict:
    server = connection.server
    return _verdict(server, server.sessions.find(request.session))


def _verdict(server: Server, session: Session) -> Verdict:
    watch_of(server).judge(session)
    if (tracker := session.tracker) is None:
        return Verdict(session.row(), session.problem or "no process is running", {})
    claim = tracker.unseen or tracker.claim
    because = claim.source if claim else "it has reported nothing, and shows no prompt yet"
    if claim and claim.state in ("done", "error"):
        because += "; not seen yet" if tracker.unseen else f" said {claim.state}, which has been seen"
    obstacle = tracker.obstacle()
    takes = {"takes a prompt": f"not now: {obstacle}" if obstacle else "yes"}
    return Verdict(session.row(), because, tracker.evidence() | takes)


def _last_lines(connection: Connection, request: LastLines) -> dict[int, list[str]]:
    server, count = connection.server, max(1, request.count)
    stopped = (session for session in server.sessions if not (session.agent or session.record.archived))
    recent = sorted(stopped, key=lambda session: -session.record.last_used)[:_MOST_STOPPED]
    return {
        session.index: last_words(pane.emulator.screen, watch_of(server).looks_of(session).box, count)
        for session in server.sessions
        if (pane := server.lifecycle.pane_of(session) if session.unseen or session in recent else session.pane)
    }
