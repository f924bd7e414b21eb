"""`ccsm hook CLI EVENT`, which an agent waits for at every prompt. It loads next to nothing, not even `json`."""

import _thread
import os
import sys
import time

from ccsm_tui.protocol import transport
from ccsm_tui.store.paths import Paths

_PATIENCE = 3.5
_ANSWER_START = b'{"id":1,"ok":{'


def _give_up() -> None:
    time.sleep(_PATIENCE)
    os._exit(0)


def run_hook(words: list[str]) -> None:
    """It never starts the server and never fails: with ccsm down or slow, the agent just goes on."""
    if os.isatty(0) or "--help" in words:
        print("usage: ccsm hook [CLI [EVENT]] < JSON\n\nCalled by agents. CLI is claude, codex or copilot.")
        return
    _thread.start_new_thread(_give_up, ())
    try:
        sys.stdout.buffer.write(_ask([word for word in words if word.isalpha()], "--outside" in words))
    except Exception:
        return


def _ask(names: list[str], is_outside: bool) -> bytes:
    payload = sys.stdin.buffer.read().replace(b"\n", b" ")
    channel = transport.for_this_platform().connect(os.environ.get("CCSM_SOCKET") or Paths().socket)
    if channel is None:
        return b""
    cli, event = [*(names or ["claude"]), ""][:2]
    start = f'{{"op":"hook","id":1,"cli":"{cli}","event":"{event}","outside":{str(is_outside).lower()},"payload":'
    channel.sendall(start.encode() + payload + b"}\n")
    reply = b""
    while not reply.endswith(b"\n") and (data := channel.recv(1 << 16)):
        reply += data
    return reply[len(_ANSWER_START) - 1 : -2] + b"\n" if reply.startswith(_ANSWER_START) else b""
