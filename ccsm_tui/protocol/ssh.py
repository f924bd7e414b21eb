"""Reaching the ccsm on another machine, through the system's OpenSSH and the user's own SSH configuration."""

import base64
import contextlib
import json
import os
import subprocess
import tempfile
from collections.abc import Sequence

from ccsm_tui.errors import CcsmError
from ccsm_tui.store.settings import Host

PACKED = "--packed"
BRIDGE_READY = b"ccsm bridge ready "
# A login shell gives agents the PATH that the user has there. What its profile prints is no part of the answer.
_THROUGH_LOGIN = (
    'env SSH_PATH="$PATH" "$SHELL" -lc '
    """'exec env PATH="$PATH:$SSH_PATH:$HOME/.local/bin" ccsm {} >&3 3>&-' 3>&1 >/dev/null"""
)
_NOTICE_A_DROP = ("-o", "ServerAliveInterval=5", "-o", "ServerAliveCountMax=3")
# A time limit on connecting would also run while someone types the password for a jump host.
_UNATTENDED = ("-o", "BatchMode=yes", "-o", "ConnectTimeout=10")
NOT_FOUND, SSH_FAILED = 127, 255


def unpacked(word: str) -> list[str]:
    return [str(each) for each in json.loads(base64.urlsafe_b64decode(word))]


def command(name: str, host: Host, words: Sequence[str], *options: str) -> list[str]:
    """The words travel as one that no shell can misread."""
    if not (address := host.ssh or name) or address.startswith("-") or not address.isprintable():
        raise CcsmError(f"{address!r} is not a host")
    packed = f"{PACKED} {base64.urlsafe_b64encode(json.dumps(words).encode()).decode()}"
    return [
        "ssh",
        *options,
        *_NOTICE_A_DROP,
        *("-o", "RemoteCommand=none"),  # ssh refuses to run a command on a host that is set up with its own
        "--",
        address,
        f"{host.command} {packed}" if host.command else _THROUGH_LOGIN.format(packed),
    ]


def not_installed(name: str) -> str:
    return f"ccsm is not on the PATH of {name}; install it there, or set hosts.{name}.command"


class Bridge:
    """A channel to the server there. It has said hello, with that machine's own environment."""

    def __init__(self, name: str, host: Host, may_ask: bool) -> None:
        self._name, self._errors = name, tempfile.TemporaryFile()  # noqa: SIM115
        options = ("-T", *(() if may_ask else _UNATTENDED))
        try:
            self._ssh = subprocess.Popen(
                command(name, host, ["bridge"], *options),
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=self._errors,
                bufsize=0,
                start_new_session=not may_ask,
            )
        except FileNotFoundError as error:
            raise CcsmError("ssh is not installed, or not on PATH") from error
        self.greeting: dict[str, str | None] = {}

    def wait_until_ready(self) -> "Bridge":
        for line in self._ssh.stdout or ():
            if BRIDGE_READY in line:
                self.greeting = json.loads(line.partition(BRIDGE_READY)[2])
                return self
        status = self._ssh.wait()
        self._errors.seek(0)
        said = self._errors.read().decode(errors="replace").strip().rpartition("\n")[2].removeprefix("ccsm: ")
        raise CcsmError(
            not_installed(self._name) if status == NOT_FOUND else said or f"ssh exited with status {status}"
        )

    def sendall(self, data: bytes, /) -> None:
        assert self._ssh.stdin
        while data:
            data = data[os.write(self._ssh.stdin.fileno(), data) :]

    def recv(self, size: int, /) -> bytes:
        assert self._ssh.stdout
        return self._ssh.stdout.read(size)

    def close(self) -> None:
        with contextlib.suppress(OSError):
            self._ssh.terminate()
        self._ssh.wait()
