"""The interface for learning what a running CLI is doing, what it has used, and how to hand it a prompt."""

from dataclasses import dataclass, field
from typing import Literal, Protocol

from ccsm_tui.agents.identity import RunningAgent

State = Literal["working", "waiting", "done", "idle", "error"]


@dataclass(frozen=True, eq=False)
class Claim:
    """What one source says. Claims compare by identity: a second `done` is the end of another turn."""

    state: State
    source: str
    detail: str | None = None
    background: bool = False  # a command runs on, though the turn may be over


@dataclass
class Ledger:
    """What a transcript says so far."""

    # Turns and prompts recorded before this ISO 8601 time belong to an earlier run.
    since: str = ""
    turn: Claim | None = None
    model: str | None = None
    context_tokens: int | None = None
    context_window: int | None = None
    cost_usd: float | None = None
    # Dialogs that are open, by the CLI's id for each.
    questions: dict[str, str] = field(default_factory=dict)
    before_questions: Claim | None = None

    def prompt(self, timestamp: str, text: str | None) -> str | None:
        return text if timestamp >= self.since else None

    def note(self, timestamp: str, state: State, detail: str | None = None) -> None:
        if timestamp >= self.since and not (self.turn and (self.turn.state, self.turn.detail) == (state, detail)):
            self.turn = Claim(state, "transcript", detail)


class StatusReader(Protocol):
    # Whether the transcript can be trusted to show the end of every turn, however it ended.
    RECORDS_EVERY_END: bool

    def read_record(self, line: bytes, ledger: Ledger) -> str | None:
        """Enter a line of the transcript. Returns its text if it is a prompt. May raise msgspec.DecodeError."""

    def live_claim(self, agent: RunningAgent) -> Claim | None:
        """From a file in which the running CLI keeps its state, if it has one."""
