"""Asks each installed CLI what it supports, once for each version of it."""

import asyncio
import contextlib
import os
import subprocess
import tempfile
import time
from collections import defaultdict
from collections.abc import Mapping

from ccsm_tui.agents.processes import end_family
from ccsm_tui.agents.usage import Usage
from ccsm_tui.store.registry import Registry

# A wrapper that does not pass `--help` on starts the agent itself, and so gets less time.
_PATIENCE, _WRAPPER_PATIENCE = 20, 3
_LONGEST_HELP = 1 << 18


class Usages:
    def __init__(self, registry: Registry) -> None:
        self._registry = registry
        self._asking: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def of(self, program: str, environment: Mapping[str, str], cwd: str) -> Usage:
        stat, key, is_wrapper = os.stat(program), f"usage:{program}", _is_wrapper(program)
        version = f"{os.path.realpath(program)} {stat.st_ctime_ns} {stat.st_size}"
        # The CLI behind a wrapper can be upgraded unseen, so what it said holds for the day only.
        dated = f"{version} {time.strftime('%F')}" if is_wrapper else version
        async with self._asking[program]:
            known = self._registry.fact(key, tuple[str, Usage])
            if known and known[0] in (version, dated):
                return known[1]
            patience = _WRAPPER_PATIENCE if is_wrapper else _PATIENCE
            usage = Usage.from_help(await asyncio.to_thread(_help_text, program, environment, cwd, patience))
            if usage.options or is_wrapper:
                self._registry.set_fact(key, (dated if usage.options else version, usage), durable=False)
            return usage


def _is_wrapper(program: str) -> bool:
    """A script, other than the one that npm installs."""
    with contextlib.suppress(OSError), open(program, "rb") as file:
        first = file.readline(200)
        return first.startswith(b"#!") and b"node" not in first
    return False


def _help_text(program: str, environment: Mapping[str, str], cwd: str, patience: float) -> str:
    # A file, not a pipe, which something that it leaves running would hold open.
    with contextlib.suppress(OSError), tempfile.TemporaryFile() as output:
        asked = subprocess.Popen(
            [program, "--help"],
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.DEVNULL,
            env=environment,
            cwd=cwd,
            start_new_session=True,
        )
        for seconds, is_forced in ((patience, False), (3, True)):
            try:
                asked.wait(seconds)
            except subprocess.TimeoutExpired:
                end_family(asked.pid, is_forced)
        if asked.wait() == 0:
            output.seek(0)
            return output.read(_LONGEST_HELP).decode(errors="replace")
    return ""
