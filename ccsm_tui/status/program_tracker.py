"""Judging any other program: by OSC 7501 if it sends that, else by screen rules, its terminal and its output."""

import re
import time

from ccsm_tui.agents.identity import RunningAgent
from ccsm_tui.agents.status import Claim
from ccsm_tui.status.background import command_started_after
from ccsm_tui.status.screen import Looks, cursor_line, match_rules
from ccsm_tui.status.tracker import Tracker, described
from ccsm_tui.terminal.emulator import Emulator
from ccsm_tui.terminal.pty import Line, Pty

# Enter and Ctrl+C, in each keyboard encoding; Ctrl+D and Ctrl+U; a line feed.
_ENDS_LINE = re.compile(rb"(?:(?<!\x1b)[\r\n\x03\x04\x15]|\x1b\[(?:13|99;5)u)\Z")
# Output this soon after a key is its echo. Shorter work than this is not worth a notice.
_ECHO_SECONDS, _NOTABLE_SECONDS = 0.75, 3.0


class ProgramTracker(Tracker):
    def __init__(self, agent: RunningAgent, emulator: Emulator, looks: Looks, pty: Pty) -> None:
        super().__init__(agent, emulator, looks)
        self._pty = pty
        self._is_printing = False
        self._reporter: int | None = None
        # When it was last given a line; None once that work has ended.
        self._asked_at: float | None = None
        # The cursor's row before the user began a line that is not yet entered.
        self._bare_prompt: str | None = None

    def line(self) -> Line | None:
        return self._pty.line()

    def take_report(self, payload: str) -> None:
        super().take_report(payload)
        self._reporter = self._job()

    def note_output(self) -> None:
        # One burst, such as the repaint after a resize, is not work.
        is_sustained = not self.is_still and self.claim is not None
        super().note_output()
        self._is_printing = is_sustained and self.printed_at - self.typed_at > _ECHO_SECONDS

    def note_typing(self, keys: bytes) -> None:
        super().note_typing(keys)
        if _ENDS_LINE.search(keys):
            self._bare_prompt, self._asked_at = None, time.monotonic()
        elif self._bare_prompt is None and not (self.claim and self.claim.state == "waiting"):
            self._bare_prompt = cursor_line(self.emulator.screen)

    def note_prompt(self) -> None:
        super().note_prompt()
        self._bare_prompt, self._is_printing = None, True
        self._asked_at = self.printed_at = time.monotonic()

    def _job(self) -> int | None:
        """The command that a shell has given its terminal to."""
        line = self.line()
        return line.foreground if line and line.foreground not in (0, self.agent.pid) else None

    def _weigh(self) -> Claim | None:
        if self._reporter and self._reporter != self._job():  # it ended without taking its report back
            self.reports.clear()
            self._reporter = None
        if report := self.reports.claim:
            is_unanswered = self._asked_at is not None and self._asked_at > max(self.reported_at, self.typed_at + 0.01)
            if is_unanswered and not self.is_still and report.state != "waiting":
                return Claim("working", "a prompt was just sent")
            return report
        if self.emulator.is_mid_frame:
            return None
        shown = match_rules(self.emulator.screen, self.looks.rule, ["waiting", "working", "error", "idle"])
        if shown and shown.state in ("waiting", "working"):
            return shown
        if shown and shown.state == "error":
            return self.claim if self.claim and self.claim.source == shown.source else shown
        was_just_asked = self._asked_at is not None and time.monotonic() - self._asked_at < _ECHO_SECONDS
        return (None if shown and not was_just_asked else self._sign_of_work()) or self._at_rest(shown)

    def _sign_of_work(self) -> Claim | None:
        line = self.line()
        if line and line.is_cooked and not line.echoes and self.is_still and cursor_line(self.emulator.screen):
            return Claim("waiting", "it reads a line without echo", cursor_line(self.emulator.screen))
        if line and line.is_cooked and self._job():
            return Claim("working", "a command has its terminal")
        return Claim("working", "it is printing") if self._is_printing and not self.is_still else None

    def _at_rest(self, shown: Claim | None) -> Claim:
        source = shown.source if shown else "its output has stopped"
        if self.claim and self.claim.state == "working":
            asked_at, self._asked_at = self._asked_at, None
            was_long = asked_at is not None and self.printed_at - asked_at > _NOTABLE_SECONDS
            if was_long or self.claim.source.startswith("screen rule"):
                return Claim("done", source)
        return Claim("idle", source)

    def has_draft(self) -> bool:
        return self._bare_prompt is not None and cursor_line(self.emulator.screen) != self._bare_prompt

    def _not_at_prompt(self) -> str | None:
        if self._job():
            return "another program has its terminal"
        return None if self.is_still or self.reports.claim else "it has only just printed"

    def background_work(self) -> str | None:
        if self.reports.has_background:
            return "a background task"
        return command_started_after(self.agent, self.first_used)

    def evidence(self) -> dict[str, str]:
        shown = match_rules(self.emulator.screen, self.looks.rule, ["waiting", "working", "error", "idle"])
        return {
            "OSC 7501": described(self.reports.claim),
            "screen rules": described(shown, "none matches"),
            "terminal": f"held by process group {job}" if (job := self._job()) else "held by the program itself",
            "last output": f"{time.monotonic() - self.printed_at:.0f} s ago",
            "input line": "holds a draft" if self.has_draft() else "empty",
        }
