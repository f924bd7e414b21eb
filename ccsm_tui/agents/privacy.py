"""What the user marked `<private>`, which goes into no note and to no other agent."""

import re
from collections.abc import Iterable, Iterator

from msgspec import Struct

from ccsm_tui.agents.turns import Turn

_PRIVATE = re.compile(r"<private>.*?(?:</private>|\Z)", re.I | re.S)


def without_private(text: str) -> str:
    return _PRIVATE.sub("", text) if "<" in text else text


class Privacy(Struct, kw_only=True, omit_defaults=True):
    # In a turn that had private text, what the agent says may repeat it.
    is_private: bool = False
    is_mid_turn: bool = False  # a prompt that comes now was typed ahead, and joins the turn

    def follow(self, turn: Turn) -> None:
        if turn.role in ("user", "command"):
            goes_on = self.is_private and (self.is_mid_turn or turn.role == "command")
            self.is_private = goes_on or without_private(turn.text) != turn.text
        if turn.role in ("user", "agent", "tool") or (turn.role, turn.text) == ("note", "Interrupted"):
            self.is_mid_turn = turn.role in ("user", "tool")


def public(turns: Iterable[Turn], from_the_start: bool) -> Iterator[Turn]:
    """A turn whose prompt was not seen may be a private one."""
    privacy = Privacy(is_private=not from_the_start, is_mid_turn=not from_the_start)
    for turn in turns:
        privacy.follow(turn)
        if turn.role == "user" or not privacy.is_private:
            turn.text = without_private(turn.text)
            yield turn
