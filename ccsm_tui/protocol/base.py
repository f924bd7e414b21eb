"""The two kinds of message, and how they are put on the wire."""

from typing import Any, Generic, TypeVar, get_args

import msgspec
from msgspec import Raw, Struct

from ccsm_tui.errors import CcsmError
from ccsm_tui.protocol import LONGEST_MESSAGE

Result = TypeVar("Result")
_ENCODER = msgspec.json.Encoder()


class Request(Struct, Generic[Result], tag_field="op", kw_only=True, omit_defaults=True):
    """Subclass as `class Stop(Request[SessionRow], tag="stop")`, naming what the reply holds."""

    id: int | None = None

    @classmethod
    def result_type(cls) -> Any:
        return get_args(cls.__orig_bases__[0])[0]  # type: ignore[attr-defined]


class Event(Struct, tag_field="op", omit_defaults=True):
    pass


class Envelope(Struct):
    """As much of any message as it takes to route it."""

    op: str = ""
    id: int | None = None
    ok: Raw = Raw(b"null")
    error: str | None = None


read_envelope = msgspec.json.Decoder(Envelope).decode


def tag_of(message_type: type[Struct]) -> str:
    return str(message_type.__struct_config__.tag)


def to_line(message: object) -> bytes:
    return _ENCODER.encode(message) + b"\n"


class LineSplitter:
    def __init__(self) -> None:
        self._partial = bytearray()

    def feed(self, data: bytes) -> list[bytes]:
        *lines, rest = data.split(b"\n")
        if lines and self._partial:
            lines[0] = bytes(self._partial) + lines[0]
            self._partial.clear()
        self._partial += rest
        if len(self._partial) > LONGEST_MESSAGE:
            raise CcsmError(f"a message is over the limit of {LONGEST_MESSAGE >> 20} MB")
        return lines
