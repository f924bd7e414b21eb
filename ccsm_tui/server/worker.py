"""A worker process as the server sees it: started by its first job, and gone once stopped."""

import asyncio
import marshal
import os
import sys
from collections.abc import Callable
from typing import Any

import ccsm_tui
from ccsm_tui.errors import CcsmError
from ccsm_tui.jobs import CRASHED, DAMAGED, DONE, LENGTH_BYTES, NEWS, framed

# Without `site`, which is a third of Python's start-up time; the worker is given the server's own path instead.
_COMMAND = (sys.executable, "-S", "-P", "-c", "import sys; from {} import Jobs; Jobs(*sys.argv[1:]).serve()")


class DamagedIndexError(CcsmError):
    pass


class WorkerGoneError(CcsmError):
    pass


class Worker:
    def __init__(self, module: str, *arguments: str, on_news: Callable[[Any], object] = lambda news: None) -> None:
        """`module` has a subclass of `jobs.Jobs` by that name, which takes the arguments."""
        self._command, self._on_news = [*_COMMAND[:-1], _COMMAND[-1].format(module), *arguments], on_news
        self._process: asyncio.subprocess.Process | None = None
        self._turn = asyncio.Lock()
        self._is_closed = False

    async def do(self, job: str, **arguments: object) -> Any:
        async with self._turn:
            if self._is_closed:
                raise CcsmError("the server is stopping")
            try:
                word, value = await self._exchange(framed(job, arguments))
            except (OSError, asyncio.IncompleteReadError) as error:
                self.stop()
                raise WorkerGoneError("a worker ended unexpectedly; try again") from error
            except asyncio.CancelledError:  # its answer would be taken for the next job's
                self.stop()
                raise
        if word == DONE:
            return value
        raise {DAMAGED: DamagedIndexError, CRASHED: RuntimeError}.get(word, CcsmError)(value)

    async def _exchange(self, message: bytes) -> tuple[str, Any]:
        if self._process is None or self._process.returncode is not None:
            path = os.pathsep.join(filter(None, (*sys.path, os.path.dirname(ccsm_tui.__path__[0]))))
            environment, pipe = os.environ | {"PYTHONPATH": path, "PYTHONHASHSEED": "0"}, asyncio.subprocess.PIPE
            self._process = await asyncio.create_subprocess_exec(
                *self._command, stdin=pipe, stdout=pipe, env=environment
            )
        to_worker, from_worker = self._process.stdin, self._process.stdout
        assert to_worker and from_worker
        to_worker.write(message)
        while True:
            length = int.from_bytes(await from_worker.readexactly(LENGTH_BYTES))
            word, value = marshal.loads(await from_worker.readexactly(length))
            if word != NEWS:
                return word, value
            self._on_news(value)

    def tell(self, news: object) -> None:
        if self._process and self._process.stdin:
            self._process.stdin.write(framed(NEWS, news))

    def stop(self) -> None:
        if self._process and self._process.stdin:
            self._process.stdin.close()
        self._process = None

    async def stop_and_wait(self) -> None:
        process = self._process
        self.stop()
        if process:
            await process.wait()

    async def close(self) -> None:
        self._is_closed = True
        await self.stop_and_wait()


class LingeringWorker(Worker):
    """Stops by itself when it has had no job for a while."""

    def __init__(self, module: str, seconds: float, *arguments: str) -> None:
        super().__init__(module, *arguments)
        self._seconds = seconds
        self._timer: asyncio.TimerHandle | None = None

    async def do(self, job: str, **arguments: object) -> Any:
        try:
            return await super().do(job, **arguments)
        finally:
            if self._timer:
                self._timer.cancel()
            self._timer = asyncio.get_running_loop().call_later(self._seconds, self._stop_if_idle)

    def _stop_if_idle(self) -> None:
        if not self._turn.locked():
            self.stop()
