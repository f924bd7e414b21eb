"""Taking one message into one running session.

For an agent: wait until it is at an empty prompt, note where its transcript ends, paste, see the text arrive in the
input box, and only then press Enter. Enter is the dangerous key, since on a dialog it approves. The message is
delivered once the transcript holds it.
"""

import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ccsm_tui.delivery import wording
from ccsm_tui.delivery.queue import Attempt, Message, Queue
from ccsm_tui.errors import CcsmError
from ccsm_tui.server.session import Session
from ccsm_tui.server.signals import Signal
from ccsm_tui.server.until import until
from ccsm_tui.server.watch import Watch
from ccsm_tui.status.agent_tracker import AgentTracker
from ccsm_tui.status.program_tracker import ProgramTracker
from ccsm_tui.status.transcript import TAIL, Transcript, size_of
from ccsm_tui.terminal.input_encoder import encode_paste

_ECHO_SECONDS, _ENTER_SECONDS, _RECORD_SECONDS = 10.0, 3.0, 10.0
_TRIES = 3
_FIRST_LOOK_SECONDS, _SLOWEST_LOOK_SECONDS = 0.03, 0.5
# The kernel silently cuts a longer line, when it is the one that edits it. Linux allows more than macOS.
_LONGEST_COOKED_LINE = 1000 if sys.platform == "darwin" else 4000


class Courier:
    def __init__(self, session: Session, message: Message, queue: Queue, watch: Watch) -> None:
        assert session.pane and session.tracker
        self._session, self._message, self._queue, self._watch = session, message, queue, watch
        self._pane, self._tracker = session.pane, session.tracker
        self._transcripts: dict[Path, Transcript] = {}
        self._is_recorded = False
        self._pasted_at = 0.0
        self.has_pasted = False
        # Set while the message sits in the input box and only the user can move it on.
        self.is_stuck = False

    async def deliver(self) -> None:
        """Raises CcsmError if the message has to be given up."""
        if isinstance(self._tracker, AgentTracker):
            await self._to_agent(self._tracker)
        elif isinstance(self._tracker, ProgramTracker):
            await self._wait_until_free()
            self._to_program(self._tracker)

    async def _until(self, condition: Callable[[], bool], timeout: float | None = None) -> bool:
        return bool(await until(condition, [self._watch.judged], timeout))

    async def _keep_looking(self, condition: Callable[[], bool], timeout: float) -> bool:
        """For what a transcript will show: nothing signals that it has appeared or grown."""
        deadline, pause = time.monotonic() + timeout, _FIRST_LOOK_SECONDS
        while not await self._until(condition, min(pause, deadline - time.monotonic())):
            self._watch.judge(self._session)
            if time.monotonic() >= deadline:
                return condition()
            pause = min(pause * 1.5, _SLOWEST_LOOK_SECONDS)
        return True

    async def _wait_until_free(self) -> None:
        def is_free() -> bool:
            return not self._pane.frozen and not self._pane.emulator.is_mid_frame and not self._tracker.obstacle()

        # Things can change between a signal and this task's turn, so the last look is taken here.
        while True:
            self._watch.judge(self._session)
            if is_free():
                return
            await self._until(is_free)

    def _paste(self, text: str) -> str:
        return encode_paste(text, self._pane.emulator.screen.input_modes())

    def _to_program(self, tracker: ProgramTracker) -> None:
        """There is no transcript to ask, so it is written at most once."""
        text, line = self._message.text, tracker.line()
        if self._message.attempt:
            raise CcsmError("the server stopped just as it was being written, so it may not have arrived")
        if line and line.is_cooked and max(map(len, text.encode().split(b"\n"))) > _LONGEST_COOKED_LINE:
            raise CcsmError(f"this program's terminal takes at most {_LONGEST_COOKED_LINE} bytes a line")
        self._note_attempt(None)
        self._submit(self._paste(text))

    def _note_attempt(self, path: Path | None) -> None:
        self._message.attempt = Attempt(time.time(), *((str(path), size_of(path)) if path else (None, 0)))
        self._queue.save(self._message)

    def _submit(self, text: str = "") -> None:
        self._pane.write(f"{text}\r".encode())
        self._tracker.note_prompt()
        self._watch.stir(self._session)

    async def _to_agent(self, tracker: AgentTracker) -> None:
        if self._message.attempt and self._message.as_command:
            raise CcsmError("the session stopped just as it was being written, so it may not have run")
        for _ in range(_TRIES):
            await self._wait_until_free()
            if self._recorded(tracker):  # by an attempt that a crash or a stop cut short
                return
            text = wording.for_agent(self._message.text, self._message.as_command)
            self._note_attempt(tracker.transcript.path if tracker.transcript else None)
            self._transcripts.clear()
            self.has_pasted, self._pasted_at = True, time.monotonic()
            self._pane.write(self._paste(text).encode())
            if await until(tracker.has_draft, [self._pane.changed], _ECHO_SECONDS) or await self._shows_late(tracker):
                await self._see_through(tracker, text)
                return
        raise CcsmError("it never appeared in the input box")

    async def _shows_late(self, tracker: AgentTracker) -> bool:
        """The box may have been hidden. A draft that it comes back with is the paste, unless the user has typed."""

        def is_in_box() -> bool:
            return tracker.has_draft() and tracker.typed_at < self._pasted_at

        self.has_pasted = False
        self._watch.judge(self._session)
        await self._until(lambda: is_in_box() or not tracker.obstacle())
        self.has_pasted = is_in_box()
        return self.has_pasted

    async def _see_through(self, tracker: AgentTracker, pasted: str) -> None:
        def has_left_box() -> bool:
            box = None if tracker.emulator.is_mid_frame else tracker.box()
            return self._recorded(tracker) or (box is not None and not box.has_draft)

        def may_press_enter() -> bool:
            box = None if tracker.emulator.is_mid_frame or tracker.occupation() else tracker.box()
            if box is None or not box.has_draft or presses == _TRIES:
                return False
            # If the user has pressed a key since the paste, the box must hold the message and nothing else.
            return tracker.typed_at < self._pasted_at or (not presses and wording.is_same(box.text, pasted))

        presses = 0
        signals: list[Signal[Any]] = [self._watch.judged, self._pane.changed]
        while True:
            self._watch.judge(self._session)
            if has_left_box():
                break
            if may_press_enter():
                presses, self.is_stuck = presses + 1, False
                self._submit()
                if self._message.as_command and await self._until(lambda: not tracker.has_draft(), _ENTER_SECONDS):
                    return  # it leaves no prompt in the transcript
                await self._keep_looking(has_left_box, _ENTER_SECONDS)
            elif not await until(lambda: has_left_box() or may_press_enter(), signals, _ENTER_SECONDS):
                self.is_stuck = True
                self._watch.judge(self._session)
                await self._until(lambda: has_left_box() or may_press_enter())
        self.is_stuck = False
        await self._await_receipt(tracker)

    async def _await_receipt(self, tracker: AgentTracker) -> None:
        def is_recorded() -> bool:
            return self._recorded(tracker)

        def is_due() -> bool:
            """A prompt that the CLI has put in a queue of its own is recorded only when the turn is over."""
            return is_recorded() or not tracker.occupation()

        if not await self._keep_looking(is_due, _ENTER_SECONDS):
            await self._until(is_due)
        if not self._message.as_command and not await self._keep_looking(is_recorded, _RECORD_SECONDS):
            raise CcsmError("it was pasted, but the transcript does not hold it")

    def _recorded(self, tracker: AgentTracker) -> bool:
        attempt = self._message.attempt
        if attempt is None or self._is_recorded:
            return self._is_recorded
        # The two differ after a first prompt, and just after a /clear.
        noted, current = attempt.path and Path(attempt.path), tracker.transcript and tracker.transcript.path
        for path in {noted, current}:
            if isinstance(path, Path):
                if path not in self._transcripts:
                    offset = attempt.offset if path == noted else max(0, size_of(path) - TAIL)
                    self._transcripts[path] = Transcript(path, tracker.reader, attempt.time, offset)
                prompts = self._transcripts[path].new_prompts()
                self._is_recorded |= any(wording.holds(prompt, self._message.text) for prompt in prompts)
        return self._is_recorded
