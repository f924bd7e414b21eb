"""Messages, with a receipt for each recipient. An agent can read a message only if it has a receipt or sent it."""

import time
from collections.abc import Collection, Iterator, Sequence
from typing import Literal, NamedTuple

from ccsm_tui.store.registry import Registry

State = Literal["paused", "queued", "delivered", "read", "failed"]
Kind = Literal["message", "invitation", "answer"]  # the last, to an invitation
_KEPT_SECONDS = 30 * 86_400
# Spelled as in the partial index, or SQLite would not use that.
_UNREAD = "state IN ('queued', 'failed')"


class Post(NamedTuple):
    id: int
    channel: str
    sender: int | None  # None for the user
    sender_name: str
    target_name: str | None
    text: str
    kind: Kind
    # How many messages led to this one, each from an agent that had had the one before, with no word from the user.
    depth: int
    time: float


_COLUMNS = ", ".join(Post._fields)


class Posts:
    def __init__(self, registry: Registry) -> None:
        self._registry, self._read = registry, registry.database.execute

    def _select(self, rest: str, *values: object) -> Iterator[Post]:
        return (Post(*row) for row in self._read(f"SELECT {_COLUMNS} FROM {rest}", values))

    def add(self, post: Post, key: str | None, recipients: Sequence[int], state: State) -> Post:
        """Call inside a transaction."""
        added = self._registry.write(f"INSERT INTO posts VALUES (NULL, {'?, ' * 8}?)", (*post[1:], key))
        for agent in recipients:
            self._registry.write("INSERT INTO receipts VALUES (?, ?, ?, NULL)", (added.lastrowid, agent, state))
        return post._replace(id=added.lastrowid or 0)

    def with_key(self, key: str | None) -> Post | None:
        return next(self._select("posts WHERE key = ?", key), None)

    def receipts(self, post: int) -> dict[int, State]:
        return dict(self._read("SELECT agent, state FROM receipts WHERE post = ?", (post,)))

    def mark(self, agent: int, posts: Collection[int], state: State, call: str | None) -> None:
        with self._registry.transaction():
            for post in posts:
                self._registry.write(
                    "UPDATE receipts SET state = ?, call = ? WHERE post = ? AND agent = ?", (state, call, post, agent)
                )

    def unread(self, agent: int, only_queued: bool = False) -> Iterator[Post]:
        """Oldest first."""
        more = "AND state = 'queued'" if only_queued else ""
        return self._select(
            f"receipts JOIN posts ON id = post WHERE agent = ? AND {_UNREAD} {more} ORDER BY post", agent
        )

    def read_by_call(self, agent: int, call: str) -> list[Post]:
        return list(self._select("receipts JOIN posts ON id = post WHERE call = ? AND +agent = ?", call, agent))

    def count_unread(self, agent: int, channel: str | None = None) -> int:
        query = f"SELECT count(*) FROM receipts JOIN posts ON id = post WHERE agent = ? AND {_UNREAD}"
        values = (agent, channel, channel)
        return int(self._read(f"{query} AND kind = 'message' AND (? IS NULL OR channel = ?)", values).fetchone()[0])

    def seen_by(self, agent: int) -> Iterator[Post]:
        """Newest first."""
        received = "SELECT 1 FROM receipts WHERE post = id AND agent = ?1 AND state IN ('delivered', 'read')"
        return self._select(
            f"posts WHERE kind = 'message' AND (sender = ?1 OR EXISTS ({received})) ORDER BY id DESC", agent
        )

    def log(self, channel: str, limit: int) -> list[Post]:
        return [*self._select("posts WHERE channel = ? ORDER BY id DESC LIMIT ?", channel, limit)][::-1]

    def paused(self) -> list[Post]:
        return list(self._select("posts WHERE id IN (SELECT post FROM receipts WHERE state = 'paused') ORDER BY id"))

    def release(self, posts: Collection[int]) -> None:
        with self._registry.transaction():
            for post in posts:
                self._registry.write("UPDATE posts SET depth = 0 WHERE id = ?", (post,))
                self._registry.write("UPDATE receipts SET state = 'queued' WHERE post = ?", (post,))

    def drop_old(self) -> None:
        waiting = f"SELECT post FROM receipts WHERE {_UNREAD} OR state = 'paused'"
        values = (time.time() - _KEPT_SECONDS,)
        self._registry.write(f"DELETE FROM posts WHERE time < ? AND id NOT IN ({waiting})", values, durable=False)
