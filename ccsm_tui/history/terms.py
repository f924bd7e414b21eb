"""What a query means, and where it matches in a text.

Any text is a query. Blanks part its terms, and double quotes join words into a phrase. Within a term, all that
is not a letter or a digit only parts words, so `parse_args` and `src/app.py` are phrases too.
"""

import re
import unicodedata
from functools import cache

_MOST_TERMS = 32
# A shorter prefix would match most of what was ever said.
_SHORTEST_PREFIX = 3
# Thai, Lao, Myanmar, Khmer, kana, Han and Hangul. With no blanks to go by, each character counts as a word.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff\uff66-\uff9f"
# In UTF-8, text with only Latin letters, dashes, quotes and arrows has no other bytes, and needs no closer look.
_COMMON_BYTES = bytes((*range(0xCC), 0xE2))
_PUNCTUATION = {code: " " for code in range(128) if not chr(code).isalnum()}


class _Folding(dict[int, str]):
    """Lower case with no accents, one character for one, so that positions hold."""

    def __missing__(self, code: int) -> str:
        base = unicodedata.normalize("NFD", chr(code))[0] if code < 0x250 or 0x1E00 <= code < 0x1F00 else chr(code)
        self[code] = base.lower()[0]
        return self[code]


_FOLDING = _Folding()


def fold(text: str) -> str:
    return text.lower() if text.isascii() else text.translate(_FOLDING)


@cache
def _unspaced() -> re.Pattern[str]:
    """With emoji, since SQLite takes those newer than itself for letters."""
    return re.compile(f"([{_UNSPACED}\U0001f000-\U0003ffff])")


def spaced(text: str) -> str:
    """The text as the full-text index is given it."""
    if "\x1b" in text:  # pasted colours, whose last letter would join the next word
        text = re.sub(r"\x1b\[[\d;]*m", " ", text)
    if text.isascii() or not text.encode().translate(None, _COMMON_BYTES):
        return text
    return " ".join(_unspaced().split(unicodedata.normalize("NFC", text)))


def words_of(text: str) -> list[str]:
    if text.isascii():
        return text.lower().translate(_PUNCTUATION).split()
    return re.findall(r"[^\W_]+", fold(spaced(text)))


def searchable(text: str) -> str:
    """Its words, with a blank on each side of each."""
    return f" {' '.join(words_of(text))} "


class Term:
    def __init__(self, text: str, is_whole: bool = False) -> None:
        self.text, self.words, self.is_whole = text, words_of(text), is_whole
        # What to look for in the result of `searchable`.
        self.phrase = " " + " ".join(self.words) + " " * is_whole

    @property
    def full_text_query(self) -> str:
        is_prefix = not self.is_whole and len(self.phrase) > _SHORTEST_PREFIX and len(self.words[-1]) > 1
        return '"' + spaced(self.text).replace('"', " ").replace("\0", " ") + '"' + "*" * is_prefix

    @property
    def pattern(self) -> str:
        if not self.words:
            return re.escape(fold(self.text))
        first, *rest = self.words
        # Looking behind from after the word leaves a literal in front, which is much quicker to find.
        start = f"{first}(?<![a-z0-9]{first})" if first.isascii() else first
        return r"[\W_]{0,40}".join((start, *rest)) + "(?![a-z0-9])" * (self.is_whole and self.words[-1].isascii())


def parse(query: str) -> list[Term]:
    """A phrase whose quote is still open is being typed, so its last word may be a prefix."""
    pieces = query.replace("“", '"').replace("”", '"').split('"')
    terms: list[Term] = []
    for place, piece in enumerate(pieces):
        if place % 2 == 0:
            terms += map(Term, piece.split())
        elif piece.strip():
            terms.append(Term(piece.strip(), is_whole=place < len(pieces) - 1))
    distinct = {term.phrase: term for term in terms if term.words}
    return (list(distinct.values()) or terms)[:_MOST_TERMS]


class Matcher:
    def __init__(self, query: str) -> None:
        self._patterns = [re.compile(term.pattern) for term in parse(query)]

    def spans(self, text: str) -> list[tuple[int, int]]:
        folded = fold(text) if self._patterns else ""
        return sorted(match.span() for pattern in self._patterns for match in pattern.finditer(folded))

    def firsts(self, text: str) -> list[int]:
        """Where each term that is in the text first occurs."""
        # Folding is slow, and most text that is not ASCII is so only for a dash or a quote.
        folded = text.lower()
        found = [match.start() for pattern in self._patterns if (match := pattern.search(folded))]
        if text.isascii() or (found and len(folded) == len(text)):
            return found
        folded = fold(text)
        return [match.start() for pattern in self._patterns if (match := pattern.search(folded))]


def is_one_slip_apart(typed: str, word: str) -> bool:
    """A letter added, dropped, changed, or swapped with the next."""
    at = next((place for place, (a, b) in enumerate(zip(typed, word, strict=False)) if a != b), None)
    if at is None:
        return abs(len(typed) - len(word)) == 1
    a, b = typed[at:], word[at:]
    return a[1:] in (b, b[1:]) or a == b[1:] or (a[:2] == b[1::-1] and a[2:] == b[2:])
