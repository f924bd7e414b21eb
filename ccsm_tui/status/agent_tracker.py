"""Judging a CLI that ccsm has an adapter for.

Its own report counts first, then its manifest, then its transcript. The screen is asked only about what those
leave out: a dialog that they do not mention, and versions that have none of them.
"""

import time
from dataclasses import replace
from typing import NamedTuple

from ccsm_tui.agents.identities import IDENTITIES
from ccsm_tui.agents.identity import RunningAgent
from ccsm_tui.agents.status import Claim
from ccsm_tui.agents.status_readers import STATUS_READERS
from ccsm_tui.protocol.rows import Meters
from ccsm_tui.status.background import command_started_after
from ccsm_tui.status.screen import Box, Looks, find_box, match_rules
from ccsm_tui.status.tracker import Tracker, described
from ccsm_tui.status.transcript import Transcript
from ccsm_tui.store.records import SessionRecord
from ccsm_tui.terminal.emulator import Emulator
from ccsm_tui.terminal.screen import BRACKETED_PASTE
from ccsm_tui.text import one_line

# A report comes just before the screen that goes with it.
_REPAINT_SECONDS = 0.3
_LONGEST_START_SECONDS = 15.0
# How long a prompt of ours counts as work before the CLI has said so.
_REACTION_SECONDS = 2.0
_NEVER = float("-inf")


class _Prompted(NamedTuple):
    """When a prompt of ours went in, and what the CLI had said last."""

    at: float
    report: Claim | None
    turn: Claim | None


class AgentTracker(Tracker):
    def __init__(self, kind: str, agent: RunningAgent, emulator: Emulator, looks: Looks) -> None:
        super().__init__(agent, emulator, looks)
        self.reader, self.identity = STATUS_READERS[kind], IDENTITIES[kind]
        self.transcript: Transcript | None = None
        self._guid: str | None = None
        self._since = agent.started
        self._searched_at = self._grew_at = _NEVER
        self._has_manifest = False
        self._prompted: _Prompted | None = None

    def follow(self, record: SessionRecord) -> Meters | None:
        switched = record.guid != self._guid and self._guid is not None
        if switched:
            self.transcript, self._since, self._searched_at = None, time.time() - _REACTION_SECONDS, _NEVER
        self._guid = record.guid
        if record.guid and self._should_search(record.has_transcript):
            self._searched_at = time.monotonic()
            path = self.identity.find_transcript(self.agent.home, record.guid, record.cwd)
            if path and not (self.transcript and self.transcript.path == path):
                self.transcript = Transcript(path, self.reader, self._since)
        if self.transcript and self.transcript.catch_up():
            self._grew_at, ledger = time.monotonic(), self.transcript.ledger
            model = ledger.model and one_line(ledger.model[:80])
            return Meters(None, model, ledger.context_tokens, ledger.context_window, ledger.cost_usd)
        return Meters() if switched else None

    def _should_search(self, has_transcript: bool) -> bool:
        """A search can mean listing many folders, so it needs a reason."""
        now, report = time.monotonic(), self.reports.claim
        if self.transcript is None:
            is_expected = has_transcript or (self.claim and self.claim.state != "idle" and self.is_still)
            return self._searched_at == _NEVER or bool(is_expected and now - self._searched_at > 0.4)
        # A turn that leaves no trace is in another file: Codex starts one when an earlier message is edited.
        is_untraced = max(self._grew_at + 1, self._searched_at) < self.reported_at < now - 1
        return bool(report and report.state != "idle" and is_untraced)

    def note_prompt(self) -> None:
        super().note_prompt()
        self._prompted = _Prompted(time.monotonic(), self.reports.claim, self._turn)

    @property
    def _turn(self) -> Claim | None:
        return self.transcript.ledger.turn if self.transcript else None

    def box(self) -> Box | None:
        return find_box(self.emulator.screen, self.looks.box)

    def _weigh(self) -> Claim | None:
        said = self._own_word()
        if self._prompted and self._is_unanswered(self._prompted):
            return Claim("working", "a prompt was just sent")
        self._prompted = None
        if said and self.reports.claim:
            is_complete = said.state == "working" or (said.state == "waiting" and said.detail)
            if is_complete or time.monotonic() - self.reported_at < _REPAINT_SECONDS:
                return said
        if self.emulator.is_mid_frame:
            return said if self.reports.claim and said and said.state != "waiting" else None
        return self._with_screen(said)

    def _is_unanswered(self, prompted: _Prompted) -> bool:
        report, turn = self.reports.claim, self._turn
        if report is prompted.report and turn and turn is not prompted.turn:
            # Claude reports nothing for a turn that is over before its next frame.
            self.unseen = turn if turn.state in ("done", "error") else None
            if self.unseen or report is None:
                return False
        # Codex answers any input with `idle`, a moment before `working`.
        is_old = report is prompted.report or (report and report.state == "idle" and self.typed_at < prompted.at)
        return bool(is_old) and time.monotonic() - prompted.at < _REACTION_SECONDS

    def _own_word(self) -> Claim | None:
        report, turn = self.reports.claim, self._turn
        is_plainly_working = report and turn and turn.state == report.state == "working" and not self.is_still
        if report and (report.state == "waiting" or is_plainly_working):
            return report
        live = self.reader.live_claim(self.agent)
        if live is None:
            # A manifest is rewritten in place, so one that was there is only half written now.
            return report or (self.claim if self._has_manifest else turn)
        self._has_manifest = True
        if report and not (report.state == "working" and live.background):
            is_fresh = report.state == "working" or time.monotonic() - self.reported_at < _REPAINT_SECONDS
            return live if live.state == "waiting" and not is_fresh else report
        # The manifest says that the turn is over; the transcript says how it ended.
        return turn if live.state == "idle" and turn and turn.state != "working" else live

    def _with_screen(self, said: Claim | None) -> Claim | None:
        screen, rules, box = self.emulator.screen, self.looks.rule, self.box()
        is_recorded = said is not None and said is self._turn and not self._has_manifest
        if said and said.state == "waiting":
            if is_recorded:  # a request that a rule approves is recorded too, but opens no dialog
                return replace(said, state="working", detail=None) if box else said
            shown = match_rules(screen, rules, ["waiting"])
            return replace(said, detail=shown.detail) if shown and shown.detail else said
        if box is None and (dialog := match_rules(screen, rules, ["waiting"])):
            return dialog
        if said and not is_recorded:
            return said
        if said and said.state == "working" and (self.reader.RECORDS_EVERY_END or not self.is_still):
            return said
        if working := match_rules(screen, rules, ["working"]):
            return working
        if said and said.state != "working":
            return said
        return self._from_screen_alone(box)

    def _from_screen_alone(self, box: Box | None) -> Claim | None:
        if self.claim is None:
            has_started = box or time.monotonic() - self.began_at > _LONGEST_START_SECONDS
            return Claim("idle", "its input box shows" if box else "no sign of work") if has_started else None
        if self.claim.state == "working" and self.is_still:
            ended = match_rules(self.emulator.screen, self.looks.rule, ["idle", "error"])
            return ended or Claim("idle" if self._turn else "done", "the screen has gone still")
        return Claim("idle", "its dialog has closed") if self.claim.state == "waiting" else None

    def _explain_error(self, claim: Claim) -> str | None:
        return claim.detail or (self._turn.detail if self._turn and self._turn.state == "error" else None)

    def has_draft(self) -> bool:
        return bool((box := self.box()) and box.has_draft)

    def _not_at_prompt(self) -> str | None:
        return None if self.emulator.screen.has(BRACKETED_PASTE) and self.box() else "its input box is not on screen"

    def background_work(self) -> str | None:
        live = self.reader.live_claim(self.agent)
        if self.reports.has_background or (live and live.background):
            return "a background task"
        return command_started_after(self.agent, self.first_used)

    def evidence(self) -> dict[str, str]:
        box = self.box()
        shown = match_rules(self.emulator.screen, self.looks.rule, ["working"] if box else ["working", "waiting"])
        return {
            "OSC 7501": described(self.reports.claim),
            "manifest": described(self.reader.live_claim(self.agent)),
            "transcript": f"{described(self._turn, 'no turn yet')} ({self.transcript.path})"
            if self.transcript
            else "none yet",
            "screen rules": described(shown, "none matches"),
            "input box": "not on screen" if box is None else "holds a draft" if box.has_draft else "empty",
        }
