"""A diff as numbered lines. Each is coloured only when it is first looked at, so a long diff opens at once."""

import re
from bisect import bisect_right
from fnmatch import fnmatchcase
from functools import cache, lru_cache
from itertools import accumulate

from pygments.lexer import Lexer
from pygments.lexers import find_lexer_class, get_all_lexers
from rich.style import Style
from rich.syntax import ANSI_DARK, ANSISyntaxTheme
from rich.text import Text

from ccsm_tui.protocol.places import FileDiff
from ccsm_tui.text import one_line
from ccsm_tui.ui.look import Look

_HUNK = re.compile(r"@@ -(\d+)\S* \+(\d+)\S* @@ ?(.*)")
_OLD_NAME = re.compile(r"\nrename from (.*)")
_WILDCARD = re.compile(r"[*?[]")
_BLOCK, _LONGEST_COLOURED, _LONGEST_LINE = 60, 400, 2000
# The terminal's own sixteen colours, as in the panes.
_SYNTAX = ANSISyntaxTheme(ANSI_DARK)
_TINTS = {True: {"+": "#12301c", "-": "#3a1a1e"}, False: {"+": "#dcf5e0", "-": "#fbe0e0"}}


def counts(added: int, removed: int, look: Look) -> Text:
    return Text.assemble(
        (f" +{added}" * bool(added), look.status["done"]), (f" -{removed}" * bool(removed), look.problem)
    )


def _fits(name: str, pattern: str) -> bool:
    if _WILDCARD.search(pattern, 1):
        return fnmatchcase(name, pattern)
    return name.endswith(pattern[1:]) if pattern[0] == "*" else name == pattern


@cache
def _lexer(name: str) -> Lexer | None:
    """The one that Pygments would choose. Its own search compiles a thousand patterns and scans every package."""
    rated = [
        (found.priority + ("*" not in pattern) / 2, found.__name__, found)
        for title, _, patterns, _ in get_all_lexers(plugins=False)
        for pattern in patterns
        if _fits(name, pattern) and (found := find_lexer_class(title))
    ]
    return max(rated)[-1](stripnl=False) if rated else None


class Listing:
    def __init__(self, files: list[FileDiff], look: Look, is_dark: bool) -> None:
        self.files, self._look, self._tints = files, look, _TINTS[is_dark]
        self._hunks = [file.patch[at + 1 :] if (at := file.patch.find("\n@@")) >= 0 else "" for file in files]
        # A heading, the hunks and a blank line for each file.
        self.starts = [0, *accumulate(hunks.count("\n") + 2 for hunks in self._hunks)]
        self._lines = lru_cache(64)(self._numbered)
        self._block = lru_cache(64)(self._coloured)

    def __len__(self) -> int:
        return self.starts[-1]

    def file_at(self, line: int) -> int:
        return min(bisect_right(self.starts, line), len(self.files)) - 1

    def line(self, number: int) -> tuple[Text, Text, Style]:
        """Its margin, its text and the style under both."""
        look, at = self._look, self.file_at(number)
        file, place = self.files[at], number - self.starts[at] - 1
        if place < 0:
            note = f"  {file.note}" * bool(file.note)
            if "renamed" in note and (found := _OLD_NAME.search(file.patch)):
                note = note.replace("renamed", f"renamed from {one_line(found[1])}")
            heading = Text.assemble((one_line(file.path), look.accent), counts(file.added, file.removed, look))
            return heading.append(note, look.muted), Text(), look.plain
        if place >= len(lines := self._lines(at)):
            return Text(), Text(), look.plain
        label, sign, text = lines[place]
        if sign not in "+- ":
            return Text(f"{'⋯':>5}   {text}", look.muted), Text(), look.plain
        margin = Text.assemble(
            (f"{label:>5} ", look.muted), (f"{sign} ", look.problem if sign == "-" else look.status["done"])
        )
        tint = Style(bgcolor=self._tints[sign]) if sign in self._tints and not look.is_colourless else look.plain
        return margin, self._block(at, place // _BLOCK)[place % _BLOCK], tint

    def _numbered(self, at: int) -> list[tuple[int, str, str]]:
        lines, old, new = [], 0, 0
        source = self._hunks[at].split("\n")[:-1]
        # A carriage return is worth showing only where some lines lack it.
        ending = "␍" * any(line[:1] in "+- " and not line.endswith("\r") for line in source)
        for line in source:
            line = line[:-1] + ending if line.endswith("\r") else line
            sign, text = line[:1] or " ", one_line(line[1:_LONGEST_LINE].expandtabs(4))
            if hunk := _HUNK.match(sign + text):
                old, new, text = int(hunk[1]), int(hunk[2]), hunk[3]
            lines.append((old if sign == "-" else new, sign, text))
            old, new = old + (sign in "- "), new + (sign in "+ ")
        return lines

    def _coloured(self, at: int, block: int) -> list[Text]:
        """The old and the new side are read apart, and each hunk afresh, so that an open string ends with it."""
        lines = self._lines(at)[block * _BLOCK : (block + 1) * _BLOCK]
        texts = [Text(text) for _, _, text in lines]
        if lexer := _lexer(self.files[at].path.rpartition("/")[2]):
            hunks = list(accumulate(sign == "@" for _, sign, _ in lines))
            for hunk, side in ((hunk, side) for hunk in set(hunks) for side in ("- ", "+ ")):
                places = [
                    place
                    for place, (_, sign, text) in enumerate(lines)
                    if hunks[place] == hunk and sign in side and len(text) <= _LONGEST_COLOURED
                ]
                tokens = lexer.get_tokens("\n".join(lines[place][2] for place in places))
                whole = Text.assemble(*((text, _SYNTAX.get_style_for_token(kind)) for kind, text in tokens))
                for place, text in zip(places, whole.split("\n", allow_blank=True), strict=False):
                    texts[place] = text
        return texts
