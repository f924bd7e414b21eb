"""Keeps each session's GUID equal to the conversation that its CLI has on screen.

What the process says of itself decides, as soon as it says it. The id given at launch stands until then. If the
two disagree, or the process says nothing and the transcripts do not settle it, the session gets a doubt, which
only the user can remove.
"""

import asyncio
import time
from pathlib import Path

from ccsm_tui.agents.identities import IDENTITIES
from ccsm_tui.agents.identity import RunningAgent, Sighting
from ccsm_tui.agents.storages import STORAGES
from ccsm_tui.server import folders
from ccsm_tui.server.core import Server
from ccsm_tui.server.session import Session
from ccsm_tui.store.records import Doubt, Earlier

REMEDY = "identify"
# Output this soon after a key may be a switch of conversation, so each piece of it prompts a look.
_AFTER_KEY_SECONDS = 2.0
# A CLI that is resuming may show a blank conversation for a moment first.
_SETTLING_SECONDS = 3.0


def transcript_of(server: Server, session: Session, guid: str | None) -> Path | None:
    record, home = session.record, server.lifecycle.home_of(session)
    return IDENTITIES[record.kind].find_transcript(home, guid, record.cwd) if guid else None


def switch(server: Server, session: Session, guid: str | None) -> None:
    """Make this the session's conversation. The one that it had stays within reach, if anything was said in it."""
    record, transcript = session.record, transcript_of(server, session, guid)
    returns_to = next((old for old in record.earlier if old.guid == guid), None)
    earlier, stays = [old for old in record.earlier if old is not returns_to], guid == record.guid
    if record.guid and not stays and (record.has_transcript or transcript_of(server, session, record.guid)):
        earlier.append(Earlier(record.guid, record.cwd, time.time()))
    server.sessions.update(
        session,
        guid=guid,
        has_transcript=bool(transcript or returns_to or (stays and record.has_transcript)),
        earlier=earlier,
        doubt=None,
        fork_of=record.fork_of if guid and (stays or not record.guid) and not transcript else None,
    )
    show_doubt(server, session)
    if transcript and not stays:
        follow_transcript(server, session, transcript)


def follow_transcript(server: Server, session: Session, transcript: Path | None) -> None:
    if transcript:
        folders.follow(server.sessions, session, STORAGES[session.record.kind].working_folder(transcript))


def raise_doubt(server: Server, session: Session, doubt: Doubt | None) -> None:
    server.sessions.update(session, doubt=doubt)
    show_doubt(server, session)


def doubt_text(session: Session) -> str | None:
    doubt = session.record.doubt
    return f"unsure of the conversation: {doubt.reason}; choose with `ccsm identify {session.index}`" if doubt else None


def show_doubt(server: Server, session: Session) -> None:
    if session.record.doubt or session.remedy == REMEDY:
        server.sessions.set_problem(session, text := doubt_text(session), text and REMEDY)


class Tracker:
    """Follows one launch of one session."""

    def __init__(self, server: Server, session: Session, agent: RunningAgent) -> None:
        self._server, self._session, self.agent = server, session, agent
        self._identity = IDENTITIES[session.record.kind]
        self.seen: Sighting | None = None
        self.typed = 0.0
        self._has_switched = self._is_over = False
        self._settling: asyncio.TimerHandle | None = None

    def on_output(self) -> None:
        pane = self._session.pane
        if pane and (pane.emulator.screen.title != self.agent.title or time.time() - self.typed < _AFTER_KEY_SECONDS):
            self._listen()

    def check(self) -> None:
        self._listen()
        record = self._session.record
        is_new = not record.has_transcript
        if is_new and record.guid and self._identity.has_begun(self.agent.home, record.guid, record.cwd):
            self._note_transcript()

    def finish(self) -> None:
        """The process has ended, under this server or an earlier one."""
        run, self._is_over = self._session.record.run, True
        last = self._identity.last_conversation(self.agent, run.witnessed if run else 0.0)
        if last and not (self.seen and self.seen.guid == last.guid):
            self._take(last)
        if self._settling:
            self._settling.cancel()
        self._disagree()
        if not self._session.record.has_transcript or self._has_switched:
            self._note_transcript()

    def _listen(self) -> None:
        if self._session.agent is self.agent and self._session.pane:
            self.agent.title = self._session.pane.emulator.screen.title
            if (sighting := self._identity.conversation_on_screen(self.agent)) and sighting != self.seen:
                self._take(sighting)

    def _take(self, sighting: Sighting) -> None:
        server, session, record = self._server, self._session, self._session.record
        # Not what it was told to open, and nobody has had the chance to switch it.
        is_unasked = record.has_transcript and not self.typed and not (record.run and record.run.named == record.guid)
        if sighting.guid == record.guid or not is_unasked:
            self._has_switched |= record.guid not in (None, sighting.guid)
            switch(server, session, sighting.guid)
            folders.follow(server.sessions, session, sighting.cwd)
        said = {"named": sighting.guid, "witness": sighting.witness, "witnessed": time.time()}
        server.sessions.update_run(session, durable=False, own_pid=self.agent.own_pid, **said)
        self.seen = sighting  # only once it is saved, so that a failed write is tried again
        if sighting.guid != session.record.guid:
            self._settling = asyncio.get_running_loop().call_later(_SETTLING_SECONDS, self._disagree)

    def _disagree(self) -> None:
        session, asked, run = self._session, self._session.record.guid, self._session.record.run
        if not (run and run.named) or run.named in (asked, *run.ruled_out):
            return
        # Once it has ended, a conversation in which nothing was said is no rival.
        if self._is_over and not transcript_of(self._server, session, run.named):
            raise_doubt(self._server, session, None)
        else:
            reason = f"it was asked for {asked}, but {run.witness} names {run.named}"
            raise_doubt(self._server, session, Doubt(reason, [run.named]))

    def _note_transcript(self) -> None:
        if transcript := transcript_of(self._server, self._session, self._session.record.guid):
            self._server.sessions.update(self._session, has_transcript=True, fork_of=None)
            follow_transcript(self._server, self._session, transcript)
