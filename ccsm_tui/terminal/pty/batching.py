"""Reads descriptors that nobody is watching in batches: waking up costs more than the reading does."""

import asyncio
import selectors
from collections.abc import Callable

# Half of the 100 ms within which a hidden pane must answer a query.
_INTERVAL = 0.05


class BatchReader:
    """Its callbacks return True while there may be more to read, and are then called again without a pause."""

    def __init__(self) -> None:
        self._loop = asyncio.get_running_loop()
        self._selector = selectors.DefaultSelector()
        self._descriptor: int = self._selector.fileno()  # type: ignore[attr-defined, unused-ignore]
        self._sleep()

    def add(self, descriptor: int, read: Callable[[], bool]) -> None:
        self._selector.register(descriptor, selectors.EVENT_READ, read)

    def remove(self, descriptor: int) -> None:
        self._selector.unregister(descriptor)

    def _sleep(self) -> None:
        self._loop.add_reader(self._descriptor, self._wake)

    def _wake(self) -> None:
        self._loop.remove_reader(self._descriptor)
        self._begin_batch()

    def _begin_batch(self) -> None:
        if ready := [key.data for key, _ in self._selector.select(0)]:
            self._continue_batch(ready, False)
        else:
            self._sleep()

    def _continue_batch(self, ready: list[Callable[[], bool]], has_more: bool) -> None:
        # A keystroke never waits for more than a slice of the batch.
        deadline = self._loop.time() + 0.002
        try:
            while ready and self._loop.time() < deadline:
                has_more |= ready.pop()()
        finally:
            if ready:
                self._loop.call_later(0, self._continue_batch, ready, has_more)
            else:
                self._loop.call_later(0 if has_more else _INTERVAL, self._begin_batch)
