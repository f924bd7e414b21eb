"""Recordings kept outside the repository. What needs them is skipped where they are absent."""

import json
from pathlib import Path

SAMPLES = Path(__file__).resolve().parents[3] / "shared" / "samples"
STREAMS = sorted((SAMPLES / "streams").glob("*.cast"))
TERMINAL_RECORDINGS = sorted((SAMPLES / "vt").glob("*.bin"))


def timed_output(cast):
    events = map(json.loads, cast.read_text().splitlines()[1:])
    return [(time, data.encode()) for time, kind, data in events if kind == "o"]


def recording(path):
    """The size and the output of either kind of recording."""
    if path.suffix == ".cast":
        return (120, 40), b"".join(data for _, data in timed_output(path))
    columns, lines = path.suffixes[0][1:].split("x")
    return (int(columns), int(lines)), path.read_bytes()
