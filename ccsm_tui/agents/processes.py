"""Telling a record that a live process wrote from one that a dead process left behind."""

import contextlib
import os
import sys

import psutil

# A process's start time is worked out from the boot time, which is known only to the second.
_CLOCK_SLACK = 2.0


def is_author(pid: int, written: float) -> bool:
    """Whether the process that has this pid now was already running at that time. If not, the pid was reused."""
    with contextlib.suppress(psutil.Error, ValueError, OverflowError):
        process = psutil.Process(pid)
        return process.status() != psutil.STATUS_ZOMBIE and process.create_time() <= written + _CLOCK_SLACK
    return False


def start_ticks(pid: int) -> str | None:
    """Linux's own record of when the process began, which no change of the clock affects."""
    with contextlib.suppress(OSError), open(f"/proc/{pid}/stat", "rb") as stat:
        return stat.read().rpartition(b")")[2].split()[19].decode()
    return None


def lineage(pid: int) -> list[int]:
    """The process and its ancestors, nearest first."""
    with contextlib.suppress(psutil.Error):
        return [pid, *(parent.pid for parent in psutil.Process(pid).parents())]
    return [pid]


def session_leader(pid: int) -> int:
    """The first process on its terminal, or 0."""
    with contextlib.suppress(OSError):
        if sys.platform != "win32":
            return os.getsid(pid)
    return 0


def end_family(pid: int, is_forced: bool) -> None:
    with contextlib.suppress(psutil.Error):
        for process in [psutil.Process(pid), *psutil.Process(pid).children(recursive=True)]:
            with contextlib.suppress(psutil.Error):
                process.kill() if is_forced else process.terminate()
