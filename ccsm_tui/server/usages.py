"""Asks each installed CLI what it supports, once for each version of it."""

import asyncio
import contextlib
import os
import subprocess
from collections import defaultdict
from collections.abc import Mapping

from ccsm_tui.agents.usage import Usage
from ccsm_tui.store.registry import Registry

_PATIENCE = 20


class Usages:
    def __init__(self, registry: Registry) -> None:
        self._registry = registry
        self._asking: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def of(self, program: str, environment: Mapping[str, str], cwd: str) -> Usage:
        stat, key = os.stat(program), f"usage:{program}"
        version = f"{os.path.realpath(program)} {stat.st_ctime_ns} {stat.st_size}"
        async with self._asking[program]:
            known = self._registry.fact(key, tuple[str, Usage])
            if known and known[0] == version:
                return known[1]
            usage = Usage.from_help(await asyncio.to_thread(_help_text, program, environment, cwd))
            if usage.options:
                self._registry.set_fact(key, (version, usage), durable=False)
            return usage


def _help_text(program: str, environment: Mapping[str, str], cwd: str) -> str:
    with contextlib.suppress(OSError, subprocess.TimeoutExpired):
        asked = subprocess.run(
            [program, "--help"],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            env=environment,
            cwd=cwd,
            timeout=_PATIENCE,
        )
        return asked.stdout.decode(errors="replace")
    return ""
