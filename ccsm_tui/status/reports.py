"""OSC 7501, in which a program tells its terminal what it is doing."""

import base64
import contextlib

from ccsm_tui.agents.status import Claim, State

_STATES: dict[str, State] = {
    "idle": "idle",
    "working": "working",
    "blocked": "waiting",
    "done": "done",
    "error": "error",
}
_MOST_TASKS = 64


class Reports:
    def __init__(self) -> None:
        self._own: Claim | None = None
        self._payloads: dict[str | None, str] = {}
        # Reports with an id are about a part of the program: a background task, or a start-up dialog.
        self._tasks: dict[str, Claim] = {}

    @property
    def claim(self) -> Claim | None:
        if self._own and self._own.state == "waiting":
            return self._own
        return next((task for task in self._tasks.values() if task.state == "waiting"), self._own)

    @property
    def has_background(self) -> bool:
        return bool(self._tasks)

    def take(self, payload: str) -> None:
        fields = dict(field.partition("=")[::2] for field in payload.split(":"))
        task, state = fields.get("id"), _STATES.get(fields.get("state", ""))
        claim = state and Claim(state, "OSC 7501", _decoded(fields.get("msg", "")))
        if claim:
            self._payloads = {key: kept for key, kept in self._payloads.items() if key is None or key in self._tasks}
            self._payloads[task] = payload
        if task and claim and state in ("working", "waiting"):
            if task in self._tasks or len(self._tasks) < _MOST_TASKS:
                self._tasks[task] = claim
        elif task:
            self._tasks = {key: kept for key, kept in self._tasks.items() if not f"{key}/".startswith(f"{task}/")}
        elif fields.get("state") == "clear":
            self.clear()
        elif claim and not (self._own and (self._own.state, self._own.detail) == (claim.state, claim.detail)):
            self._own = claim

    def payloads(self) -> list[str]:
        """Those that would bring another to the same state."""
        return [kept for key, kept in self._payloads.items() if (self._own if key is None else key in self._tasks)]

    def clear(self) -> None:
        self._own = None
        self._tasks.clear()


def _decoded(message: str) -> str | None:
    with contextlib.suppress(ValueError):
        return base64.b64decode(message + "==").decode(errors="replace") or None
    return None
