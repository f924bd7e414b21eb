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
from typing import Any

import filelock
import psutil

from ccsm_tui.errors import CcsmError
from ccsm_tui.installation import running_build
from ccsm_tui.protocol import transport
from ccsm_tui.protocol.control import RestartServer
from ccsm_tui.protocol.spawn import NOT_RUNNING, ONLY_FIND, READY
from ccsm_tui.server import features
from ccsm_tui.server.connection import Connection
from ccsm_tui.server.core import Server
from ccsm_tui.store.paths import Paths

if sys.platform != "win32":
    from ccsm_tui.server import handover

log = logging.getLogger(__name__)
_CHORES_DELAY = 2


def main() -> None:
    paths, child_umask, inheritance = Paths(), os.umask(0o077), None
    if sys.platform != "win32":
        if handover.TAKE_OVER in sys.argv:
            features.load()
            inheritance = handover.receive()
            child_umask = inheritance.state.child_umask
        elif os.fork():  # leave the client's process tree, which an agent or a shell may kill as a whole
            os._exit(0)
    try:
        os.chdir(paths.data)
        lock = filelock.FileLock(paths.lock, mode=0o600)
        if not _take_lock(lock, paths, is_promised=bool(inheritance)):
            _answer(READY)
        elif ONLY_FIND in sys.argv:
            Path(paths.pid).unlink(missing_ok=True)
            _answer(NOT_RUNNING)
        else:
            _start_log(paths)
            asyncio.run(_serve(paths, child_umask, lock, inheritance))
    except (CcsmError, OSError) as error:
        _answer(str(error))
    except Exception as error:
        log.exception("the server failed")
        _answer(f"{error!r}; see {paths.log}")


def _take_lock(lock: filelock.BaseFileLock, paths: Paths, is_promised: bool) -> bool:
    """False if another server has it."""
    if is_promised:
        return bool(lock.acquire(timeout=10, poll_interval=0.002))
    for _ in range(100):
        with contextlib.suppress(filelock.Timeout):
            lock.acquire(timeout=0)
            return True
        if channel := transport.for_this_platform().connect(paths.socket):
            channel.close()
            break
        if sys.platform != "win32":
            # Asks it to bind its socket again. Harmless to any other process that it might reach.
            with contextlib.suppress(OSError, ValueError, psutil.Error):
                psutil.Process(int(Path(paths.pid).read_text())).send_signal(signal.SIGWINCH)
        time.sleep(0.05)
    return False


def _start_log(paths: Paths) -> None:
    handler = logging.handlers.RotatingFileHandler(paths.log, maxBytes=1 << 20, backupCount=2, encoding="utf-8")
    logging.basicConfig(level=logging.INFO, handlers=[handler], format="%(asctime)s %(levelname)s %(message)s")
    logging.getLogger("watchfiles").setLevel(logging.WARNING)
    logging.captureWarnings(True)
    if sys.platform != "win32":  # where an open file could not be rotated
        faulthandler.enable(os.open(paths.log, os.O_WRONLY | os.O_APPEND))


def _answer(line: str) -> None:
    """Tell whoever waits, and let go of their pipes."""
    with contextlib.suppress(OSError):
        os.write(1, line.encode(errors="replace") + b"\n" * bool(line))
    nowhere = os.open(os.devnull, os.O_RDWR)
    for descriptor in (0, 1, 2):
        os.dup2(nowhere, descriptor)
    os.close(nowhere)


async def _serve(paths: Paths, child_umask: int, lock: filelock.BaseFileLock, inheritance: Any) -> None:
    server, loop, listen = Server(paths, child_umask), asyncio.get_running_loop(), transport.for_this_platform().listen
    Path(paths.pid).write_text(str(os.getpid()))
    if sys.platform != "win32" and inheritance:
        running = handover.put_panes_back(server, inheritance)
        features.install(server)
        handover.carry_on(server, inheritance, running)
    else:
        features.install(server)
    listeners = [await listen(paths.socket, lambda: Connection(server), inheritance and inheritance.listener)]

    async def bind_again() -> None:
        if not os.path.exists(paths.socket) and not server.stopping.is_set():
            listeners.append(await listen(paths.socket, lambda: Connection(server)))

    if sys.platform != "win32":
        server.handle(RestartServer, lambda client, request: handover.restart(client, request, lock, listeners[-1]))
        loop.add_signal_handler(signal.SIGWINCH, lambda: server.run_in_background(bind_again()))
        for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
            loop.add_signal_handler(number, server.stopping.set)
    log.info("server %s started as pid %d", running_build(), os.getpid())
    _answer("" if inheritance else READY)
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
