"""Finding a command that an agent has left running."""

import contextlib

import psutil

from ccsm_tui.agents.identity import RunningAgent
from ccsm_tui.text import one_line

_SHELLS = frozenset(("sh", "bash", "zsh", "dash", "fish"))
_CLOCK_TICK_SECONDS = 0.05


def command_started_after(agent: RunningAgent, first_used: float | None) -> str | None:
    """Its name. The CLI's own helpers, such as MCP servers, were there before it was first used."""
    if first_used is None:
        return None
    with contextlib.suppress(psutil.Error):
        root = psutil.Process(agent.pid)
        # Counted from the agent's own start, since a process's start time is good only to a second.
        threshold = root.create_time() + first_used - agent.started - _CLOCK_TICK_SECONDS
        for child in root.children(recursive=True):
            with contextlib.suppress(psutil.Error):
                if child.create_time() >= threshold and child.pid != agent.own_pid and not _is_inert(child):
                    return one_line(child.name())
    return None


def _is_inert(process: psutil.Process) -> bool:
    # ccsm's own relay, which a CLI may start late, or one of its hooks.
    if process.status() == psutil.STATUS_ZOMBIE or "-m ccsm_tui " in " ".join(process.cmdline()):
        return True
    # A shell that is kept open for the next command.
    return process.name() in _SHELLS and all(word[:1] == "-" for word in process.cmdline()[1:])
