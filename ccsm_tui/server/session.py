"""A session as the server holds it: the stored record, and what is true only while the server runs."""

import asyncio
from collections.abc import Mapping
from dataclasses import dataclass, field

from ccsm_tui.agents.identity import RunningAgent
from ccsm_tui.protocol.rows import Meters, SessionRow, Status
from ccsm_tui.server.pane import Pane
from ccsm_tui.status.tracker import Tracker
from ccsm_tui.store.records import SessionRecord


@dataclass(eq=False)
class Session:
    record: SessionRecord
    # None until the session runs or its stored screen is needed.
    pane: Pane | None = None
    agent: RunningAgent | None = None  # set exactly while a child runs
    status: Status = "stopped"
    status_since: float = 0.0
    asking: str | None = None
    meters: Meters = field(default_factory=Meters)
    tracker: Tracker | None = None  # set while a child runs
    unseen: bool = False
    queued: int = 0
    held: str | None = None
    changes: tuple[int, int] = (0, 0)
    problem: str | None = None
    remedy: str | None = None
    # The environment of the client that last started it, for waking it when no client asks.
    client: Mapping[str, str] | None = None
    # Held while starting or stopping, so that two of those at once make one.
    transition: asyncio.Lock = field(default_factory=asyncio.Lock)

    @property
    def index(self) -> int:
        return self.record.index

    @property
    def label(self) -> str:
        return f"session {self.index} ({self.record.name})"

    def row(self) -> SessionRow:
        record = self.record
        return SessionRow(
            index=record.index,
            name=record.name,
            cli=record.cli,
            cwd=record.cwd,
            guid=record.guid,
            status=self.status,
            pid=self.agent.pid if self.agent else None,
            folder=record.folder,
            archived=record.archived,
            last_used=record.last_used,
            problem=self.problem,
            remedy=self.remedy,
            interrupted=record.wanted and self.status == "stopped",
            position=record.position,
            status_since=self.status_since or record.last_used,
            asking=self.asking,
            meters=self.meters,
            unseen=self.unseen,
            queued=self.queued,
            held=self.held,
            changes=self.changes,
        )
