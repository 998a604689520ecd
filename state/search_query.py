"""Asks the index where a query's words stand, what a period holds, and for the passages."""

import math
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from datetime import date, timedelta
from typing import NamedTuple

from state.passages import Kind
from state.search import ANSWERS, LAST_PLACE, OWNER_BITS, SearchIndex, first_place
from state.stems import forms

_MOST_WORDS = 40
_MOST_COMMON_WORDS = 3
_LOOSE = 0.6


Word = list[tuple[float, list[int]]]
"""A word has the places of each of its terms, with how telling that term is."""


class Hit(NamedTuple):
    place: int
    path: str
    stamp: str
    owner: str
    kind: Kind
    source: str
    text: str


@dataclass(frozen=True)
class Scope:
    owners: tuple[int, ...]
    since: date | None = None
    until: date | None = None
    answers: bool | None = field(default=None, kw_only=True)
    """Words are looked for in answers and documents, in all else, or with None in both."""

    @property
    def places(self) -> tuple[int, int]:
        """Returns the first and the last place. A period leaves out what has no day."""
        if not (self.since or self.until):
            return 0, LAST_PLACE
        first = first_place(self.since or date.min)
        if self.until is None or self.until.year > 2100:
            return first, LAST_PLACE
        return first, first_place(self.until + timedelta(1)) - 1

    @property
    def listed(self) -> str:
        return ", ".join(map(str, self.owners))


class Matcher:
    def __init__(self, index: SearchIndex) -> None:
        self._index = index
        self._size = 0
        # The commonest words are the slowest to count, and seldom become rare.
        self._common: set[tuple[str, int, Scope]] = set()

    def reset(self) -> None:
        self._common = set()
        self._size = 0

    def weights(self, query: str, scope: Scope, effort: int, in_full: bool) -> list[Word]:
        """Finds where each word stands.

        It takes the rarest terms that have `effort` matches in all. With `in_full`, some commoner
        ones are then looked for among those.
        """
        words = list(dict.fromkeys(forms(query)))[:_MOST_WORDS]
        if self._size < 5000:  # A larger index changes too slowly to count it every time.
            self._size = self._index.db.execute("SELECT COUNT(*) FROM passages").fetchone()[0]
        stems = list(dict.fromkeys(stem for exact, _ in words for stem in exact))
        counts = {t: self._count(t, scope, effort) for exact, loose in words for t in exact + loose}
        found: dict[str, list[int]] = {}
        for term in sorted(filter(counts.__getitem__, counts), key=counts.__getitem__):
            effort -= counts[term]
            if effort >= 0:
                found[term] = self._places(f'"{term}"', scope)
        common = sorted((t for t in stems if counts[t] and t not in found), key=counts.__getitem__)
        if in_full and common:
            found |= self._among(list(found), common[:_MOST_COMMON_WORDS], scope)
        weighed = []
        for exact, loose in words:
            shares = [(t, 1.0) for t in exact] + [(t, _LOOSE) for t in loose]
            weighed.append(
                [(s * self._rarity(counts[t]), found[t]) for t, s in shares if t in found]
            )
        return weighed

    def listing(self, scope: Scope, limit: int) -> list[int]:
        """Lists breadth first, so that one long conversation does not hide the others."""
        sql = (
            f"SELECT place FROM passages WHERE place BETWEEN ? AND ? AND owner IN ({scope.listed})"
            " AND kind != 'answer' ORDER BY depth, place LIMIT ?"
        )
        return [place for (place,) in self._index.db.execute(sql, (*scope.places, limit))]

    def hits(self, places: Collection[int], scope: Scope) -> list[Hit]:
        """Returns those that exist and are the owners', in no order."""
        sql = (
            "SELECT place, folder || '/' || files.name, stamp, owners.name, kind, source, text"
            " FROM passages CROSS JOIN files ON files.id = file"
            " CROSS JOIN owners ON owners.id = owner"
            f" WHERE place IN ({', '.join(map(str, places))}) AND owner IN ({scope.listed})"
        )
        return list(map(Hit._make, self._index.db.execute(sql)))

    def holding(self, stems: set[str], scope: Scope, limit: int) -> list[Hit]:
        """Returns the newest passages that have one of the stems."""
        return self.hits(self._places(_joined(stems, "OR"), scope, newest=limit), scope)

    def has_together(self, stems: Iterable[str], scope: Scope) -> bool:
        """Says whether any one passage has all the stems."""
        return bool(self._places(_joined(stems, "AND"), scope, newest=1))

    def with_digits(self, digits: str, scope: Scope, limit: int) -> list[Hit]:
        """Returns passages in which the digits stand in a row, whatever marks are between them."""
        bare = "replace(replace(replace(replace(text, ' ', ''), char(160), ''), ',', ''), '.', '')"
        sql = f"SELECT place FROM passages WHERE owner IN ({scope.listed}) AND instr({bare}, ?)"
        found = self._index.db.execute(f"{sql} ORDER BY place DESC LIMIT {limit}", (digits,))
        return self.hits([place for (place,) in found], scope)

    def places_of(self, path: str, text: str) -> list[int]:
        """Finds where that file has a passage of the text."""
        sql = (
            "SELECT place FROM passages JOIN files ON files.id = file"
            " WHERE folder = ? AND name = ? AND instr(?, text)"
        )
        folder, _, name = path.rpartition("/")
        return [place for (place,) in self._index.db.execute(sql, (folder, name, text))]

    def _among(self, rare: list[str], common: list[str], scope: Scope) -> dict[str, list[int]]:
        """Adds the newest places that hold all the common terms, or as many as any place does."""
        found = {
            term: self._places(f'"{term}" AND ({_joined(rare, "OR")})', scope) if rare else []
            for term in common
        }
        for some in (common[:count] for count in range(len(common), 0, -1)):
            if places := self._places(_joined(some, "AND"), scope, newest=100):
                return found | {term: found[term] + places for term in some}
        return found

    def _count(self, term: str, scope: Scope, effort: int) -> int:
        if (term, effort, scope) in self._common:
            return effort + 1
        sql, values = self._query(f'"{term}"', scope)
        counted = f"SELECT COUNT(*) FROM ({sql} LIMIT {effort + 1})"
        count = self._index.db.execute(counted, values).fetchone()[0]
        if count > effort:
            self._common.add((term, effort, scope))
        return int(count)

    def _places(self, match: str, scope: Scope, newest: int = 0) -> list[int]:
        sql, values = self._query(match, scope)
        if newest:
            sql += f" ORDER BY rowid DESC LIMIT {newest}"
        return [place for (place,) in self._index.db.execute(sql, values)]

    def _query(self, match: str, scope: Scope) -> tuple[str, tuple[object, ...]]:
        first, last = scope.places
        sql = (
            f"SELECT rowid >> {OWNER_BITS} FROM words WHERE words MATCH ? AND rowid BETWEEN ? AND ?"
            f" AND rowid & {(1 << OWNER_BITS) - 1} IN ({scope.listed})"
        )
        if scope.answers is not None:
            sql += f" AND rowid & {ANSWERS << OWNER_BITS} {'!=' if scope.answers else '='} 0"
        return sql, (match, first << OWNER_BITS, ((last + 1) << OWNER_BITS) - 1)

    def _rarity(self, count: int) -> float:
        """Returns BM25's inverse document frequency."""
        return math.log(1 + max(self._size - count + 0.5, 0.5) / (count + 0.5))


def _joined(terms: Iterable[str], word: str) -> str:
    return f" {word} ".join(f'"{term}"' for term in terms)
