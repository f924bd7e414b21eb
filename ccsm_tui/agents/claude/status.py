from msgspec import Struct, field, json

from ccsm_tui.agents.claude.manifest import read_manifest
from ccsm_tui.agents.identity import RunningAgent
from ccsm_tui.agents.status import Claim, Ledger, State

RECORDS_EVERY_END = False  # Esc before the first token leaves no record
_STATES: dict[str, State] = {"busy": "working", "waiting": "waiting", "idle": "idle", "shell": "idle"}
_STARTS_NO_TURN = ("<command-", "<local-command-", "<bash-")


class _Block(Struct):
    text: str = ""


class _Usage(Struct):
    input_tokens: int = 0
    cache_read_input_tokens: int | None = None
    cache_creation_input_tokens: int | None = None


class _Message(Struct):
    content: str | list[_Block] = ""
    model: str | None = None
    usage: _Usage | None = None
    stop_reason: str | None = None


class _Attachment(Struct):
    # Set on a prompt that arrived in the middle of a turn.
    prompt: str | list[_Block] = ""


class _Record(Struct, rename="camel"):
    type: str
    subtype: str = ""
    timestamp: str = ""
    message: _Message = field(default_factory=_Message)
    attachment: _Attachment | None = None
    is_sidechain: bool = False
    is_meta: bool = False
    is_compact_summary: bool = False
    is_api_error_message: bool = False
    total_cost: float | None = field(default=None, name="totalCostUSD")
    has_unknown_model_cost: bool = False


_decode = json.Decoder(_Record, strict=False).decode


def _text(content: str | list[_Block]) -> str:
    return content if isinstance(content, str) else "".join(block.text for block in content)


def read_record(line: bytes, ledger: Ledger) -> str | None:
    record = _decode(line)
    if record.is_sidechain or record.is_meta or record.is_compact_summary:
        return None
    if record.type == "user":
        text = _text(record.message.content)
        if text.startswith("[Request interrupted by user"):
            ledger.note(record.timestamp, "idle")
        elif not text.startswith(_STARTS_NO_TURN):
            ledger.note(record.timestamp, "working")
            return ledger.prompt(record.timestamp, text)
    elif record.type == "assistant":
        _read_answer(record, ledger)
    elif record.type == "cost-state":
        ledger.cost_usd = None if record.has_unknown_model_cost else record.total_cost or None
    elif record.subtype == "compact_boundary":
        ledger.context_tokens = None
    elif record.subtype == "turn_duration" and ledger.turn and ledger.turn.state == "working":
        ledger.note(record.timestamp, "done")
    elif record.attachment:
        return ledger.prompt(record.timestamp, _text(record.attachment.prompt))
    return None


def _read_answer(record: _Record, ledger: Ledger) -> None:
    message = record.message
    if record.is_api_error_message:
        ledger.note(record.timestamp, "error", _text(message.content))
    elif message.model != "<synthetic>":
        # The cost is recorded only now and then, and each answer puts it out of date.
        ledger.model, ledger.cost_usd = message.model, None
        if usage := message.usage:
            cached = (usage.cache_read_input_tokens or 0) + (usage.cache_creation_input_tokens or 0)
            ledger.context_tokens = usage.input_tokens + cached or ledger.context_tokens
        if message.stop_reason == "end_turn":
            ledger.note(record.timestamp, "done")


def live_claim(agent: RunningAgent) -> Claim | None:
    # Finding the CLI's own process is costly, and is done in following its identity.
    manifest = read_manifest(agent) if agent.own_pid else None
    if manifest is None or manifest.status not in _STATES:
        return None
    return Claim(_STATES[manifest.status], "manifest", manifest.waiting_for, manifest.status == "shell")
