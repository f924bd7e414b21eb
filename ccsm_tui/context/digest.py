"""What matters in a conversation, gathered as it grows and with no model. Checkpoints, summaries and notes show it."""

import re
from pathlib import Path

from ccsm_tui.agents import plans
from ccsm_tui.agents.privacy import Privacy, without_private
from ccsm_tui.agents.rewinds import rewinds_in, rewinds_since
from ccsm_tui.agents.turns import Turn
from ccsm_tui.context.copying import opened
from ccsm_tui.history.digest import seal_of
from ccsm_tui.safety.excerpts import clipped
from ccsm_tui.safety.vault import Conversation

_FROM_A_CHANNEL = re.compile(r"\[#[\w.-]+\] (?!user: )")
_DECISION = re.compile(r"^[\W_]*(?:decision|decided|note to self|remember|important)[*_]*:[*_]*\s*(.+)", re.I | re.M)
_NEXT = re.compile(
    r"^[\W_]*(?:next steps?|remaining|still to do|to ?do)\b[*_]*(?::[*_]*|$)\s*((?:.+\n?){1,8})", re.I | re.M
)
_LONGEST_TEXT, _MOST_FILES, _MOST_LISTED, _MOST_RECENT, _SHORTEST_TASK = 20_000, 60, 12, 10, 25


class Digest(Privacy):
    path: str = ""
    position: int = 0
    # Enough to tell that the conversation has only grown since, and not been rewound.
    size: int = 0
    seal: int = 0
    leaf: str = ""
    first_request: str = ""
    latest_request: str = ""  # "yes" and "go on" do not count
    outcome: str = ""
    next_steps: str = ""
    recent: list[tuple[str, str]] = []
    todos: plans.Todos = {}
    changed: list[str] = []
    read: list[str] = []
    decisions: list[str] = []
    failures: dict[str, str] = {}  # commands that have not succeeded since, with how their output ended
    # Calls whose results are still to come: the command, or the files that it would change.
    running: dict[str, tuple[str, list[str]]] = {}
    command: str = ""  # a slash command, which is a request only if the agent then sets to work
    time: str = ""


def brought_up_to_date(digest: Digest, conversation: Conversation) -> Digest:
    transcript = opened(conversation)
    path, size = transcript.source.path, transcript.source.size
    has_grown = digest.path == path and 0 < digest.size <= size and digest.seal == seal_of(path, digest.size)
    if not (rewinds := has_grown and rewinds_since(transcript, digest.position, digest.leaf)):
        digest, rewinds = Digest(path), rewinds_in(transcript)
    digest.size, digest.seal, digest.leaf = size, seal_of(path, size), rewinds.leaf
    for turn in transcript.turns(digest.position):
        if rewinds.cover(turn.offset):
            continue
        _follow_turns(digest, turn)
        if turn.role in ("user", "agent"):
            _hear(digest, turn.role, turn.text)
        elif turn.role == "tool":
            _see_call(digest, turn)
        elif turn.role == "result" and turn.call_id in digest.running:
            _see_result(digest, turn)
    digest.position = transcript.position
    digest.todos = plans.kept_beside(Path(digest.path)) or digest.todos
    digest.todos = {key: (state, clipped(without_private(text), 200)) for key, (state, text) in digest.todos.items()}
    return digest


def _last(listed: list[str], new: list[str], most: int) -> list[str]:
    return [*(item for item in listed if item not in new), *dict.fromkeys(new)][-most:] if new else listed


def _follow_turns(digest: Digest, turn: Turn) -> None:
    digest.follow(turn)
    command, digest.command = digest.command, ""
    if turn.role in ("user", "command"):
        text, digest.running = without_private(turn.text), {}
        digest.command = text[:_LONGEST_TEXT] * (turn.role == "command" and text.startswith("/"))
    elif command and turn.role in ("agent", "tool"):
        _hear(digest, "user", command)
    if turn.role in ("user", "agent"):
        digest.time = turn.time or digest.time


def _hear(digest: Digest, role: str, said: str) -> None:
    text = without_private(said)
    if role == "user" and _FROM_A_CHANNEL.match(text):
        return
    if not (text := text[:_LONGEST_TEXT].strip()) or (digest.is_private and role == "agent"):
        return
    if role == "agent":
        digest.outcome = clipped(text, 700)
        digest.next_steps = clipped(found[1], 400) if (found := _NEXT.search(text)) else ""
    elif len(text) >= _SHORTEST_TASK or not digest.latest_request:
        digest.latest_request = clipped(text, 1200)
        if len(digest.first_request) < _SHORTEST_TASK:
            digest.first_request = digest.latest_request
    digest.decisions = _last(digest.decisions, [clipped(line, 300) for line in _DECISION.findall(text)], _MOST_LISTED)
    is_same_answer = role == "agent" and digest.recent and digest.recent[-1][0] == "agent"
    digest.recent = [*digest.recent[: -1 if is_same_answer else None], (role, clipped(text, 600))][-2 * _MOST_RECENT :]


def _see_call(digest: Digest, call: Turn) -> None:
    paths = [clipped(path, 300) for path in call.files]
    if call.action == "read":
        digest.read = _last(digest.read, paths, _MOST_FILES)
    elif call.action == "edit":
        digest.running[call.call_id] = ("", paths)
    elif digest.is_private:
        return
    elif call.action == "command":
        digest.running[call.call_id] = (clipped(without_private(call.text), 300), [])
    else:
        digest.todos = plans.follow(digest.todos, call)


def _see_result(digest: Digest, result: Turn) -> None:
    command, paths = digest.running.pop(result.call_id)
    digest.failures.pop(command, None)
    if not result.has_failed:
        digest.changed = _last(digest.changed, paths, _MOST_FILES)
    elif command:
        ending = clipped(without_private(result.text)[-160:], 160)
        digest.failures = dict([*digest.failures.items(), (command, ending)][-_MOST_LISTED:])
