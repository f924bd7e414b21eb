"""Starts the server on demand."""

from __future__ import annotations

import os
import subprocess
import sys
import time
from typing import TYPE_CHECKING

from ccsm_tui.errors import CcsmError
from ccsm_tui.protocol import transport
from ccsm_tui.store.paths import Paths

if TYPE_CHECKING:
    from ccsm_tui.protocol.transport import Channel

# What a starting server prints before it lets go of its standard output. Anything else is an error.
READY, NOT_RUNNING = "ready", "not running"
ONLY_FIND = "--only-find"
_PATIENCE = 30


def reach_server(paths: Paths, may_start: bool) -> Channel | None:
    """A server that finds the lock taken asks the holder to bind its socket again, and leaves."""
    paths.create()
    environment = os.environ | ({"CCSM_HOME": paths.data} if os.environ.get("CCSM_HOME") else {})
    deadline = time.monotonic() + _PATIENCE
    while time.monotonic() < deadline:
        # -P: the user's project must not be able to shadow a module.
        command = [sys.executable, "-P", "-m", "ccsm_tui.server", *([] if may_start else [ONLY_FIND])]
        outcome = _last_word_of(command, environment)
        if outcome == NOT_RUNNING:
            return None
        if outcome != READY:
            raise CcsmError(f"the server could not start: {outcome or f'see {paths.log}'}")
        if channel := transport.for_this_platform().connect(paths.socket):
            return channel
    raise CcsmError(f"a server holds {paths.lock} but does not answer; its log is {paths.log}")


def _last_word_of(command: list[str], environment: dict[str, str]) -> str:
    flags = 0
    if sys.platform == "win32":  # a console of its own, which is never shown, and which its children share
        flags = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
    server = subprocess.Popen(
        command,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        env=environment,
        start_new_session=True,
        creationflags=flags,
    )
    assert server.stdout
    with server.stdout:
        said = ""
        for line in server.stdout:
            if (said := line.decode(errors="replace").strip() or said) in (READY, NOT_RUNNING):
                break
    if sys.platform != "win32":  # there it has forked
        server.wait()
    return said
