"""The turns that the user took back. Codex and Copilot take them out of the transcript, and Claude leaves them in."""

from bisect import bisect_right
from typing import NamedTuple

from ccsm_tui.agents.claude import rewinds as claude
from ccsm_tui.agents.parts import records
from ccsm_tui.agents.transcripts import Transcript


class Rewinds(NamedTuple):
    stretches: list[range]  # of offsets, in order
    leaf: str  # with a position in the transcript, where `rewinds_since` carries on

    def cover(self, offset: int) -> bool:
        place = bisect_right(self.stretches, offset, key=lambda stretch: stretch.start)
        return place > 0 and offset in self.stretches[place - 1]


def rewinds_in(transcript: Transcript, start: int = 0) -> Rewinds:
    """Those that lie wholly after `start`."""
    return rewinds_since(transcript, start, None) or Rewinds([], "")


def rewinds_since(transcript: Transcript, start: int, leaf: str | None) -> Rewinds | None:
    """None if a rewind may reach back before `start`."""
    if transcript.source.kind != "claude":
        return Rewinds([], "")
    found = claude.follow(records(transcript.parts, start), leaf if start else None)
    return found and Rewinds(*found)
