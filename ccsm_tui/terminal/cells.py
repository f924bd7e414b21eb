"""Which characters share a cell, and how wide the cell is.

A cell holds one grapheme cluster. A wide one is followed by an empty string, its tail.
"""

from functools import lru_cache

from wcwidth import iter_graphemes, wcswidth, wcwidth

TAIL = ""
_LONGEST_CLUSTER = 32


def width(cluster: str) -> int:
    """0 for what cannot stand alone (marks, selectors, controls), else 1 or 2."""
    return max(0, min(2, wcwidth(cluster) if len(cluster) == 1 else wcswidth(cluster)))


def _may_attach(character: str) -> bool:
    code = ord(character)
    is_flag_letter, is_skin_tone = 0x1F1E6 <= code <= 0x1F1FF, 0x1F3FB <= code <= 0x1F3FF
    return is_flag_letter or is_skin_tone or width(character) == 0


@lru_cache(maxsize=4096)
def joins(cluster: str, character: str) -> bool:
    """Whether the character belongs in the cell that holds `cluster`."""
    if character.isascii() or len(cluster) >= _LONGEST_CLUSTER:
        return False
    if len(cluster) == 1 and not _may_attach(character):
        return False
    return next(iter_graphemes(cluster + character)) != cluster


class _Spelling(dict[int, str]):
    """A `str.translate` table that marks wide characters, and those that may join a neighbour."""

    WIDE, ATTACHES = "\0", "\1"

    def __missing__(self, code: int) -> str:
        character = chr(code)
        self[code] = self.ATTACHES if _may_attach(character) else character + self.WIDE * (width(character) - 1)
        return self[code]


_SPELLING = _Spelling()


def simple_cells(text: str) -> list[str] | None:
    """The cells of a run in which every character stands alone, or None if one may not."""
    spelled = text.translate(_SPELLING)
    if _Spelling.ATTACHES in spelled:
        return None
    if len(spelled) == len(text):
        return list(text)
    return [TAIL if cell == _Spelling.WIDE else cell for cell in spelled]


# Agents repaint the same rules and borders in every frame. Callers must not change the result.
cached_simple_cells = lru_cache(maxsize=1024)(simple_cells)
