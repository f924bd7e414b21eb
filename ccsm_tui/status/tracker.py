"""The part of judging a running program that is the same for all of them.

A subclass weighs its sources and makes a claim. Here that becomes a status: the end of a turn, good or bad,
stays until the user has seen it.
"""

import time
from abc import ABC, abstractmethod

from ccsm_tui.agents.identity import RunningAgent
from ccsm_tui.agents.status import Claim
from ccsm_tui.protocol.rows import Meters, Status
from ccsm_tui.status.reports import Reports
from ccsm_tui.status.screen import Looks
from ccsm_tui.store.records import SessionRecord
from ccsm_tui.terminal.emulator import Emulator
from ccsm_tui.text import one_line

_LONGEST_DETAIL = 200
_TYPING_SECONDS = 2.0
# Output is noticed twice a second, so a program is still only after two of those have passed without any.
_STILL_SECONDS = 0.9
TYPING = "you are typing in it"


class Tracker(ABC):
    def __init__(self, agent: RunningAgent, emulator: Emulator, looks: Looks) -> None:
        self.agent, self.emulator, self.looks = agent, emulator, looks
        self.reports = Reports()
        self.claim: Claim | None = None  # None while it starts
        self.unseen: Claim | None = None
        self.printed_at = self.began_at = time.monotonic()
        self.typed_at = self.reported_at = float("-inf")
        self.first_used: float | None = None
        self._last_end: Claim | None = None

    @abstractmethod
    def _weigh(self) -> Claim | None: ...

    @abstractmethod
    def has_draft(self) -> bool: ...

    @abstractmethod
    def background_work(self) -> str | None:
        """What would be ended along with the program, if anything."""

    @abstractmethod
    def _not_at_prompt(self) -> str | None: ...

    @abstractmethod
    def evidence(self) -> dict[str, str]:
        """What each source says now, for `ccsm doctor`."""

    def follow(self, record: SessionRecord) -> Meters | None:
        """Read what the conversation's transcript has gained. Returns the meters if they may have changed."""
        return None

    def take_report(self, payload: str) -> None:
        self.reports.take(payload)
        self.reported_at = time.monotonic()

    def carry_on(self, record: SessionRecord, reports: list[str], is_unseen: bool, first_used: float | None) -> None:
        """From the tracker of the server before."""
        for payload in reports:
            self.reports.take(payload)
        self.follow(record)
        self.judge()
        self.first_used, self.unseen = first_used, self.unseen if is_unseen else None

    def note_output(self) -> None:
        self.printed_at = time.monotonic()

    def note_typing(self, keys: bytes) -> None:
        self.typed_at, self.unseen = time.monotonic(), None
        self._note_use()

    def _note_use(self) -> None:
        self.first_used = self.first_used or time.time()

    def note_prompt(self) -> None:
        """ccsm has just submitted one."""
        self.unseen = None
        self._note_use()

    @property
    def is_still(self) -> bool:
        return time.monotonic() - self.printed_at > _STILL_SECONDS

    def judge(self) -> tuple[Status, str | None]:
        """The status, and what is being asked or what went wrong."""
        self.claim = claim = self._weigh() or self.claim
        if claim is None:
            return "starting", None
        if claim.state in ("working", "waiting"):
            self.unseen = None
            if claim.state == "working":
                self._note_use()
            return claim.state, _shortened(claim.detail or "a dialog is open") if claim.state == "waiting" else None
        if claim.state != "idle" and claim is not self._last_end:
            self.unseen = self._last_end = claim
        if self.unseen and self.unseen.state == "error":
            return "error", _shortened(self._explain_error(self.unseen) or "the turn failed")
        return "done" if self.unseen else "idle", None

    def _explain_error(self, claim: Claim) -> str | None:
        return claim.detail

    def obstacle(self) -> str | None:
        """Why a prompt must not be written now."""
        return self.occupation() or self._not_at_prompt() or ("it holds a draft" if self.has_draft() else None)

    def occupation(self) -> str | None:
        if self.claim is None:
            return "it is starting"
        if self.claim.state in ("working", "waiting"):
            return "it is working" if self.claim.state == "working" else "it is waiting for an answer"
        return TYPING if time.monotonic() - self.typed_at < _TYPING_SECONDS else None


def _shortened(detail: str) -> str:
    text = " ".join(one_line(detail[: 4 * _LONGEST_DETAIL]).split())
    return text if len(text) <= _LONGEST_DETAIL else text[: _LONGEST_DETAIL - 1] + "…"


def described(claim: Claim | None, otherwise: str = "nothing") -> str:
    if claim is None:
        return otherwise
    return f"{claim.state}: {_shortened(claim.detail)}" if claim.detail else claim.state
