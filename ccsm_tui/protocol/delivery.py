"""The queue of prompts."""

from msgspec import Struct

from ccsm_tui.protocol.base import Request


class Receipt(Struct):
    id: int
    # Something that the sender should know, such as that the session is stopped.
    note: str | None = None


class SendPrompt(Request[Receipt], tag="send"):
    session: str
    text: str
    # Leave a leading / or ! to act as the CLI's own command.
    as_command: bool = False


class AwaitDelivery(Request[None], tag="await_delivery"):
    session: str
    message: int
    timeout: float | None = None


class QueuedPrompt(Struct):
    id: int
    sender: str
    text: str
    state: str


class ListPrompts(Request[list[QueuedPrompt]], tag="list_prompts"):
    session: str


class CancelPrompts(Request[int], tag="cancel_prompts"):
    """Answers with how many were dropped."""

    session: str
