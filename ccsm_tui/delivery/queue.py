"""The prompts that are not yet delivered, in order, on disk."""

from collections import defaultdict

import msgspec

from ccsm_tui.errors import CcsmError
from ccsm_tui.store.registry import Registry

MOST_QUEUED = 200


class Attempt(msgspec.Struct):
    """Where the transcript ended just before the paste. Whatever happens next, what follows there tells the truth."""

    time: float
    path: str | None
    offset: int


class Message(msgspec.Struct, eq=False, omit_defaults=True):
    text: str
    sender: str
    as_command: bool = False
    id: int = 0
    attempt: Attempt | None = None
    # Why it was given up. It is kept, so that its text is not lost, but is never tried again.
    failure: str | None = None
    posts: list[int] = []  # the channel messages that it is made of


class Queue:
    def __init__(self, registry: Registry) -> None:
        self._registry = registry
        self._messages: dict[int, list[Message]] = defaultdict(list)
        for number, index, stored in registry.database.execute("SELECT id, idx, message FROM messages ORDER BY id"):
            self._messages[index].append(msgspec.structs.replace(msgspec.json.decode(stored, type=Message), id=number))

    def all(self, index: int) -> list[Message]:
        return list(self._messages.get(index, ()))

    def pending(self, index: int) -> list[Message]:
        return [message for message in self._messages.get(index, ()) if not message.failure]

    def add(self, index: int, message: Message) -> None:
        if len(self.pending(index)) >= MOST_QUEUED:
            raise CcsmError(f"session {index} already has {MOST_QUEUED} prompts queued")
        added = self._registry.write("INSERT INTO messages (idx, message) VALUES (?, ?)", (index, _encoded(message)))
        message.id = added.lastrowid or 0
        self._messages[index].append(message)

    def save(self, message: Message) -> None:
        self._registry.write("UPDATE messages SET message = ? WHERE id = ?", (_encoded(message), message.id))

    def remove(self, index: int, message: Message) -> None:
        self._registry.write("DELETE FROM messages WHERE id = ?", (message.id,))
        self._messages[index].remove(message)

    def clear(self, index: int) -> None:
        self._registry.write("DELETE FROM messages WHERE idx = ?", (index,))
        self._messages.pop(index, None)


def _encoded(message: Message) -> str:
    return msgspec.json.encode(message).decode()
