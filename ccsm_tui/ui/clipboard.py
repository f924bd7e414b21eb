"""Putting text on the user's clipboard, and saying no more than is known about whether it got there."""

import asyncio
import base64
import contextlib
import os
import shutil
import subprocess
from collections.abc import Callable

from ccsm_tui.text import counted

# (the variable that shows it applies, command). Over SSH these would reach the wrong machine's clipboard.
_DESKTOP_TOOLS = (
    ("WAYLAND_DISPLAY", ["wl-copy"]),
    ("DISPLAY", ["xclip", "-selection", "clipboard"]),
    ("DISPLAY", ["xsel", "--clipboard", "--input"]),
    ("HOME", ["pbcopy"]),
)


async def copy(text: str, write: Callable[[str], None]) -> str:
    """Returns what to tell the user."""
    data, amount = text.encode(), counted(len(text), "character")
    write(f"\x1b]52;c;{base64.b64encode(data).decode()}\a")
    if "SSH_CONNECTION" not in os.environ:
        for variable, command in _DESKTOP_TOOLS:
            if variable in os.environ and await asyncio.to_thread(_pipe, command, data):
                return f"Copied {amount}"
    # By default tmux drops an application's OSC 52, but passes on its own buffers.
    if "TMUX" in os.environ and await asyncio.to_thread(_pipe, ["tmux", "load-buffer", "-w", "-"], data):
        return f"Copied {amount} to tmux's buffer, and sent them on to the terminal"
    return f"Sent {amount} to the terminal, for its clipboard"


def _pipe(command: list[str], data: bytes) -> bool:
    with contextlib.suppress(OSError, subprocess.TimeoutExpired):
        if shutil.which(command[0]):
            quiet = subprocess.DEVNULL
            return subprocess.run(command, input=data, stdout=quiet, stderr=quiet, timeout=3).returncode == 0
    return False
