"""Finds which of a statement's payments the books have already."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal
from itertools import combinations

from msgspec import structs

from bot.features.money import coverage
from bot.features.money.entries import Entry
from bot.features.money.names import words_of
from bot.features.money.records import Import

Pairs = dict[Entry, Entry]
"""Each of the statement's payments that is known has its row in the books."""

_SHIFT = 4
"""One format may date a payment by the purchase, and another by the booking so many days later."""
_MOST_TRIES = 40


@dataclass
class Match:
    pairs: Pairs
    clash: coverage.Gap | None = None
    """The statement's balances do not join those of another."""
    contradictions: int = 0
    """So many payments are lacking from a statement that must have them."""
    differences: int = 0
    """So many payments of the shared days are in only one of the two, which may be doubles."""


def match(new: Import, rows: list[Entry], stored: list[Entry], imports: Sequence[Import]) -> Match:
    """`stored` and `imports` are of the same account and currency."""
    margin = timedelta(days=_SHIFT)
    others = [one for one in imports if one.id != new.id]
    near = [
        one for one in others if one.start <= new.end + margin and new.start - margin <= one.end
    ]
    # The rows of an import that was cut short are taken over.
    names = {new.id, *(one.id for one in near)}
    known = [one for one in stored if not names.isdisjoint(one.statements)]
    pairs = _paired(new, rows, known, near, minds_words=True)
    clash = _clash(new, rows, known, near, pairs)
    if clash:
        generous = _paired(new, rows, known, near, minds_words=False)
        tries = zip(range(_MOST_TRIES), _fewer(new, rows, known, near, generous), strict=False)
        fitting = (one for _, one in tries if not _clash(new, rows, known, near, one))
        pairs = next(fitting, pairs)
        clash = _clash(new, rows, known, near, pairs)
    found = Match(pairs, clash)
    _compare(found, new, rows, known, near)
    return found


def are_alike(one: Entry, other: Entry) -> bool:
    mine, theirs = (set(words_of(x.payee) + words_of(x.text)) for x in (one, other))
    return not (mine and theirs) or not mine.isdisjoint(theirs)


def _paired(
    new: Import, rows: list[Entry], known: list[Entry], near: list[Import], minds_words: bool
) -> Pairs:
    """Pairs each row once, the surest first, so that two equal coffees on one day stay two."""
    by_id = {one.id: one for one in near}
    free = defaultdict(list)
    for entry in known:
        free[entry.day, entry.amount].append(entry)

    def sources(entry: Entry) -> list[Import]:
        return [by_id[name] for name in entry.statements if name in by_id]

    def is_same(row: Entry, entry: Entry) -> bool:
        return (row.payee, row.text) == (entry.payee, entry.text)

    def shares_days(row: Entry, entry: Entry) -> bool:
        """Two statements that only touch may each have a part of that day."""
        return not minds_words or any(
            new.first < one.last and one.first < new.last for one in sources(entry)
        )

    def is_shifted(row: Entry, entry: Entry) -> bool:
        others = [one for one in sources(entry) if one.layout != new.layout]
        is_covered = new.first < entry.day < new.last or any(
            one.first < row.day < one.last for one in others
        )
        return bool(others) and is_covered and are_alike(row, entry)

    pairs: Pairs = {}
    passes = [(0, is_same), (0, are_alike), (0, shares_days)]
    passes += [(sign * days, is_shifted) for days in range(1, _SHIFT + 1) for sign in (-1, 1)]
    for days, fits in passes if known else ():
        for row in (one for one in rows if one not in pairs):
            day = str(date.fromisoformat(row.day) + timedelta(days)) if days else row.day
            same = free.get((day, row.amount), [])
            if twin := next((one for one in same if fits(row, one)), None):
                pairs[row] = twin
                same.remove(twin)
    return pairs


def _fewer(
    new: Import, rows: list[Entry], known: list[Entry], near: list[Import], pairs: Pairs
) -> Iterator[Pairs]:
    """Yields the pairs less some at the edges, which the balances may show to be two payments."""
    yield pairs
    clash = _clash(new, rows, known, near, pairs)
    edges = {day for one in (new, *near) for day in (one.first, one.last)}
    doubtful = [row for row in pairs if row.day in edges or len(pairs) <= 10][:24]
    tried = set()
    for size in range(1, 5):
        for some in combinations(doubtful, size):
            key = tuple((one.day, one.amount) for one in some)
            total = sum((one.amount for one in some), Decimal())
            if clash and abs(total) == abs(clash.difference) and key not in tried:
                tried.add(key)
                yield {row: entry for row, entry in pairs.items() if row not in some}
    for first, last in combinations(doubtful, 2):
        if first.day != last.day:
            yield {row: entry for row, entry in pairs.items() if row not in (first, last)}


def _clash(
    new: Import, rows: list[Entry], known: list[Entry], near: list[Import], pairs: Pairs
) -> coverage.Gap | None:
    if not (new.opening and new.closing and near):
        return None
    paired = set(pairs.values())
    entries = [
        structs.replace(one, statements=(*{*one.statements, new.id},)) if one in paired else one
        for one in known
    ]
    entries += (row for row in rows if row not in pairs)
    checked = [one for one in near if one.opening and one.closing]
    names = {new.id, *(one.id for one in checked)}
    entries = [one for one in entries if not names.isdisjoint(one.statements)]
    for other in checked:
        gaps = coverage.of(entries, [other, new]).gaps
        if clash := next((gap for gap in gaps if gap.clash), None):
            return clash
    return None


def _compare(
    found: Match, new: Import, rows: list[Entry], known: list[Entry], near: list[Import]
) -> None:
    """Counts the payments that only one side has, in the days which both cover."""
    paired = set(found.pairs.values())
    added = [row for row in rows if row not in found.pairs]
    absent = [one for one in known if one not in paired and new.id not in one.statements]
    whole = [one for one in near if sum(one.id in x.statements for x in known) >= one.size]

    def count(entries: list[Entry], statements: list[Import], margin: int) -> int:
        edge = timedelta(days=margin)
        spans = [(str(one.start + edge), str(one.end - edge)) for one in statements]
        return sum(any(first < one.day < last for first, last in spans) for one in entries)

    checked = [one for one in whole if one.opening]
    if new.opening:
        # Where both have balances, those have had the last word.
        proved = {one.id for one in checked}
        absent = [one for one in absent if proved.isdisjoint(one.statements)]
        whole = [one for one in whole if not one.opening]
        found.contradictions = count(absent, [new], _SHIFT)
    else:
        found.contradictions = count(added, checked, _SHIFT)
    surplus = count(added, whole, 0)
    lacking = count(absent, [new], 0)
    if surplus and lacking:
        found.differences = surplus + lacking
    if found.differences > max(len(found.pairs), 4):
        found.contradictions = found.differences
