"""`ccsm --host HOST …` on this machine, and `ccsm bridge` on that one."""

import contextlib
import json
import os
import sys
import threading

from ccsm_tui.errors import CcsmError
from ccsm_tui.protocol.client import Client
from ccsm_tui.protocol.commands import COMMANDS


def run_on(name: str, words: list[str]) -> int:
    """The app runs here, so that it outlives the link. A command runs there, with that machine's paths."""
    import subprocess

    from ccsm_tui.cli.common import has_terminal
    from ccsm_tui.cli.launch import require_window
    from ccsm_tui.protocol import ssh
    from ccsm_tui.store.paths import Paths
    from ccsm_tui.store.settings import Host
    from ccsm_tui.store.settings_file import SettingsFile

    host = SettingsFile(Paths().settings).refresh().remotes.get(name.lower(), Host())
    if len(words) <= 1 and not any(word in COMMANDS or word.startswith("-") for word in words):
        require_window(f"see `ccsm --host {name} --help` for commands")
        from ccsm_tui.ui.run import run_remote

        return run_remote(name, host, next(iter(words), None))
    options = ("-t", "-o", "LogLevel=ERROR") if has_terminal() else ("-T",)
    try:
        status = subprocess.call(ssh.command(name, host, words, *options))
    except FileNotFoundError as error:
        raise CcsmError("ssh is not installed, or not on PATH") from error
    if status == ssh.NOT_FOUND:
        raise CcsmError(ssh.not_installed(name))
    return 1 if status == ssh.SSH_FAILED else status


def run_bridge(words: list[str]) -> None:
    from ccsm_tui.cli.common import Parser

    Parser("bridge").parse_args(words)
    client = Client.connect()
    greeting = {"cwd": os.getcwd(), "warning": client.warning, "protocol": client.protocol}
    print(f"ccsm bridge ready {json.dumps(greeting)}", flush=True)

    def to_server() -> None:
        with contextlib.suppress(OSError):
            while data := os.read(0, 1 << 16):
                client.channel.sendall(data)
        os._exit(0)

    threading.Thread(target=to_server, daemon=True).start()
    with contextlib.suppress(OSError):
        while data := client.channel.recv(1 << 16):
            sys.stdout.buffer.write(data)
            sys.stdout.buffer.flush()
