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
    entrypoint: str = ""
    cwd: str = ""
    status: str = ""
    waiting_for: str | None = None


def read_manifest(agent: RunningAgent) -> Manifest | None:
    for pid in agent.candidate_pids():
        try:
            with open(f"{agent.home}/sessions/{pid}.json", "rb", buffering=0) as file:
                manifest = msgspec.json.decode(file.read(), type=Manifest)
        except OSError:
            if agent.own_pid == pid != agent.pid and not is_author(pid, math.inf):  # a wrapper may start another
                agent.own_pid = None
            continue
        except msgspec.DecodeError:  # it is rewritten in place
            return None
        # A killed Claude leaves its manifest for the next process with that pid to find.
        is_fresh = manifest.started_at / 1000 >= agent.started - 1
        # Below the pane's own process, a one-shot run is something that the agent or a wrapper started.
        if is_fresh and (pid == agent.pid or not manifest.entrypoint.startswith("sdk")):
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
