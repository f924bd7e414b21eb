"""Learning that a process has ended which is not this one's child, as after a restart of the server."""

import asyncio
import os
import select
import sys
from collections.abc import Callable

assert sys.platform != "win32"


def when_ended(pid: int, callback: Callable[[], None]) -> None:
    loop = asyncio.get_running_loop()
    try:
        descriptor = _readable_at_exit(pid)
    except ProcessLookupError:
        loop.call_soon(callback)
        return

    def on_readable() -> None:
        loop.remove_reader(descriptor)
        os.close(descriptor)
        callback()

    loop.add_reader(descriptor, on_readable)


def _readable_at_exit(pid: int) -> int:
    if sys.platform == "linux":
        return os.pidfd_open(pid)
    else:
        queue = select.kqueue()
        queue.control([select.kevent(pid, select.KQ_FILTER_PROC, select.KQ_EV_ADD, select.KQ_NOTE_EXIT)], 0)
        return os.dup(queue.fileno())
