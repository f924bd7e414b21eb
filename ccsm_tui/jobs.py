"""A worker process: takes jobs from the server on standard input, one at a time, and dies when that closes.

A message is a length and a marshalled pair. To the worker it is a job's name and arguments, or news; from it, one
of the words below and a value. A command may be waiting for the process to start, so this imports next to nothing.
"""

import _thread
import marshal
import os
import sys
from _queue import SimpleQueue

from ccsm_tui.errors import CcsmError

NEWS, DONE, FAILED, DAMAGED, CRASHED = "news", "done", "failed", "damaged", "crashed"
LENGTH_BYTES = 4


def framed(word: str, value: object) -> bytes:
    message = marshal.dumps((word, value))  # type: ignore[arg-type]
    return len(message).to_bytes(LENGTH_BYTES) + message


def send(word: str, value: object) -> None:
    sys.stdout.buffer.write(framed(word, value))
    sys.stdout.buffer.flush()


def give_way() -> None:
    """To the panes, for the rest of this process's life."""
    if sys.platform != "win32":
        os.nice(10)


def keep_off_a_core(keep_off: bool) -> None:
    """For this thread. However low its priority, a key that lands behind it waits for the scheduler's next tick."""
    if sys.platform == "linux":
        cores = sorted(os.sched_getaffinity(os.getppid()))
        os.sched_setaffinity(0, cores[keep_off:] or cores)


class Jobs:
    """Each public method of a subclass is a job."""

    news: object = None  # the latest from the server, which may come in the middle of a job

    def serve(self) -> None:
        inbox: SimpleQueue[tuple[str, dict[str, object]]] = SimpleQueue()
        _thread.start_new_thread(self._listen, (inbox,))
        while True:
            name, arguments = inbox.get()
            try:
                send(DONE, getattr(self, name)(**arguments))
            except Exception as error:
                send(*self._explained(error))

    def _listen(self, inbox: "SimpleQueue[tuple[str, dict[str, object]]]") -> None:
        """On a thread of its own, so that the worker ends with the server even in the middle of a job."""
        try:
            while length := sys.stdin.buffer.read(LENGTH_BYTES):
                word, value = marshal.loads(sys.stdin.buffer.read(int.from_bytes(length)))
                if word == NEWS:
                    self.news = value
                else:
                    inbox.put((word, value))
        finally:
            os._exit(0)

    def _explained(self, error: Exception) -> tuple[str, str]:
        import traceback

        if isinstance(error, CcsmError):
            return FAILED, str(error)
        if isinstance(error, OSError):
            return FAILED, f"{error.filename}: {error.strerror}" if error.filename else error.strerror or str(error)
        return CRASHED, traceback.format_exc()
