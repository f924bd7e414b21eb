"""Answering a query from the index.

Each term is looked up alone, in titles, in folders and branches, and in what was said. A conversation matches if
every term is somewhere in it. What a term found is kept, so a key press costs only the term being typed.
"""

from __future__ import annotations

import math
import time
from collections import Counter
from operator import add, mul

from ccsm_tui.history.database import PASSAGE_BITS, TURN_SEPARATOR
from ccsm_tui.history.terms import Matcher, Term, is_one_slip_apart, parse

TYPE_CHECKING = False
if TYPE_CHECKING:
    import sqlite3
    from collections.abc import Iterable
    from typing import Any

# What a term scores by where it is found. In what was said, it scores between 1 and 3.
_TITLE_WORD, _TITLE_PREFIX, _DETAILS, _INSIDE_TITLE, _TITLE_SLIP = 8.0, 6.0, 2.5, 2.0, 0.9
_SIDE_BY_SIDE = 1.3
_SHORTEST_SLIP, _SHORTEST_GUID = 4, 8
_MOST_KEPT_TERMS, _MOST_KEPT_MATCHES = 40, 150_000
_MOST_EXCERPTS = 100
_BEFORE_MATCH, _EXCERPT_LENGTH = 24, 200
_FIELDS = ("id", "guid", "cli", "cwd", "title", "updated", "branch", "context_tokens", "mark", "home", "name", "path")


class _Found:
    def __init__(self) -> None:
        self.scores: dict[int, float] = {}
        self.passages: dict[int, int] = {}  # the first that matches, in each conversation
        self.meant: list[str] = []  # words of titles that the term may be a slip for


class Searcher:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        self._version = None
        self._found: dict[str, _Found] = {}
        self._recency: dict[int, float] = {}  # of every conversation, newest first
        self._damping: dict[int, float] = {}  # in a long conversation, a mention counts for less
        self._title_words: set[str] = set()

    def search(
        self, query: str, kind: str | None, cwd: str | None, max_age: float | None, limit: int | None
    ) -> dict[str, Any]:
        with self._one_view():
            self._notice_changes()
            terms = parse(query)
            found = [self._find(term) for term in terms]
            ranked = self._rank(terms, found, self._within(kind, cwd, max_age))
            rows = self._rows(ranked[:limit])
            matcher = Matcher(query)
            for row in rows[:_MOST_EXCERPTS]:
                self._add_excerpt(row, found, matcher)
            return {
                "conversations": rows,
                "matches": len(ranked),
                "total": len(self._recency),
                "skipped": self._database.execute("SELECT count(*) FROM files WHERE problem IS NOT NULL").fetchone()[0],
                "meant": [word for term in found for word in term.meant],
            }

    def with_guid(self, start: str) -> list[dict[str, Any]]:
        """Newest first."""
        select = "SELECT id FROM conversations WHERE instr(guid, ?) = 1 ORDER BY updated DESC LIMIT 100"
        with self._one_view():
            return self._rows([id for (id,) in self._database.execute(select, (start.lower(),))])

    def count(self) -> int:
        return int(self._database.execute("SELECT count(*) FROM conversations").fetchone()[0])

    def skipped(self) -> list[tuple[str, str]]:
        return sorted(self._database.execute("SELECT path, problem FROM files WHERE problem IS NOT NULL"))

    def _one_view(self) -> sqlite3.Connection:
        """The index may be being written."""
        self._database.execute("BEGIN")
        return self._database

    def _notice_changes(self) -> None:
        (version,) = self._database.execute("PRAGMA data_version").fetchone()
        if version != self._version:
            # A conversation of today gains a quarter, and one a month old half of that.
            select = (
                "SELECT id, 1 + 0.25 / (1 + max(0, CAST((? - updated) / 86400 AS INTEGER)) / 30.0), 1 + passages / 8.0"
                " FROM conversations ORDER BY updated DESC"
            )
            rows = self._database.execute(select, (time.time(),)).fetchall()
            self._recency, self._damping = {row[0]: row[1] for row in rows}, {row[0]: row[2] for row in rows}
            self._version, self._found, self._title_words = version, {}, set()

    def _ids(self, condition: str, *values: object) -> list[int]:
        return [id for (id,) in self._database.execute(f"SELECT id FROM conversations WHERE {condition}", values)]

    def _within(self, kind: str | None, cwd: str | None, max_age: float | None) -> list[int]:
        if kind is None and cwd is None and max_age is None:
            return list(self._recency)
        condition = "(?1 IS NULL OR cli = ?1) AND (?2 IS NULL OR instr(cwd || '/', ?2) = 1) AND updated >= ?3"
        oldest = 0 if max_age is None else time.time() - max_age
        wanted = set(self._ids(condition, kind, cwd and cwd.rstrip("/") + "/", oldest))
        return list(filter(wanted.__contains__, self._recency))

    def _rank(self, terms: list[Term], found: list[_Found], ids: list[int]) -> list[int]:
        """Best first; of equals, newest first. The loops over every match are left to `map`."""
        for term in found:
            ids = list(filter(term.scores.__contains__, ids))
        if not (ids[1:] and terms):
            return ids
        totals: Iterable[float] = [0.0] * len(ids)
        for term in found:
            rarity = math.log(1 + len(self._recency) / len(term.scores))
            totals = map(add, totals, map(rarity.__mul__, map(term.scores.__getitem__, ids)))
        scores = dict(zip(ids, map(mul, totals, map(self._recency.__getitem__, ids)), strict=True))
        if terms[1:] and all(term.words for term in terms):
            for id in scores.keys() & self._side_by_side(Term(" ".join(term.text for term in terms))):
                scores[id] *= _SIDE_BY_SIDE
        return sorted(ids, key=scores.__getitem__, reverse=True)

    def _side_by_side(self, phrase: Term) -> set[int]:
        return {*self._ids("instr(heading, ?)", phrase.phrase), *self._conversations_of(self._passages_with(phrase))}

    def _passages_with(self, term: Term) -> list[int]:
        return [id for (id,) in self._database.execute("SELECT rowid FROM words(?)", (term.full_text_query,))]

    @staticmethod
    def _conversations_of(passages: list[int]) -> list[int]:
        return [passage >> PASSAGE_BITS for passage in passages]

    def _find(self, term: Term) -> _Found:
        key = f"{term.is_whole} {term.text}"
        found = self._found.pop(key, None) or self._look_up(term)
        self._found[key] = found
        while len(self._found) > _MOST_KEPT_TERMS or self._kept_matches() > _MOST_KEPT_MATCHES:
            del self._found[next(iter(self._found))]
        return found

    def _kept_matches(self) -> int:
        return sum(len(found.scores) for found in self._found.values())

    def _look_up(self, term: Term) -> _Found:
        found = _Found()
        if not term.words:
            found.scores = dict.fromkeys(self._ids("instr(title, ?)", term.text), _TITLE_WORD)
            return found
        self._look_in_passages(term, found)
        inside = term.phrase if term.is_whole or len(term.phrase) <= 3 else term.phrase[1:]
        guid = term.text.lower() if len(term.text) >= _SHORTEST_GUID else None
        rows = self._database.execute(
            "SELECT id, heading, instr(details, ?2) OR instr(guid, ?3) = 1 FROM conversations"
            " WHERE instr(heading, ?1) OR instr(details, ?2) OR instr(guid, ?3) = 1",
            (inside, term.phrase, guid),
        )
        is_in_a_title, whole = False, term.phrase.rstrip() + " "
        for id, heading, is_in_details in rows:
            score = _DETAILS if is_in_details else _INSIDE_TITLE
            if term.phrase in heading:
                is_in_a_title, score = True, _TITLE_WORD if whole in heading else _TITLE_PREFIX
            found.scores[id] = found.scores.get(id, 0) + score
        if not (is_in_a_title or term.is_whole):
            self._allow_for_a_slip(term, found)
        return found

    def _look_in_passages(self, term: Term, found: _Found) -> None:
        """BM25's curve, with passages counted in place of words."""
        passages = self._passages_with(term)[::-1]
        owners, damping = self._conversations_of(passages), self._damping
        found.passages = dict(zip(owners, passages, strict=True))
        found.scores = {id: 1 + 2 * count / (count + damping.get(id, 1)) for id, count in Counter(owners).items()}

    def _allow_for_a_slip(self, term: Term, found: _Found) -> None:
        typed = term.phrase.strip()
        if len(typed) < _SHORTEST_SLIP or not typed.isalpha():
            return
        if not self._title_words:
            (titles,) = self._database.execute("SELECT group_concat(heading, '') FROM conversations").fetchone()
            self._title_words = set((titles or "").split())
        # One slip leaves one end or the other as it was.
        head, tail = typed[: len(typed) // 2], typed[len(typed) // 2 + 1 :]
        near = (word for word in self._title_words if word.startswith(head) or word.endswith(tail))
        found.meant = sorted(word for word in near if is_one_slip_apart(typed, word))[:8]
        for word in found.meant:
            for id in self._ids("instr(heading, ?)", f" {word} "):
                found.scores.setdefault(id, _TITLE_SLIP)

    def _rows(self, ids: list[int]) -> list[dict[str, Any]]:
        columns = ", ".join(_FIELDS)
        select = f"SELECT {columns} FROM conversations JOIN files USING (id) WHERE id IN ({','.join(map(str, ids))})"
        by_id = {row[0]: dict(zip(_FIELDS, row, strict=True)) for row in self._database.execute(select)}
        return [by_id[id] for id in ids]

    def _add_excerpt(self, row: dict[str, Any], found: list[_Found], matcher: Matcher) -> None:
        """From the first passage that has the rarest term, the turn that has most of the terms."""
        said = [term for term in found if row["id"] in term.passages]
        if not said:
            return
        passage = min(said, key=lambda term: len(term.passages)).passages[row["id"]]
        offsets, text = self._database.execute("SELECT offsets, text FROM passages WHERE id = ?", (passage,)).fetchone()
        turns = text.split(TURN_SEPARATOR)
        places = [text.count(TURN_SEPARATOR, 0, position) for position in matcher.firsts(text)] or [0]
        place = max(places, key=lambda place: len(matcher.firsts(turns[place]))) if places[1:] else places[0]
        repeats_title = turns[place + 1 :] and turns[place] == row["title"]
        turn = turns[place + 1 if repeats_title else place]
        at = min(matcher.firsts(turn), default=0)
        start = 0 if at <= _BEFORE_MATCH else turn.find(" ", at - _BEFORE_MATCH, at) + 1 or at - _BEFORE_MATCH // 2
        row["excerpt"] = "…" * (start > 0) + " ".join(turn[start : start + _EXCERPT_LENGTH].split())
        row["offset"] = int(offsets.split()[place])
