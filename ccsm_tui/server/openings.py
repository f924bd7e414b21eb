"""One conversation, one process: the checks that come before any is opened."""

import asyncio
import contextlib
import sys
import time
from collections.abc import Callable
from pathlib import Path

import psutil

from ccsm_tui.agents.identities import IDENTITIES
from ccsm_tui.agents.processes import is_author, lineage, session_leader
from ccsm_tui.errors import CcsmError
from ccsm_tui.safety.evidence import project_transcripts
from ccsm_tui.server.session import Session
from ccsm_tui.server.sessions import Sessions
from ccsm_tui.store.records import SessionRecord

# How long a child that lost its terminal is given to finish writing and go.
_LINGER_SECONDS = 6


async def _wait_while(condition: Callable[[], bool]) -> None:
    deadline = time.monotonic() + _LINGER_SECONDS
    while condition() and time.monotonic() < deadline:
        await asyncio.sleep(0.05)


async def wait_for_last_child(record: SessionRecord) -> None:
    """After a crash of the server, its children are still on their way out."""
    if (run := record.run) and (pid := run.pid):
        await _wait_while(lambda: is_author(pid, run.started))


def require_not_running(sessions: Sessions, session: Session, home: Path, guid: str) -> None:
    for other in sessions:
        if other is not session and other.agent and (other.agent.home, other.record.guid) == (home, guid):
            raise CcsmError(f"this conversation is already open in {other.label}")


def require_unclaimed(
    sessions: Sessions, session: Session, home_of: Callable[[Session], Path], home: Path, guid: str
) -> None:
    for other in sessions:
        if other is not session and other.record.guid == guid and home_of(other) == home:
            raise CcsmError(f"that conversation is {other.label}; open it with `ccsm {other.index}`")


async def require_closed(sessions: Sessions, session: Session, home: Path, guid: str) -> None:
    require_not_running(sessions, session, home, guid)
    holders = await asyncio.to_thread(IDENTITIES[session.record.kind].open_conversations, home)
    if guid not in holders:
        return
    if (pid := holders[guid]) and _is_leftover(session.record, pid):
        await _wait_while(lambda: is_author(pid, time.time()))
        if not is_author(pid, time.time()):
            return
    raise CcsmError(f"this conversation is already open {whereabouts(sessions, pid)}; close it there first")


def _is_leftover(record: SessionRecord, pid: int) -> bool:
    """A wrapper can exit a moment before the CLI that it started."""
    return bool(record.run and session_leader(pid) == record.run.pid)


def whereabouts(sessions: Sessions, pid: int | None) -> str:
    if pid is None:
        return "in another process"
    family = lineage(pid)
    if ours := next((session for session in sessions if session.agent and session.agent.pid in family), None):
        return f"in {ours.label}"
    terminal = None
    with contextlib.suppress(psutil.Error):
        if sys.platform != "win32":
            terminal = psutil.Process(pid).terminal()
    return f"outside ccsm, in process {pid}" + (f" on {terminal}" if terminal else "")


async def latest_in_project(record: SessionRecord, home: Path) -> str | None:
    """What `--continue` is going to open."""
    found = await asyncio.to_thread(project_transcripts, record.kind, home, record.cwd)
    return next((candidate.guid for candidate in found if not candidate.is_one_shot), None)
