"""Waiting for a condition without polling."""

import asyncio
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from ccsm_tui.server.signals import Signal

T = TypeVar("T")


async def until(
    condition: Callable[[], T | None], signals: Iterable[Signal[Any]], timeout: float | None = None
) -> T | None:
    """The condition's first true value, or None at the time-out.

    It is tried inside each signal, so a state that lasts for only an instant is not missed.
    """
    outcome: asyncio.Future[T] = asyncio.get_running_loop().create_future()

    def check(*_: object) -> None:
        try:
            if not outcome.done() and (value := condition()):
                outcome.set_result(value)
        except Exception as error:
            outcome.set_exception(error)

    disconnects = [signal.connect(check) for signal in signals]
    try:
        check()
        if not outcome.done():
            await asyncio.wait([outcome], timeout=timeout)
            check()
        return outcome.result() if outcome.done() else None
    finally:
        for disconnect in disconnects:
            disconnect()
