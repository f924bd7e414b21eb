"""Becoming the one server: the lock, the log, the socket, and the answer to the client that started it."""

import asyncio
import contextlib
import faulthandler
import gc
import logging
import logging.handlers
import os
import signal
import sys
import time
from pathlib import Path

import filelock
import psutil

from ccsm_tui import __version__
from ccsm_tui.errors import CcsmError
from ccsm_tui.protocol import transport
from ccsm_tui.protocol.spawn import NOT_RUNNING, ONLY_FIND, READY
from ccsm_tui.server import features
from ccsm_tui.server.connection import Connection
from ccsm_tui.server.core import Server
from ccsm_tui.store.paths import Paths

log = logging.getLogger(__name__)
# Asks the server to bind its socket again. Harmless to any other process that it might reach.
_REBIND = signal.SIGWINCH
_CHORES_DELAY = 2


def main() -> None:
    if os.fork():  # leave the client's process tree, which an agent or a shell may kill as a whole
        os._exit(0)
    paths, child_umask = Paths(), os.umask(0o077)
    try:
        os.chdir(paths.data)
        lock = filelock.FileLock(paths.lock, mode=0o600)
        if not _take_lock(lock, paths):
            _answer(READY)
        elif ONLY_FIND in sys.argv:
            Path(paths.pid).unlink(missing_ok=True)
            _answer(NOT_RUNNING)
        else:
            _start_log(paths)
            asyncio.run(_serve(paths, child_umask, lock))
    except (CcsmError, OSError) as error:
        _answer(str(error))
    except Exception as error:
        log.exception("the server failed")
        _answer(f"{error!r}; see {paths.log}")


def _take_lock(lock: filelock.BaseFileLock, paths: Paths) -> bool:
    """False if another server has it."""
    for _ in range(100):
        with contextlib.suppress(filelock.Timeout):
            lock.acquire(timeout=0)
            return True
        if channel := transport.for_this_platform().connect(paths.socket):
            channel.close()
            break
        with contextlib.suppress(OSError, ValueError, psutil.Error):
            psutil.Process(int(Path(paths.pid).read_text())).send_signal(_REBIND)
        time.sleep(0.05)
    return False


def _start_log(paths: Paths) -> None:
    handler = logging.handlers.RotatingFileHandler(paths.log, maxBytes=1 << 20, backupCount=2, encoding="utf-8")
    logging.basicConfig(level=logging.INFO, handlers=[handler], format="%(asctime)s %(levelname)s %(message)s")
    logging.getLogger("watchfiles").setLevel(logging.WARNING)
    logging.captureWarnings(True)
    faulthandler.enable(os.open(paths.log, os.O_WRONLY | os.O_APPEND))


def _answer(line: str) -> None:
    """Tell the waiting client, and let go of its pipes."""
    with contextlib.suppress(OSError):
        os.write(1, line.encode(errors="replace") + b"\n")
    nowhere = os.open(os.devnull, os.O_WRONLY)
    os.dup2(nowhere, 1)
    os.dup2(nowhere, 2)
    os.close(nowhere)


async def _serve(paths: Paths, child_umask: int, lock: filelock.BaseFileLock) -> None:
    server = Server(paths, child_umask)
    features.install(server)
    listeners = [await transport.for_this_platform().listen(paths.socket, lambda: Connection(server))]

    async def bind_again() -> None:
        if not os.path.exists(paths.socket) and not server.stopping.is_set():
            listeners.append(await transport.for_this_platform().listen(paths.socket, lambda: Connection(server)))

    loop = asyncio.get_running_loop()
    loop.add_signal_handler(_REBIND, lambda: server.run_in_background(bind_again()))
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        loop.add_signal_handler(number, server.stopping.set)
    Path(paths.pid).write_text(str(os.getpid()))
    log.info("server %s started as pid %d", __version__, os.getpid())
    _answer(READY)
    chores = loop.call_later(_CHORES_DELAY, server.started.emit)
    gc.freeze()  # what start-up built never needs another look

    await server.stopping.wait()
    chores.cancel()
    for listener in listeners:
        listener.close()
    Path(paths.socket).unlink(missing_ok=True)
    await server.shut_down()
    Path(paths.pid).unlink(missing_ok=True)
    lock.release()
    log.info("server stopped")
