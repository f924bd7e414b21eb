"""Judging a CLI that ccsm has an adapter for.

Its own report counts first, then its manifest, then its transcript. The screen is asked only about what those
leave out: a dialog that they do not mention, and versions that have none of them.
"""

import contextlib
import time
from dataclasses import replace

import psutil

from ccsm_tui.agents.identities import IDENTITIES
from ccsm_tui.agents.identity import RunningAgent
from ccsm_tui.agents.status import Claim
from ccsm_tui.agents.status_readers import STATUS_READERS
from ccsm_tui.protocol.rows import Meters
from ccsm_tui.status.screen import Box, Looks, find_box, match_rules
from ccsm_tui.status.tracker import Tracker, described
from ccsm_tui.status.transcript import Transcript
from ccsm_tui.terminal.emulator import Emulator
from ccsm_tui.terminal.screen import BRACKETED_PASTE
from ccsm_tui.text import one_line

# A report comes just before the screen that goes with it.
_REPAINT_SECONDS = 0.3
_LONGEST_START_SECONDS = 15.0
# How long a prompt of ours counts as work before the CLI has said so.
_REACTION_SECONDS = 2.0
_SHELLS = frozenset(("sh", "bash", "zsh", "dash", "fish"))


class AgentTracker(Tracker):
    def __init__(self, kind: str, agent: RunningAgent, emulator: Emulator, looks: Looks) -> None:
        super().__init__(agent, emulator, looks)
        self.reader, self.identity = STATUS_READERS[kind], IDENTITIES[kind]
        self.transcript: Transcript | None = None
        self._guid: str | None = None
        self._since = agent.started
        self._must_find = True
        self._has_manifest = False
        self._first_used: float | None = None
        # When a prompt of ours went in, with what the CLI had said last.
        self._prompted: tuple[float, Claim | None] | None = None

    def follow(self, guid: str | None, cwd: str) -> Meters | None:
        switched = guid != self._guid and self._guid is not None
        if switched:
            self.transcript, self._since = None, time.time() - _REACTION_SECONDS
        self._guid = guid
        # Codex moves to a new file when an earlier message is edited, so each turn looks again.
        if guid and (self._must_find or not self.transcript):
            self._must_find, path = False, self.identity.find_transcript(self.agent.home, guid, cwd)
            if path and not (self.transcript and self.transcript.path == path):
                self.transcript = Transcript(path, self.reader, self._since)
        if self.transcript and self.transcript.catch_up():
            ledger = self.transcript.ledger
            model = ledger.model and one_line(ledger.model[:80])
            return Meters(None, model, ledger.context_tokens, ledger.context_window, ledger.cost_usd)
        return Meters() if switched else None

    def take_report(self, payload: str) -> None:
        before = self.reports.claim
        super().take_report(payload)
        self._must_find |= self.reports.claim is not before

    def note_typing(self, keys: bytes) -> None:
        super().note_typing(keys)
        self._first_used = self._first_used or time.time()

    def note_prompt(self) -> None:
        super().note_prompt()
        self._prompted = (time.monotonic(), self.reports.claim or self._turn)

    @property
    def _turn(self) -> Claim | None:
        return self.transcript.ledger.turn if self.transcript else None

    def box(self) -> Box | None:
        return find_box(self.emulator.screen, self.looks.box)

    def _weigh(self) -> Claim | None:
        said = self._own_word()
        if said and said.state == "working":
            self._first_used = self._first_used or time.time()
        if self._prompted:
            when, before = self._prompted
            # Codex answers any input with `idle`, a moment before `working`.
            latest = self.reports.claim or self._turn
            is_unanswered = latest is before or (latest and latest.state == "idle" and self.typed_at < when)
            if is_unanswered and time.monotonic() - when < _REACTION_SECONDS:
                return Claim("working", "a prompt was just sent")
            self._prompted = None
        if said and self.reports.claim:
            is_complete = said.state == "working" or (said.state == "waiting" and said.detail)
            if is_complete or time.monotonic() - self.reported_at < _REPAINT_SECONDS:
                return said
        if self.emulator.is_mid_frame:
            return said if self.reports.claim and said and said.state != "waiting" else None
        return self._with_screen(said)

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
        # The CLI's own helpers, such as MCP servers, were there before it was first used.
        with contextlib.suppress(psutil.Error):
            for child in psutil.Process(self.agent.pid).children(recursive=True) if self._first_used else ():
                with contextlib.suppress(psutil.Error):
                    if self._is_command(child):
                        return one_line(child.name())
        return None

    def _is_command(self, process: psutil.Process) -> bool:
        # Ages are compared, since the clock of a process's start is good only to a second.
        root = psutil.Process(self.agent.pid)
        started = self.agent.started + process.create_time() - root.create_time()
        if started < (self._first_used or 0) - 0.05 or process.pid == self.agent.own_pid:
            return False
        is_idle_shell = process.name() in _SHELLS and all(word[:1] == "-" for word in process.cmdline()[1:])
        return process.status() != psutil.STATUS_ZOMBIE and not is_idle_shell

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
