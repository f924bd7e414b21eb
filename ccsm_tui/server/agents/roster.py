"""Every agent that can call: the sessions, and those that run outside ccsm. A caller is known by its process alone."""

import contextlib
import time
from collections import deque
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

import msgspec
import psutil

from ccsm_tui.agents.homes import home_of
from ccsm_tui.agents.hook_table import HOOKS
from ccsm_tui.agents.hooks import Json
from ccsm_tui.agents.processes import is_author, lineage, session_leader
from ccsm_tui.errors import CcsmError
from ccsm_tui.safety.vault import Conversation
from ccsm_tui.server import names
from ccsm_tui.server.connection import Connection
from ccsm_tui.server.core import Server
from ccsm_tui.server.session import Session
from ccsm_tui.server.signals import Signal

# An agent runs its hooks through one of these.
_SHELLS = {"sh", "bash", "dash", "zsh", "fish", "cmd", "powershell", "pwsh", "env"}
# For this long, an outside agent that has ended gets its name and channels back when its conversation is resumed.
_REMEMBERED_SECONDS = 7 * 86_400


class Outsider(msgspec.Struct):
    name: str
    kind: str
    pid: int
    started: float
    cwd: str
    home: str
    # Set where one process serves several terminals, and so does not tell them apart.
    thread: str | None = None
    guid: str | None = None


@dataclass(eq=False)
class Agent:
    id: int
    who: Session | Outsider
    depth: int = 0  # of the deepest message that it has had since the user last spoke to it
    sent: deque[float] = field(default_factory=deque)  # when it sent its latest messages
    introduced: tuple[str | None, str] | None = None  # the conversation that was last told its name, and that name

    @property
    def session(self) -> Session | None:
        return self.who if isinstance(self.who, Session) else None

    @property
    def name(self) -> str:
        return self.who.record.name if isinstance(self.who, Session) else self.who.name

    @property
    def kind(self) -> str:
        return self.who.record.kind if isinstance(self.who, Session) else self.who.kind

    @property
    def cwd(self) -> str:
        return self.who.record.cwd if isinstance(self.who, Session) else self.who.cwd

    @property
    def guid(self) -> str | None:
        return self.who.record.guid if isinstance(self.who, Session) else self.who.guid

    @property
    def status(self) -> str:
        return self.who.status if isinstance(self.who, Session) else "outside"


class Roster:
    def __init__(self, server: Server) -> None:
        self._server, self._registry = server, server.registry
        self.by_id: dict[int, Agent] = {}
        self._by_session: dict[Session, Agent] = {}
        self._outside: list[tuple[Agent, Outsider]] = []
        self.departed: Signal[[]] = Signal()
        rows = self._registry.database.execute("SELECT id, idx, outsider FROM agents WHERE gone IS NULL")
        for number, index, outsider in rows.fetchall():
            self._add(number, server.sessions.at(index) or msgspec.json.decode(outsider, type=Outsider))
        server.sessions.removed.connect(self._on_removed)
        server.sessions.other_names = lambda: [outsider.name for _, outsider in self._outside]

    def _add(self, number: int, who: Session | Outsider) -> Agent:
        agent = self.by_id[number] = Agent(number, who)
        if isinstance(who, Session):
            self._by_session[who] = agent
        else:
            self._outside.append((agent, who))
        return agent

    def _on_removed(self, session: Session) -> None:
        if agent := self._by_session.pop(session, None):
            del self.by_id[agent.id]
            self.departed.emit()

    def if_enrolled(self, session: Session) -> Agent | None:
        return self._by_session.get(session)

    def of(self, session: Session) -> Agent:
        if session not in self._by_session:
            added = self._registry.write("INSERT INTO agents (idx) VALUES (?)", (session.index,), durable=False)
            self._add(added.lastrowid or 0, session)
        return self._by_session[session]

    def everyone(self) -> list[Agent]:
        self.sweep()
        sessions = [self.of(session) for session in self._server.sessions if not session.record.archived]
        return [*sessions, *(agent for agent, _ in self._outside)]

    def find(self, reference: str) -> Agent:
        wanted = reference.strip().casefold()
        for agent, outsider in self._outside:
            if wanted in (outsider.name.casefold(), outsider.guid):
                return agent
        by_guid = next((session for session in self._server.sessions if session.record.guid == wanted), None)
        return self.of(by_guid or self._server.sessions.find(reference.strip()))

    def conversation_of(self, agent: Agent, guid: str) -> Conversation:
        if isinstance(agent.who, Session):
            return self._server.lifecycle.conversation_of(agent.who, guid)
        return Conversation(agent.kind, Path(agent.who.home), guid, agent.cwd)

    def pane_of(self, connection: Connection) -> Session | None:
        """The session whose pane the client runs in. One that its shell has left behind still has that terminal."""
        running = {session.agent.pid: session for session in self._server.sessions if session.agent}
        if (pid := connection.peer_pid) is None:
            return None
        # Walking up the ancestry is the slower way, and is needed only for a process in a session of its own.
        return running.get(session_leader(pid)) or next(filter(None, map(running.get, lineage(pid))), None)

    def caller(self, connection: Connection, kind: str, meta: Json, guid: str | None = None) -> Agent:
        """`guid` comes from the CLI's own hook, never from the model."""
        if session := self.pane_of(connection):
            return self.of(session)
        self.sweep()
        try:
            process = next(
                p for p in psutil.Process(connection.peer_pid).parents() if Path(p.name()).stem not in _SHELLS
            )
            thread = HOOKS[kind].conversation_among_many(process.cmdline(), meta) if kind in HOOKS else None
            found = (pair for pair in self._outside if (pair[1].pid, pair[1].thread) == (process.pid, thread))
            agent, outsider = next(found, None) or self._enrol(process, kind, thread)
        except (psutil.Error, StopIteration) as error:
            raise CcsmError("cannot tell which agent is calling") from error
        if (guid := guid or thread) and guid != outsider.guid:
            agent = self._take_up(agent, outsider, guid)
        return agent

    def _enrol(self, process: psutil.Process, kind: str, thread: str | None) -> tuple[Agent, Outsider]:
        name, cwd = self._server.sessions.free_name(None), process.cwd()
        home = home_of(kind, process.environ(), cwd)
        outsider = Outsider(name, kind or "other", process.pid, process.create_time(), cwd, home, thread)
        added = self._registry.write("INSERT INTO agents (outsider) VALUES (?)", (msgspec.json.encode(outsider),))
        return self._add(added.lastrowid or 0, outsider), outsider

    def _take_up(self, agent: Agent, outsider: Outsider, guid: str) -> Agent:
        query = "SELECT id, outsider FROM agents WHERE gone AND instr(outsider, CAST(? AS BLOB)) ORDER BY gone DESC"
        earlier = None if outsider.guid else self._registry.database.execute(query, (guid,)).fetchone()
        outsider.guid = guid
        if earlier:
            self._forget(agent)
            self._registry.write("DELETE FROM agents WHERE id = ?", (agent.id,))
            with contextlib.suppress(CcsmError):  # taken since
                outsider.name = self._server.sessions.free_name(msgspec.json.decode(earlier[1], type=Outsider).name)
            agent = self._add(earlier[0], outsider)
        self.save(agent)
        return agent

    def save(self, agent: Agent) -> None:
        values = (msgspec.json.encode(agent.who), agent.id)
        self._registry.write("UPDATE agents SET outsider = ?, gone = NULL WHERE id = ?", values)

    def rename(self, agent: Agent, name: str) -> None:
        sessions = self._server.sessions
        if isinstance(agent.who, Session):
            sessions.update(agent.who, name=sessions.free_name(name, owner=agent.who))
        else:
            is_own = name.strip().casefold() == agent.name.casefold()
            agent.who.name = names.checked(name) if is_own else sessions.free_name(name)
            self.save(agent)

    def _forget(self, agent: Agent) -> None:
        self._outside = [pair for pair in self._outside if pair[0] is not agent]
        del self.by_id[agent.id]

    def depart(self, agent: Agent) -> None:
        self._registry.write("UPDATE agents SET gone = ? WHERE id = ?", (time.time(), agent.id))
        self._registry.write("DELETE FROM agents WHERE gone < ?", (time.time() - _REMEMBERED_SECONDS,))
        self._forget(agent)
        self.departed.emit()

    def sweep(self) -> None:
        for agent, outsider in self._outside:
            if not is_author(outsider.pid, outsider.started):
                self.depart(agent)


@cache
def roster_of(server: Server) -> Roster:
    return Roster(server)
