"""Finds the rows that only add up others, by arithmetic, whatever they are called."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from difflib import SequenceMatcher
from itertools import accumulate, pairwise

from msgspec import Struct

from bot.documents import totals
from bot.documents.base import Column

_LONGEST_BLOCK = 6
_MILLIONTHS = 10**6


@dataclass
class Verdicts:
    """Each set has places in the table."""

    totals: set[int] = field(default_factory=set)
    doubts: set[int] = field(default_factory=set)
    may_open_with_balance: bool = False
    """The first row is counted, but the arithmetic would also fit an opening balance."""


class _Match(Struct, frozen=True):
    at: int
    terms: int
    """The row is the sum of this many others."""
    skips_first: bool = False
    """The sum leaves out the table's first row, which is then an opening balance."""
    is_all: bool = False
    """The sum is of everything above, as a closing balance is."""
    is_turned: bool = False
    """It is the money out with its sign turned, as a card's repayment is too."""


def find(columns: list[Column], amounts: list[Column], stated: set[Decimal]) -> Verdicts:
    """Judges each column of `amounts`. `stated` has the figures that stand around the table."""
    texts = [column.values for column in columns if column.is_text]
    days = next((column.values for column in columns if column.is_date), None)
    verdicts = Verdicts()
    figures = set(_as_integers(map(str, stated)))
    found = {}
    has_money = any(column.looks_like_money for column in amounts)
    for column in amounts:
        # Beside money, whole numbers are codes or counts.
        if has_money and column.kind == "BIGINT":
            continue
        values = _as_integers(column.values)
        if not _is_counter(values):
            recurring = _under_one_name(values, texts)
            if recurring:
                found[column.name] = Verdicts(recurring)
                continue
            found[column.name] = _Search(values, texts, days, figures).run()
            if not found[column.name].totals:
                top = _at_the_top(values, texts, days, figures)
                found[column.name].totals |= top.totals
                found[column.name].doubts |= top.doubts
    rivals = [one for one in amounts if one.name in found]
    for name, own in found.items():
        verdicts.doubts |= own.doubts
        verdicts.may_open_with_balance |= own.may_open_with_balance
        for at in own.totals:
            # A row with an amount of its own in another column is likely a payment after all.
            others = (one for one in rivals if one.name != name)
            is_contested = any(
                _is_new(one, at) and at not in found[one.name].totals | found[one.name].doubts
                for one in others
            )
            (verdicts.doubts if is_contested else verdicts.totals).add(at)
    verdicts.doubts -= verdicts.totals
    verdicts.may_open_with_balance &= bool(verdicts.totals) and 0 not in verdicts.totals
    return verdicts


def _as_integers(values: Iterable[str]) -> list[int]:
    """Integers add several times as fast as decimals. A float holds any real amount's digits."""
    return [round(float(value or 0) * _MILLIONTHS) for value in values]


def _is_counter(values: list[int]) -> bool:
    return len({after - before for before, after in pairwise(values[:50])}) == 1


def _is_new(column: Column, at: int) -> bool:
    """Says whether a row's figure is neither one from above nor the sum of those."""
    value = Decimal(column.values[at] or 0)
    if not value or column.values[at] in column.values[max(at - _LONGEST_BLOCK, 0) : at]:
        return False
    return value != sum(column.numbers()[:at]) if at == len(column.values) - 1 else True


def _under_one_name(values: list[int], texts: list[list[str]]) -> set[int]:
    """Finds the totals of days or weeks, if each row of one name adds up those since the last.

    The name is that of the table's last row, or of its first. A day may have a single payment.
    """
    names = list(zip(*texts, strict=True))
    for step in (1, -1) if names else ():
        ordered = values[::step]
        labels = names[::step]
        ends = [at for at, label in enumerate(labels) if label == labels[-1]]
        sections = [(before + 1, end) for before, end in pairwise([-1, *ends])]
        are_sums = all(sum(ordered[start:end]) == ordered[end] != 0 for start, end in sections)
        if are_sums and len(ends) > 1 and sum(end - start > 1 for start, end in sections) > 1:
            return {at if step == 1 else len(values) - 1 - at for at in ends}
    return set()


def _at_the_top(
    values: list[int], texts: list[list[str]], days: list[str] | None, stated: set[int]
) -> Verdicts:
    """A statement that runs from the newest row has its totals first."""
    search = _Search(values[::-1], [text[::-1] for text in texts], days and days[::-1], stated)
    verdicts = search.run(max(len(values) - _LONGEST_BLOCK, 1))
    last = len(values) - 1
    return Verdicts({last - at for at in verdicts.totals}, {last - at for at in verdicts.doubts})


class _Search:
    """Walks down one column. A section is the rows since the last totals."""

    def __init__(
        self,
        values: list[int],
        texts: list[list[str]],
        days: list[str] | None,
        stated: set[int],
    ) -> None:
        self._values = values
        self._texts = texts
        self._days = days
        self._stated = stated
        self._all = [0, *accumulate(values)]
        self._in = [0, *accumulate([value if value > 0 else 0 for value in values])]
        self._start = 0
        self._earlier_in = 0
        self._earlier_out = 0
        self._earlier_rows = 0
        self._labels_of_totals: set[tuple[str, ...]] = set()
        self._verdicts = Verdicts()

    def run(self, first: int = 1) -> Verdicts:
        at = self._next_candidate(first)
        while at < len(self._values):
            block = self._without_payments(list(self._block(at)))
            if self._take(block):
                at = block[-1].at
            at = self._next_candidate(at + 1)
        return self._verdicts

    def _next_candidate(self, first: int) -> int:
        """Finds the next row that may be in `_sums`, much faster than that could.

        Each such sum differs from a running sum by an amount that is fixed within the section.
        """
        starts = (self._start,) if self._start else (0, 1)
        ins = {-self._in[start] for start in starts}
        outs = {self._in[start] - self._all[start] for start in starts}
        alls = {-self._all[start] for start in starts}
        grand_in = self._earlier_in - self._in[self._start]
        grand_out = self._earlier_out + self._in[self._start] - self._all[self._start]
        ins.add(grand_in)
        outs.add(grand_out)
        alls |= {grand_in + grand_out + figure for figure in (0, *self._stated)}
        for at in range(first, len(self._values)):
            value = self._values[at]
            every = self._all[at]
            incoming = self._in[at]
            outgoing = every - incoming
            if value and (
                value - every in alls
                or value - incoming in ins
                or value - outgoing in outs
                or -value - outgoing in outs
            ):
                return at
        return len(self._values)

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
                # After a payment and its refund, the sum is just one of the rows again.
                if value in self._values[max(start, end - 1000) : end] and not self._is_named(at):
                    terms = 1
                is_turned = side < 0 < value
                yield _Match(at, terms, start > self._start, value == every, is_turned)
            elif every and value - every in self._stated:
                yield _Match(at, end - self._start + 1)
            else:
                return

    def _sums(self, end: int) -> dict[int, tuple[int, int, bool]]:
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
        if all(match.terms < 2 for match in block):
            return False
        first = block[0].at
        has_opening = block[-1].is_all and self._are_a_pair(0, block[-1].at)
        if not self._is_sure(block, has_opening):
            self._verdicts.doubts |= {match.at for match in block if self._is_notable(match)}
            return False
        self._verdicts.totals |= {match.at for match in block}
        self._labels_of_totals.update(self._label(match.at) for match in block)
        if has_opening or any(match.skips_first for match in block):
            self._verdicts.totals.add(0)
        elif self._days and block[-1].is_all and self._values[0] * self._values[1] < 0:
            self._verdicts.may_open_with_balance = True
        incoming = self._in[first] - self._in[self._start]
        self._earlier_in += incoming
        self._earlier_out += self._all[first] - self._all[self._start] - incoming
        self._earlier_rows += first - self._start
        self._start = block[-1].at + 1
        return True

    def _is_sure(self, block: list[_Match], has_opening: bool) -> bool:
        """Round sums of a few rows occur by chance, so it takes a second sign of a total."""
        best = max(block, key=lambda match: match.terms)
        is_known = any(self._label(match.at) in self._labels_of_totals for match in block)
        if is_known or any(self._is_named(match.at) for match in block):
            return True
        # Money out has no sign only beside the turnover of money in. Alone, it is a repayment.
        if not self._texts or self._is_slight(best) or all(match.is_turned for match in block):
            return False
        if self._start and self._are_a_pair(self._start - 1, block[-1].at):
            return True
        is_striking = self._is_striking(best)
        is_pair = len(block) > 1 and self._day(block[0].at) == self._day(block[1].at)
        if is_pair and not is_striking:
            is_pair = self._values[block[0].at] != self._values[block[1].at]
        if not self._is_last(block[-1]):
            return (is_pair and is_striking) or self._comes_again(block)
        if is_pair or (has_opening and best.terms > 2):
            return True
        return is_striking and best.terms > 2

    def _are_a_pair(self, upper: int, lower: int) -> bool:
        """Says whether two rows share a word that the payments between them lack."""
        label = self._label(lower)
        between = range(upper + 1, min(lower, upper + 20))
        payments = (at for at in between if at + _LONGEST_BLOCK < lower or at == upper + 1)
        is_common = any(_are_akin(self._label(at), label) for at in payments)
        return _are_akin(self._label(upper), label) and not is_common

    def _ends_a_month(self, at: int) -> bool:
        day = self._day(at)
        return bool(day) and totals.ends_a_month(date.fromisoformat(day))

    def _is_notable(self, match: _Match) -> bool:
        if match.terms < 2 or self._is_slight(match):
            return False
        if self._is_last(match) and self._days and not match.skips_first:
            return True
        return match.terms > 2 and (self._is_last(match) or self._is_striking(match))

    def _is_last(self, match: _Match) -> bool:
        return not any(self._values[match.at + 1 : match.at + 1000])

    def _is_named(self, at: int) -> bool:
        return totals.names_a_total(list(self._label(at)))

    def _is_striking(self, match: _Match) -> bool:
        return len(str(abs(self._values[match.at])).rstrip("0")) > 2

    def _is_slight(self, match: _Match) -> bool:
        value = self._values[match.at]
        return abs(value) < 10 * _MILLIONTHS and not value % _MILLIONTHS

    def _without_payments(self, block: list[_Match]) -> list[_Match]:
        """Ends the block at a row that is named as a payment is, or that only repeats one."""
        if all(match.terms < 2 for match in block):
            return []
        first = block[0].at
        section = range(max(self._start, first - 1000), first)
        payments = {self._label(at) for at in section} if self._texts else set()
        days = {self._day(match.at) for match in block if match.terms > 1}
        for count, match in enumerate(block):
            is_repeat = match.terms < 2 and self._day(match.at) not in days
            if is_repeat or self._label(match.at) in payments:
                return block[:count]
        return block

    def _comes_again(self, block: list[_Match]) -> bool:
        """Says whether the next section ends in a sum too, under a like name."""
        label = self._label(block[0].at)
        start = block[-1].at + 1
        for at in range(start + 2, min(start + 5000, len(self._values))):
            every = self._all[at] - self._all[start]
            incoming = self._in[at] - self._in[start]
            sums = (every, incoming, every - incoming, self._all[block[0].at] + every)
            if self._values[at] and self._values[at] in sums and _are_akin(label, self._label(at)):
                return self._is_striking(block[0]) or self._ends_a_month(block[0].at)
            if self._label(at) == label:
                break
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
            is_half = shared * 2 >= max(len(a), len(b))
            if shared >= 5 or (is_half and not a.isascii()):
                return True
    return False
