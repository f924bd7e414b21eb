"""`sessions/<pid>.json`, in which a running Claude describes itself."""

import msgspec

from ccsm_tui.agents.identity import RunningAgent


class Manifest(msgspec.Struct, rename="camel"):
    session_id: str
    started_at: float = 0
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
