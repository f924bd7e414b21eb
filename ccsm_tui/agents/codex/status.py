import contextlib

from msgspec import DecodeError, Raw, Struct, field, json

from ccsm_tui.agents.identity import RunningAgent
from ccsm_tui.agents.status import Claim, Ledger

RECORDS_EVERY_END = True


class _Tokens(Struct):
    total_tokens: int | None = None


class _Info(Struct):
    last_token_usage: _Tokens = field(default_factory=_Tokens)
    model_context_window: int | None = None


class _Error(Struct):
    message: str = ""


class _Item(Struct):
    type: str = ""
    content: Raw = Raw(b"[]")


class _Part(Struct):
    text: str = ""


class _Payload(Struct):
    type: str = ""
    model: str | None = None
    message: str | None = None
    info: _Info | None = None
    item: _Item | None = None
    error: _Error | None = None


class _Record(Struct):
    type: str
    timestamp: str = ""
    payload: _Payload = field(default_factory=_Payload)


_decode = json.Decoder(_Record, strict=False).decode


def read_record(line: bytes, ledger: Ledger) -> str | None:
    record = _decode(line)
    payload, kind = record.payload, record.payload.type if record.type == "event_msg" else record.type
    if kind in ("turn_context", "token_usage_record"):
        ledger.model = payload.model or ledger.model
    elif kind == "token_count" and payload.info:
        ledger.context_tokens = payload.info.last_token_usage.total_tokens
        ledger.context_window = payload.info.model_context_window
    elif kind == "task_started":
        ledger.note(record.timestamp, "working")
    elif kind == "task_complete" and payload.error:
        ledger.note(record.timestamp, "error", _plain(payload.error.message))
    elif kind in ("task_complete", "turn_aborted"):
        ledger.note(record.timestamp, "done" if kind == "task_complete" else "idle")
    elif kind == "user_message":
        return ledger.prompt(record.timestamp, payload.message)
    elif kind == "item_completed" and payload.item and payload.item.type == "UserMessage":
        parts = json.decode(payload.item.content, type=list[_Part])
        return ledger.prompt(record.timestamp, "".join(part.text for part in parts))
    return None


def _plain(message: str) -> str:
    """Codex passes on the body of the provider's reply as it came."""
    with contextlib.suppress(DecodeError):
        if error := json.decode(message, type=_Payload).error:
            return error.message
    return message


def live_claim(agent: RunningAgent) -> Claim | None:
    return None
