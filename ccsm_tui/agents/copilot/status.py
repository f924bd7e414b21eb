from msgspec import Raw, Struct, field, json

from ccsm_tui.agents.identity import RunningAgent
from ccsm_tui.agents.status import Claim, Ledger

RECORDS_EVERY_END = True


class _Usage(Struct, rename="camel"):
    model: str | None = None
    input_tokens: int | None = None
    max_prompt_tokens: int | None = None
    interaction_type: str = "conversation-agent"


class _Permission(Struct, rename="camel"):
    kind: str = "a tool"
    full_command_text: str = ""
    file_name: str = ""
    tool_name: str = ""
    url: str = ""
    intention: str = ""


class _Question(Struct):
    message: str = ""
    question: str = ""


class _Data(Struct, rename="camel"):
    content: str | None = None
    message: str | None = None
    new_model: str | None = None
    usage: _Usage | None = None
    tool_requests: list[Raw] | None = None
    tool_name: str = ""
    tool_call_id: str = ""
    arguments: Raw = Raw(b"{}")
    request_id: str = ""
    permission_request: _Permission = field(default_factory=_Permission)


class _Event(Struct, rename="camel"):
    type: str
    timestamp: str = ""
    agent_id: str | None = None  # set on a subagent's events
    data: _Data = field(default_factory=_Data)


_decode = json.Decoder(_Event, strict=False).decode


def read_record(line: bytes, ledger: Ledger) -> str | None:
    event = _decode(line)
    kind, data = event.type, event.data
    if _read_dialog(event, ledger):
        if not (ledger.turn and ledger.turn.state == "waiting"):
            ledger.before_questions = ledger.turn
        if ledger.questions:
            ledger.note(event.timestamp, "waiting", next(iter(ledger.questions.values())))
        else:  # not always back to work: a subagent can ask after the turn has ended
            ledger.turn = ledger.before_questions
    elif event.agent_id:
        pass
    elif kind in ("user.message", "assistant.turn_start"):
        ledger.questions.clear()
        ledger.note(event.timestamp, "working")
        return ledger.prompt(event.timestamp, data.content)
    elif kind == "assistant.message" and not data.tool_requests:
        # Not `assistant.turn_end`, which follows every call of the model.
        ledger.note(event.timestamp, "done")
    elif kind in ("abort", "session.error"):
        ledger.questions.clear()
        ledger.note(event.timestamp, "idle" if kind == "abort" else "error", data.message)
    elif kind == "session.usage_record" and data.usage and data.usage.interaction_type == "conversation-agent":
        ledger.model = data.usage.model or ledger.model
        ledger.context_tokens, ledger.context_window = data.usage.input_tokens, data.usage.max_prompt_tokens
    elif kind == "session.model_change" and data.new_model != ledger.model:
        ledger.model, ledger.context_window = data.new_model, None
    elif kind == "session.compaction_complete":
        ledger.context_tokens = None
    return None


def _read_dialog(event: _Event, ledger: Ledger) -> bool:
    """Whether the event opens or closes one. A subagent's dialogs need the user as much as the agent's own."""
    data = event.data
    if event.type == "permission.requested":
        asked = data.permission_request
        subject = asked.full_command_text or asked.file_name or asked.tool_name or asked.url or asked.intention
        ledger.questions[data.request_id] = f"approve {asked.kind}: {subject}"
    elif event.type == "tool.execution_start" and data.tool_name == "ask_user":
        question = json.decode(data.arguments, type=_Question)
        ledger.questions[data.tool_call_id] = f"answer: {question.message or question.question}"
    elif event.type in ("permission.completed", "tool.execution_complete"):
        return ledger.questions.pop(data.request_id or data.tool_call_id, None) is not None
    else:
        return False
    return True


def live_claim(agent: RunningAgent) -> Claim | None:
    return None
