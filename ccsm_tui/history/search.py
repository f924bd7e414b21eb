"""Answering a query from the index.

Each term is looked up alone, in titles, in folders and branches, and in what was said. A conversation matches if
every term is somewhere in it. What a term found is kept, so a key press costs only the term being typed.
"""

from __future__ import annotations

import math
import time

from ccsm_tui.history.database import PASSAGE_BITS, TURN_SEPARATOR
from ccsm_tui.history.terms import Matcher, Term, is_one_slip_apart, parse

TYPE_CHECKING = False
if TYPE_CHECKING:
    import sqlite3
    from typing import Any

# What a term scores by where it is found. In what was said, it scores between 1 and 3.
_TITLE_WORD, _TITLE_PREFIX, _DETAILS, _INSIDE_TITLE, _TITLE_SLIP = 8.0, 6.0, 2.5, 2.0, 0.9
_SIDE_BY_SIDE = 1.3
_SHORTEST_SLIP, _SHORTEST_GUID = 4, 8
_MOST_KEPT_TERMS = 40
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
        self._all: dict[int, tuple[float, int]] = {}  # newest first: when each was active, and its passages
        self._title_words: set[str] = set()

    def search(
        self, query: str, kind: str | None, cwd: str | None, max_age: float | None, limit: int | None
    ) -> dict[str, Any]:
        with self._one_view():
            self._notice_changes()
            terms = parse(query)
            found = [self._find(term) for term in terms]
            scores = self._rank(terms, found, self._within(kind, cwd, max_age))
            newest_first = filter(scores.__contains__, self._all)
            best = sorted(newest_first, key=scores.__getitem__, reverse=True)[:limit]
            rows = self._rows(best)
            matcher = Matcher(query)
            for row in rows[:_MOST_EXCERPTS]:
                self._add_excerpt(row, found, matcher)
            return {
                "conversations": rows,
                "matches": len(scores),
                "total": len(self._all),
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
            rows = self._database.execute("SELECT id, updated, passages FROM conversations ORDER BY updated DESC")
            self._all = {id: (updated, passages) for id, updated, passages in rows}
            self._version, self._found, self._title_words = version, {}, set()

    def _ids(self, condition: str, *values: object) -> list[int]:
        return [id for (id,) in self._database.execute(f"SELECT id FROM conversations WHERE {condition}", values)]

    def _within(self, kind: str | None, cwd: str | None, max_age: float | None) -> set[int]:
        if kind is None and cwd is None and max_age is None:
            return set(self._all)
        condition = "(?1 IS NULL OR cli = ?1) AND (?2 IS NULL OR instr(cwd || '/', ?2) = 1) AND updated >= ?3"
        oldest = 0 if max_age is None else time.time() - max_age
        return set(self._ids(condition, kind, cwd and cwd.rstrip("/") + "/", oldest))

    def _rank(self, terms: list[Term], found: list[_Found], ids: set[int]) -> dict[int, float]:
        for term in found:
            ids.intersection_update(term.scores)
        scores, now = dict.fromkeys(ids, 0.0), time.time()
        if not (ids and terms):
            return scores
        for term in found:
            rarity = math.log(1 + len(self._all) / len(term.scores))
            for id in ids:
                scores[id] += rarity * term.scores[id]
        if 1 < len(terms) < len(ids) and all(term.words for term in terms):
            together = self._find(Term(" ".join(term.text for term in terms)))
            for id in ids.intersection(together.scores):
                scores[id] *= _SIDE_BY_SIDE
        for id in ids:  # today's gain a quarter, and last month's half of that
            scores[id] *= 1 + 0.25 / (1 + max(0, (now - self._all[id][0]) // 86_400) / 30)
        return scores

    def _find(self, term: Term) -> _Found:
        key = f"{term.is_whole} {term.text}"
        found = self._found.pop(key, None) or self._look_up(term)
        self._found[key] = found
        if len(self._found) > _MOST_KEPT_TERMS:
            del self._found[next(iter(self._found))]
        return found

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
        select = f"SELECT rowid >> {PASSAGE_BITS}, count(*), min(rowid) FROM words WHERE words MATCH ? GROUP BY 1"
        everything = self._all
        for id, count, first in self._database.execute(select, (term.full_text_query,)):
            if id in everything:
                found.scores[id] = 1 + 2 * count / (count + 1 + everything[id][1] / 8)
                found.passages[id] = first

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
        turn = turns[place]
        at = min(matcher.firsts(turn), default=0)
        start = 0 if at <= _BEFORE_MATCH else turn.find(" ", at - _BEFORE_MATCH, at) + 1 or at - _BEFORE_MATCH // 2
        row["excerpt"] = "…" * (start > 0) + " ".join(turn[start : start + _EXCERPT_LENGTH].split())
        row["offset"] = int(offsets.split()[place])
