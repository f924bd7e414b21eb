"""The slow ways of learning a conversation, for a CLI that has not said which it has on screen."""

import asyncio
import contextlib
from collections.abc import Collection
from pathlib import Path

import psutil

from ccsm_tui.agents.homes import home_of
from ccsm_tui.agents.identities import IDENTITIES
from ccsm_tui.agents.identity import RunningAgent
from ccsm_tui.safety.evidence import Findings, project_transcripts, shares_words, weigh
from ccsm_tui.server.core import Server
from ccsm_tui.server.session import Session
from ccsm_tui.server.tracking import Tracker, raise_doubt, switch
from ccsm_tui.store.records import Doubt, SessionRecord

# File times come from a coarser clock.
_CLOCK_SLACK = 0.02
_MOST_OFFERED = 10


def claimed_by_others(server: Server, session: Session) -> set[str]:
    return {guid for other in server.sessions if other is not session for guid in other.record.guids}


async def inquire(server: Server, session: Session, tracker: Tracker, has_neighbour: bool) -> None:
    agent, is_running = tracker.agent, session.agent is tracker.agent
    if is_running:
        home = await asyncio.to_thread(_real_home, session.record, agent)
        if home != agent.home and session.agent is agent and not tracker.seen:
            agent.home = home
            server.sessions.update(session, home=str(home))
        tracker.check()
    if tracker.seen:
        return
    record, screen = session.record, server.lifecycle.pane_of(session).emulator.text(False)
    findings = await asyncio.to_thread(_gather, record, agent, is_running, claimed_by_others(server, session), screen)
    run = session.record.run
    if tracker.seen or not (run and record.run) or (run.started, run.settled) != (record.run.started, False):
        return
    record = session.record
    current, known = record.guid if record.has_transcript else None, {*record.guids, *run.ruled_out}
    verdict = weigh(findings, current, known, bool(tracker.typed) or not record.guid, has_neighbour)
    if verdict.guid and verdict.guid not in run.ruled_out:
        if (verdict.guid, verdict.witness) != (record.guid, run.inferred):
            switch(server, session, verdict.guid)
            server.sessions.update_run(session, inferred=verdict.witness)
    elif verdict.rivals:
        reason = f"{record.cli} does not say, and {len(verdict.rivals)} of this project's transcripts could be its own"
        raise_doubt(server, session, Doubt(reason, list(verdict.rivals)))
    elif not is_running and run.picked and not record.guid:
        await _offer_the_project(server, session, agent.home)


async def _offer_the_project(server: Server, session: Session, home: Path) -> None:
    """The last resort, when it was told to carry on some conversation and never showed which."""
    record, claimed = session.record, claimed_by_others(server, session)
    found = await asyncio.to_thread(project_transcripts, record.kind, home, record.cwd)
    if offered := [candidate.guid for candidate in found if candidate.guid not in claimed][:_MOST_OFFERED]:
        raise_doubt(server, session, Doubt(f"{record.cli} ended without showing which it had opened", offered))


def _real_home(record: SessionRecord, agent: RunningAgent) -> Path:
    """A wrapper script may set the CLI's config folder itself. The nearest process that has another shows it."""
    for pid in (agent.pid, *agent.list_descendants()[:2]):
        with contextlib.suppress(psutil.Error, OSError):
            environment = psutil.Process(pid).environ()
            if environment and (home := Path(home_of(record.kind, environment, record.cwd))) != _given_home(record):
                return home
    return agent.home


def _given_home(record: SessionRecord) -> Path:
    return Path(home_of(record.kind, record.env, record.cwd))


def _gather(
    record: SessionRecord, agent: RunningAgent, is_running: bool, claimed: Collection[str], screen: list[str]
) -> Findings:
    holders = IDENTITIES[record.kind].open_conversations(agent.home)
    family = (agent.pid, *agent.list_descendants()) if is_running else ()
    # The nearest holder only: one further down is an agent that the agent started.
    own = next((pid for pid in family if pid in holders.values()), None)
    held = [guid for guid, pid in holders.items() if own and pid == own]
    written = [
        candidate
        for candidate in project_transcripts(record.kind, agent.home, record.cwd, agent.started - _CLOCK_SLACK)
        if candidate.guid in held or (candidate.guid not in claimed and not holders.get(candidate.guid))
        if not (candidate.is_one_shot and record.guid)
    ]
    on_screen = [candidate.guid for candidate in written[:_MOST_OFFERED] if shares_words(candidate.path, screen)]
    return Findings(held, [candidate.guid for candidate in written], on_screen)
