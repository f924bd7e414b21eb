"""Channels, their members and their invitations, in `state.db`. An agent is its number in the table of agents."""

import time
from typing import NamedTuple

from ccsm_tui.errors import CcsmError
from ccsm_tui.store.registry import Registry

MOST_CHANNELS_EACH = 50
_PRESENT = "members JOIN agents ON agents.id = agent AND gone IS NULL"


class Invitation(NamedTuple):
    channel: str
    inviter: int
    expires: float


class Channels:
    def __init__(self, registry: Registry) -> None:
        self._registry, self._read = registry, registry.database.execute

    def all(self) -> list[str]:
        return [name for (name,) in self._read(f"SELECT DISTINCT channel FROM {_PRESENT} ORDER BY channel")]

    def members(self, channel: str) -> list[int]:
        return [agent for (agent,) in self._read(f"SELECT agent FROM {_PRESENT} WHERE channel = ?", (channel,))]

    def of(self, agent: int) -> list[str]:
        return [name for (name,) in self._read("SELECT channel FROM members WHERE agent = ? ORDER BY 1", (agent,))]

    def require_member(self, channel: str, agent: int) -> None:
        if channel not in self.of(agent):
            is_invited = any(invitation.channel == channel for invitation in self.invitations(agent))
            raise CcsmError(f"you are not in {channel}" + ("; call accept_invite first" if is_invited else ""))

    def join(self, channel: str, agent: int) -> None:
        if len(set(self.of(agent)) | {channel}) > MOST_CHANNELS_EACH:
            raise CcsmError(f"a session can be in at most {MOST_CHANNELS_EACH} channels")
        self.dissolve_empty()
        self._registry.write("INSERT OR IGNORE INTO members VALUES (?, ?)", (channel, agent))
        self.uninvite(channel, agent)

    def leave(self, channel: str, agent: int) -> None:
        self._registry.write("DELETE FROM members WHERE channel = ? AND agent = ?", (channel, agent))
        self.dissolve_empty()

    def dissolve_empty(self) -> None:
        """Nothing of a channel may carry over to another that gets its name."""
        for table in ("invitations", "members"):
            self._registry.write(f"DELETE FROM {table} WHERE channel NOT IN (SELECT channel FROM {_PRESENT})", ())

    def invite(self, channel: str, agent: int, inviter: int, seconds: float) -> None:
        values = (channel, agent, inviter, time.time() + seconds)
        self._registry.write("INSERT OR REPLACE INTO invitations VALUES (?, ?, ?, ?)", values)

    def uninvite(self, channel: str, agent: int) -> None:
        self._registry.write("DELETE FROM invitations WHERE channel = ? AND agent = ?", (channel, agent))

    def invitations(self, agent: int) -> list[Invitation]:
        query = "SELECT channel, inviter, expires FROM invitations WHERE agent = ? AND expires > ? ORDER BY expires"
        return [Invitation(*row) for row in self._read(query, (agent, time.time()))]

    def invited_to(self, channel: str) -> list[int]:
        query = "SELECT agent FROM invitations WHERE channel = ? AND expires > ?"
        return [agent for (agent,) in self._read(query, (channel, time.time()))]
