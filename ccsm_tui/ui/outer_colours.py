"""Asks the user's terminal for its colours, so that children who ask get the real ones."""

import asyncio
import re
from collections.abc import Callable

from ccsm_tui.terminal.palette import Colours, parse_colour

_KEYS = ("10", "11", "12", *(f"4;{index}" for index in range(16)))
_ANSWER = re.compile(r"\x1b\](4;\d+|1[012]);([^\a\x1b]*)")
# Every terminal answers a request for its attributes, and in order: that marks the end of the answers.
_QUERY = "".join(f"\x1b]{key};?\x1b\\" for key in _KEYS) + "\x1b[c"


class OuterColours:
    def __init__(self, write: Callable[[str], None], on_known: Callable[[Colours], None]) -> None:
        self._write, self._on_known = write, on_known
        self.colours: Colours = {}
        self.answered = asyncio.Event()

    def ask(self) -> None:
        self._write(_QUERY)

    def take_reply(self, sequence: str) -> None:
        if (answer := _ANSWER.match(sequence)) and (colour := parse_colour(answer[2])) is not None:
            self.colours[answer[1]] = colour
        elif sequence.startswith("\x1b[?997;"):  # it has changed between light and dark
            self.ask()
        elif not (sequence.startswith("\x1b[?") and sequence.endswith("c")):
            return
        if self.colours and (self.answered.is_set() or sequence.endswith("c")):
            self._on_known(dict(self.colours))
        if sequence.endswith("c"):
            self.answered.set()
