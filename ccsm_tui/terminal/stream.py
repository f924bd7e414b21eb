"""Cuts a child's output into text and control sequences, and applies them to a screen."""

import re

import pyte

from ccsm_tui.terminal.screen import Screen
from ccsm_tui.terminal.sequences import CALL_1, CALL_2, RESTYLE, Operation, compile_sequence, longest

# Starts with a character class, which lets the regex engine skip over text without trying each branch.
_TOKEN = re.compile(
    r"""([\x00-\x1f\x7f](?:
        (?<=\x1b)(?:
            \[ [^@-~\x18\x1a\x1b]*+ [@-~]?+
          | \] [^\a\x18\x1a\x1b]*+ \a?+
          | [PX^_] [^\x18\x1a\x1b]*+
          | [ -/]*+ [0-~]?+
        )
      | (?<=\r)\n
      |
    ))""",
    re.VERBOSE,
)
_UNFINISHED = re.compile(r"\x1b(?:\[[^@-~]*+|\][^\a]*+|[PX^_].*+|[ -/]*+)", re.DOTALL)
_STRING_END = re.compile(r"[\a\x18\x1a\x1b]")
_MOST_OPERATIONS = 16_384
_LONGEST_REMEMBERED = 96


class _Operations(dict[str, Operation]):
    def __missing__(self, sequence: str) -> Operation:
        operation = compile_sequence(sequence)
        if len(self) > _MOST_OPERATIONS:
            self.clear()
        if len(sequence) <= _LONGEST_REMEMBERED:
            self[sequence] = operation
        return operation


_OPERATIONS = _Operations()


class Stream(pyte.Stream):
    """pyte's stream, with its character-at-a-time state machine replaced by one regular expression."""

    def __init__(self, screen: Screen) -> None:
        super().__init__()
        self.screen = screen
        self.unfinished = ""

    def feed(self, data: str) -> None:
        if held := self.unfinished:
            if held[1:2] in ("]", "P") and not _STRING_END.search(data):
                self._hold(held + data)
                return
            data, self.unfinished = held + data, ""
        parts = _TOKEN.split(data)
        if not parts[-1] and len(parts) > 1 and _UNFINISHED.fullmatch(parts[-2]):
            self._hold(parts[-2])
            del parts[-2:]
        screen, operations = self.screen, _OPERATIONS
        tokens = iter(parts)
        if text := next(tokens):
            screen.draw(text)
        for sequence, text in zip(tokens, tokens, strict=False):
            shape, target, first, second = operations[sequence]
            if shape == RESTYLE:
                screen.pen = target[screen.pen]
            elif shape == CALL_1:
                target(screen, first)
            elif shape == CALL_2:
                target(screen, first, second)
            else:
                target(screen)
            if text:
                screen.draw(text)

    def _hold(self, sequence: str) -> None:
        # One character past the limit is enough for the sequence to be ignored when it ends.
        self.unfinished = sequence[: longest(sequence) + 1]
