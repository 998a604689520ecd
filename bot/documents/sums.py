"""Finds the rows that only add up others, by arithmetic, whatever they are called."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from difflib import SequenceMatcher
from itertools import accumulate, pairwise

from bot.documents import totals
from bot.documents.base import Column

_LONGEST_BLOCK = 6
_ZERO = Decimal()


@dataclass
class Verdicts:
    """Each set has places in the table."""

    totals: set[int] = field(default_factory=set)
    doubts: set[int] = field(default_factory=set)


@dataclass(frozen=True)
class _Match:
    at: int
    terms: int
    """The row is the sum of this many others."""
    skips_first: bool = False
    """The sum leaves out the table's first row, which is then an opening balance."""
    is_all: bool = False
    """The sum is of everything above, as a closing balance is."""


def find(columns: list[Column], amounts: list[Column], stated: set[Decimal]) -> Verdicts:
    """Judges each column of `amounts`. `stated` has the figures that stand around the table."""
    texts = [column.values for column in columns if column.is_text]
    days = next((column.values for column in columns if column.is_date), None)
    verdicts = Verdicts()
    found = {}
    has_money = any(column.looks_like_money for column in amounts)
    for column in amounts:
        # Beside money, whole numbers are codes or counts.
        if has_money and column.kind == "BIGINT":
            continue
        values = column.numbers()
        if not _is_counter(values):
            found[column.name] = _Search(values, texts, days, stated).run()
            found[column.name].totals |= _at_the_top(values, texts, days, stated)
    rivals = [one for one in amounts if one.name in found]
    for name, own in found.items():
        verdicts.doubts |= own.doubts
        for at in own.totals:
            # A row with an amount of its own in another column is likely a payment after all.
            others = (one for one in rivals if one.name != name)
            is_contested = any(
                _is_new(one, at) and at not in found[one.name].totals | found[one.name].doubts
                for one in others
            )
            (verdicts.doubts if is_contested else verdicts.totals).add(at)
    verdicts.doubts -= verdicts.totals
    return verdicts


def _is_counter(values: list[Decimal]) -> bool:
    return len({after - before for before, after in pairwise(values[:50])}) == 1


def _is_new(column: Column, at: int) -> bool:
    """Says whether a row's figure is neither one from above nor the sum of those."""
    value = Decimal(column.values[at] or 0)
    if not value or column.values[at] in column.values[max(at - _LONGEST_BLOCK, 0) : at]:
        return False
    return value != sum(column.numbers()[:at]) if at == len(column.values) - 1 else True


def _at_the_top(
    values: list[Decimal], texts: list[list[str]], days: list[str] | None, stated: set[Decimal]
) -> set[int]:
    """A statement that runs from the newest row has its totals first."""
    search = _Search(values[::-1], [text[::-1] for text in texts], days and days[::-1], stated)
    verdicts = search.run(max(len(values) - _LONGEST_BLOCK, 1))
    return {len(values) - 1 - at for at in verdicts.totals}


class _Search:
    """Walks down one column. A section is the rows since the last totals."""

    def __init__(
        self,
        values: list[Decimal],
        texts: list[list[str]],
        days: list[str] | None,
        stated: set[Decimal],
    ) -> None:
        self._values = values
        self._texts = texts
        self._days = days
        self._stated = stated
        self._all = [_ZERO, *accumulate(values)]
        self._in = [_ZERO, *accumulate(value if value > _ZERO else _ZERO for value in values)]
        self._start = 0
        self._earlier_in = _ZERO
        self._earlier_out = _ZERO
        self._earlier_rows = 0
        self._labels_of_totals: set[tuple[str, ...]] = set()
        self._verdicts = Verdicts()

    def run(self, first: int = 1) -> Verdicts:
        at = first
        while at < len(self._values):
            block = list(self._block(at)) if self._may_match(at) else []
            if block and self._take(block):
                at = block[-1].at
            at += 1
        return self._verdicts

    def _may_match(self, at: int) -> bool:
        """This quick test spares nearly every row of a long table the full one."""
        value = self._values[at]
        if self._start or self._stated or not value:
            return bool(value)
        every = self._all[at]
        incoming = self._in[at]
        first = self._values[0]
        sums = (every, incoming, every - incoming)
        return value in sums or -value in sums or value + first in sums or first - value in sums

    def _block(self, end: int) -> Iterator[_Match]:
        """Yields the rows from `end` on, as long as each is a sum of the rows before `end`."""
        sums = self._sums(end)
        every = self._earlier_in + self._earlier_out + self._all[end] - self._all[self._start]
        for at in range(end, min(end + _LONGEST_BLOCK, len(self._values))):
            value = self._values[at]
            if not value and at > end:
                continue
            if value in sums:
                side, start, is_grand = sums[value]
                terms = self._count(side, start, end) + (self._earlier_rows if is_grand else 0)
                yield _Match(at, terms, start > self._start, value == every)
            elif every and value - every in self._stated:
                yield _Match(at, end - self._start + 1)
            else:
                return

    def _sums(self, end: int) -> dict[Decimal, tuple[int, int, bool]]:
        """Returns each sum with its side, its first row, and whether earlier sections count."""
        sums = {}
        ways = (
            [(self._start, True), (self._start, False)] if self._start else [(1, False), (0, False)]
        )
        for start, is_grand in ways:
            incoming = self._in[end] - self._in[start]
            outgoing = self._all[end] - self._all[start] - incoming
            if is_grand:
                incoming += self._earlier_in
                outgoing += self._earlier_out
            # Beside money in, the turnover of money out is often written with no sign.
            if incoming:
                sums[-outgoing] = (-1, start, is_grand)
            sums[outgoing] = (-1, start, is_grand)
            sums[incoming] = (1, start, is_grand)
            sums[incoming + outgoing] = (0, start, is_grand)
        return sums

    def _count(self, side: int, start: int, end: int) -> int:
        rows = self._values[max(start, end - 1000) : end]
        return sum(value * side > 0 if side else value != 0 for value in rows)

    def _take(self, block: list[_Match]) -> bool:
        """Judges a run of rows that are sums. Returns whether they are left out."""
        block = self._without_payments(block)
        terms = max((match.terms for match in block), default=0)
        if terms < 2:
            return False
        first = block[0].at
        labels = [self._label(match.at) for match in block]
        is_last = not any(self._values[block[-1].at + 1 :][:1000])
        is_named = any(totals.names_a_total(list(label)) for label in labels)
        is_known = not self._labels_of_totals.isdisjoint(labels)
        has_opening = block[-1].is_all and _are_akin(self._label(0), labels[-1])
        is_sure = is_named or is_known or len(block) > 1 or (has_opening and terms > 2)
        if self._texts and not is_sure:
            needed = 4 if block[0].skips_first else 3
            is_sure = (is_last and terms >= needed) or self._comes_again(block[0])
        if not is_sure:
            is_striking = len(self._values[first].normalize().as_tuple().digits) > 2
            is_small = abs(self._values[first]) < 10 and not is_striking
            is_notable = is_last and self._days and not is_small and not block[0].skips_first
            if is_notable or (terms > 2 and is_striking):
                self._verdicts.doubts.add(first)
            return False
        self._verdicts.totals |= {match.at for match in block}
        self._labels_of_totals.update(labels)
        if has_opening or any(match.skips_first for match in block):
            self._verdicts.totals.add(0)
        incoming = self._in[first] - self._in[self._start]
        self._earlier_in += incoming
        self._earlier_out += self._all[first] - self._all[self._start] - incoming
        self._earlier_rows += first - self._start
        self._start = block[-1].at + 1
        return True

    def _without_payments(self, block: list[_Match]) -> list[_Match]:
        """Ends the block at a row that is named as a payment is, or that only repeats one."""
        first = block[0].at
        section = range(max(self._start, first - 1000), first)
        payments = {self._label(at) for at in section} if self._texts else set()
        days = {self._day(match.at) for match in block if match.terms > 1}
        for count, match in enumerate(block):
            is_repeat = match.terms < 2 and self._day(match.at) not in days
            if is_repeat or self._label(match.at) in payments:
                return block[:count]
        return block

    def _comes_again(self, match: _Match) -> bool:
        """Says whether the next row of a like name is the sum of the rows between, too."""
        label = self._label(match.at)
        for at in range(match.at + 3, min(match.at + 5000, len(self._values))):
            if self._values[at] == self._all[at] - self._all[match.at + 1] != 0:
                return _are_akin(label, self._label(at))
        return False

    def _label(self, at: int) -> tuple[str, ...]:
        return tuple(text[at] for text in self._texts)

    def _day(self, at: int) -> str:
        return self._days[at][:10] if self._days else ""


def _are_akin(one: tuple[str, ...], other: tuple[str, ...]) -> bool:
    """Says whether two rows share a word, as `Solde initial` and `Solde final` do.

    A cell that is the same in both, such as a currency, counts only if all of them are.
    """
    if one == other:
        return True
    for a, b in zip(one, other, strict=True):
        if a and b and a != b:
            shared = SequenceMatcher(None, a[:80].lower(), b[:80].lower()).find_longest_match().size
            if shared >= 5 or (shared > 1 and shared * 2 >= max(len(a), len(b))):
                return True
    return False
