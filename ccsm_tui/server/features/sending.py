"""Requests that queue prompts, and follow or cancel them."""

from ccsm_tui.delivery import wording
from ccsm_tui.delivery.queue import Message
from ccsm_tui.errors import CcsmError
from ccsm_tui.protocol.delivery import AwaitDelivery, CancelPrompts, ListPrompts, QueuedPrompt, Receipt, SendPrompt
from ccsm_tui.server.connection import Connection
from ccsm_tui.server.core import Server
from ccsm_tui.server.couriers import couriers_of
from ccsm_tui.server.until import until


def install(server: Server) -> None:
    couriers, sessions = couriers_of(server), server.sessions

    def send(connection: Connection, request: SendPrompt) -> Receipt:
        session = sessions.find(request.session)
        message = couriers.send(session, request.text, "user", connection.environment, request.as_command)
        note = None
        if session.status == "stopped":
            note = f"{session.label} is stopped; it gets the prompt when it is resumed"
        elif session.record.kind != "custom" and wording.would_act(message.text) and not request.as_command:
            note = f"sent as text, after {wording.LABEL.strip()!r}; to run it as a command, use `ccsm send --command`"
        return Receipt(message.id, note)

    async def await_delivery(connection: Connection, request: AwaitDelivery) -> None:
        session = sessions.find(request.session)
        message = next((kept for kept in couriers.queue.all(session.index) if kept.id == request.message), None)
        if message is None:
            return
        signals = [couriers.settled]
        if not await until(lambda: message not in couriers.queue.pending(session.index), signals, request.timeout):
            why = session.held or "its transcript does not hold it yet"
            raise CcsmError(f"timed out after {request.timeout:g} s, and the prompt is still queued: {why}")
        if message.failure:
            raise CcsmError(f"the prompt was not delivered to {session.label}: {message.failure}")

    def list_prompts(connection: Connection, request: ListPrompts) -> list[QueuedPrompt]:
        messages = couriers.queue.all(sessions.find(request.session).index)
        return [QueuedPrompt(message.id, message.sender, message.text, _state_of(message)) for message in messages]

    server.handle(SendPrompt, send)
    server.handle(AwaitDelivery, await_delivery, only_waits=True)
    server.handle(ListPrompts, list_prompts)
    server.handle(CancelPrompts, lambda connection, request: couriers.cancel(sessions.find(request.session)))


def _state_of(message: Message) -> str:
    return f"failed: {message.failure}" if message.failure else "written" if message.attempt else "queued"
