"""A long command whose output is followed line by line, and which leaves nothing running if it is cancelled."""

import asyncio
import re
from collections import deque
from collections.abc import Callable, Sequence
from pathlib import Path

from ccsm_tui.agents.processes import end_family
from ccsm_tui.errors import CcsmError
from ccsm_tui.workspaces import umask
from ccsm_tui.workspaces.git import Environment, reason

_LONGEST_LINE = 2000
_EXIT_CHECK_SECONDS = 0.5


async def follow(
    command: Sequence[str], cwd: Path, environment: Environment, on_line: Callable[[str], bool], most_silence: float
) -> None:
    """`on_line` returns True for a line that only tells of progress, and so is no part of the reason for a failure."""
    try:
        process = await asyncio.create_subprocess_exec(
            *command,
            cwd=cwd,
            env=environment,
            stdin=asyncio.subprocess.DEVNULL,
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.STDOUT,
            start_new_session=True,  # with no terminal, ssh cannot ask for a password
            umask=umask.users(),
        )
    except FileNotFoundError as error:
        raise CcsmError(f"{command[0]} is not installed, or not on PATH") from error
    try:
        said = await _read(process, on_line, most_silence)
        status = await process.wait() if process.returncode is None else process.returncode
    finally:
        if process.returncode is None:
            await asyncio.shield(asyncio.to_thread(end_family, process.pid, True))
    if status:
        raise CcsmError(reason(said) or f"it exited with status {status}")


async def _read(process: asyncio.subprocess.Process, on_line: Callable[[str], bool], most_silence: float) -> deque[str]:
    assert process.stdout
    said, partial, silence = deque[str](maxlen=8), b"", 0.0
    while True:
        try:
            data = await asyncio.wait_for(process.stdout.read(1 << 16), _EXIT_CHECK_SECONDS)
        except TimeoutError:
            if process.returncode is None:
                if (silence := silence + _EXIT_CHECK_SECONDS) > most_silence:
                    raise CcsmError(f"nothing happened for {most_silence:.0f} s") from None
                continue
            data = b""  # something that it left running holds the pipe
        *lines, partial = re.split(rb"[\r\n]", partial[-_LONGEST_LINE:] + (data or b"\n"))
        texts = (line[:_LONGEST_LINE].decode(errors="replace") for line in lines if line.strip())
        said.extend(text for text in texts if not on_line(text))
        if not data:
            return said
        silence = 0.0
