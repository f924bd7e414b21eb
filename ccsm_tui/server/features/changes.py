"""Lines added and removed, for the sidebar; and whole diffs. Files are watched only while a window is attached."""

import asyncio

from ccsm_tui.errors import CcsmError
from ccsm_tui.protocol.places import ReadDiff
from ccsm_tui.protocol.windows import Notice
from ccsm_tui.safety.errors import explained
from ccsm_tui.server.connection import Connection
from ccsm_tui.server.core import Server
from ccsm_tui.server.session import Session
from ccsm_tui.server.watch import watch_of
from ccsm_tui.server.worker import Worker
from ccsm_tui.workspaces import changes
from ccsm_tui.workspaces.layout import checkouts_of

_JOBS = "ccsm_tui.workspaces.worker"
_MOST_SESSIONS = 64
# So that the first screen, and a burst of new sessions, come first.
_DELAY_SECONDS = 0.3


def install(server: Server) -> None:
    _Changes(server)
    server.handle(ReadDiff, _diff)


async def _diff(connection: Connection, request: ReadDiff) -> object:
    session = connection.server.sessions.find(request.session)
    if not checkouts_of(session.record.cwd):
        raise CcsmError(f"{session.label} is not in a git repository")
    with explained("read the diff"):  # git does the work, and a worker would take as long to start
        return await asyncio.to_thread(changes.diff, session.record.cwd, session.record.base)


class _Changes:
    def __init__(self, server: Server) -> None:
        self._server, self._worker = server, Worker(_JOBS, on_news=self._on_count)
        self._roots: dict[Session, list[str]] = {}
        self._known: dict[Session, object] = {}
        self._bases: dict[str, set[str | None]] = {}
        self._counts: dict[tuple[str, str | None], tuple[int, int]] = {}
        self._timer: asyncio.TimerHandle | None = None
        self._watching: asyncio.Task[None] | None = None
        for signal in (server.attached, server.disconnected):
            signal.connect(lambda connection: self._plan() if connection.window else None)
        server.sessions.changed.connect(self._on_changed)
        server.sessions.removed.connect(self._on_removed)
        server.cleanups.append(self._close)

    def _on_changed(self, session: Session) -> None:
        # A branch appears when an agent runs `git init`.
        state = (session.record.cwd, session.record.archived, bool(session.meters.branch))
        if self._known.get(session) != state:
            self._known[session] = state
            self._plan()

    def _on_removed(self, session: Session) -> None:
        self._known.pop(session, None)
        self._plan()

    def _plan(self) -> None:
        self._timer = self._timer or asyncio.get_running_loop().call_later(_DELAY_SECONDS, self._review)

    def _review(self) -> None:
        server, self._timer = self._server, None
        is_wanted = any(client.window for client in server.connections) and not server.stopping.is_set()
        shown = [session for session in server.sessions if is_wanted and not session.record.archived]
        shown.sort(key=lambda session: -session.record.last_used)
        self._roots = {session: list(map(str, checkouts_of(session.record.cwd))) for session in shown[:_MOST_SESSIONS]}
        bases: dict[str, set[str | None]] = {}
        for session, roots in self._roots.items():
            for root in roots:
                bases.setdefault(root, set()).add(session.record.base)
            self._show(session)
        if bases != self._bases:
            self._bases = bases
            if self._watching:
                self._watching.cancel()
            self._watching = server.run_in_background(self._watch()) if bases else None

    async def _watch(self) -> None:
        try:
            await self._worker.do("watch", bases={root: list(bases) for root, bases in self._bases.items()})
        except CcsmError as error:
            self._server.broadcast(Notice(f"The counts of changed lines will not follow the files: {error}"))
            self._worker.stop()

    def _on_count(self, news: tuple[str, str | None, tuple[int, int]]) -> None:
        root, base, self._counts[root, base] = news
        for session, roots in self._roots.items():
            if root in roots and session in self._server.sessions:
                watch_of(self._server).meters.read_branch(session)
                self._show(session)

    def _show(self, session: Session) -> None:
        counts = [self._counts.get((root, session.record.base), (0, 0)) for root in self._roots[session]]
        totals = (sum(added for added, _ in counts), sum(removed for _, removed in counts))
        if totals != session.changes:
            session.changes = totals
            self._server.sessions.changed.emit(session)

    async def _close(self) -> None:
        if self._watching:
            self._watching.cancel()
        await self._worker.close()
