"""`sessions/<pid>.json`, in which a running Claude describes itself."""

import contextlib
import math
from pathlib import Path

import msgspec

from ccsm_tui.agents.identity import RunningAgent
from ccsm_tui.agents.processes import is_author, start_ticks


class Manifest(msgspec.Struct, rename="camel"):
    session_id: str
    started_at: float = 0
    proc_start: str | int | None = None
    cwd: str = ""
    status: str = ""
    waiting_for: str | None = None


def read_manifest(agent: RunningAgent) -> Manifest | None:
    for pid in agent.candidate_pids():
        try:
            manifest = msgspec.json.decode((agent.home / "sessions" / f"{pid}.json").read_bytes(), type=Manifest)
        except OSError:
            continue
        except msgspec.DecodeError:  # it is rewritten in place
            return None
        # A killed Claude leaves its manifest for the next process with that pid to find.
        if manifest.started_at / 1000 >= agent.started - 1:
            agent.own_pid = pid
            return manifest
    return None


def live_manifests(home: Path) -> dict[int, Manifest]:
    found = {}
    for path in home.glob("sessions/*.json"):
        with contextlib.suppress(OSError, ValueError):
            pid, manifest = int(path.stem), msgspec.json.decode(path.read_bytes(), type=Manifest)
            if _describes(manifest, pid):
                found[pid] = manifest
    return found


def _describes(manifest: Manifest, pid: int) -> bool:
    if str(manifest.proc_start).isdigit() and (ticks := start_ticks(pid)):
        return ticks == str(manifest.proc_start) and is_author(pid, math.inf)
    return is_author(pid, manifest.started_at / 1000)
