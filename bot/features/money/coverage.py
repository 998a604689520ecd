"""Holds an account's payments against its statements: what is missing, and what does not join."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta
from decimal import Decimal
from itertools import accumulate, groupby, pairwise
from operator import attrgetter

from bot.features.money.entries import Entry
from bot.features.money.records import DOUBTFUL, STATED, Import

DAY = timedelta(days=1)
_QUIET_DAYS = 4
"""A statement that names no period may have no payment for a long weekend at its edge."""
_MOST_ORDERS = 12


@dataclass(frozen=True)
class Gap:
    """No statement covers these days, or the balance has moved in them with no payment."""

    first: date
    last: date
    difference: Decimal = Decimal()
    clash: tuple[Import, Import] | None = None
    """These two have balances, and touch or overlap, so one of them must be wrong."""


@dataclass
class Coverage:
    """It is of one account in one currency."""

    account: str
    currency: str
    imports: list[Import]
    gaps: list[Gap] = field(default_factory=list)
    changed: list[tuple[Import, Decimal]] = field(default_factory=list)
    """The rows of each of these differ from what it had, by so much."""
    disputed: list[tuple[date, date]] = field(default_factory=list)
    """In these days each of two statements has a payment that the other lacks."""
    opening: Decimal | None = None
    """With all the payments, this gives the newest balance that a statement has named."""
    balance: Decimal | None = None

    @property
    def first(self) -> date:
        return self.imports[0].start

    @property
    def last(self) -> date:
        return max(one.end for one in self.imports)

    def days_in(self, first: date, last: date) -> int:
        """Counts the days of that period which the statements cover."""

        def shared(start: date, end: date) -> int:
            return max((min(end, last) - max(start, first)).days + 1, 0)

        return shared(self.first, self.last) - sum(shared(g.first, g.last) for g in self.gaps)


def of_all(entries: Iterable[Entry], imports: Iterable[Import]) -> list[Coverage]:
    """It is quickest where the payments stand as they do in their files."""
    own = defaultdict[tuple[str, str], list[Entry]](list)
    for key, some in groupby(entries, attrgetter("account", "currency")):
        own[key] += some
    listed = defaultdict(list)
    for one in imports:
        listed[one.account, one.currency].append(one)
    return [of(own[key], some) for key, some in sorted(listed.items())]


def of(entries: Sequence[Entry], imports: Sequence[Import]) -> Coverage:
    """Takes one account's payments and statements in one currency."""
    ordered = sorted(imports, key=lambda one: (one.first, one.last))
    audit = _Audit(sorted(entries, key=attrgetter("day")), ordered)
    coverage = Coverage(ordered[0].account, ordered[0].currency, ordered)
    for one in ordered:
        rows = audit.rows[one.id]
        difference = _sum(rows) - Decimal(one.total)
        if difference or len(rows) < one.size:
            coverage.changed.append((one, difference))
    anchored = [one for one in ordered if one.closing]
    coverage.gaps = audit.gaps(anchored, {one.id for one, _ in coverage.changed})
    coverage.disputed = list(audit.disputed())
    if anchored:
        newest = max(reversed(anchored), key=lambda one: one.last)
        later = (x for x in audit.since(newest.last) if newest.id not in x.statements)
        is_later = {one.id for one in ordered if one.last > newest.last}
        coverage.balance = Decimal(newest.closing) + _sum(
            x for x in later if not is_later.isdisjoint(x.statements)
        )
        coverage.opening = coverage.balance - audit.sums[-1]
    return coverage


class _Audit:
    def __init__(self, entries: list[Entry], imports: list[Import]) -> None:
        self.entries = entries
        self.imports = imports
        self.days = list(map(attrgetter("day"), entries))
        self.sums = [Decimal(), *accumulate(map(attrgetter("amount"), entries))]
        self.rows: dict[str, list[Entry]] = defaultdict(list)
        for names, some in groupby(entries, attrgetter("statements")):
            own = list(some)
            for name in names:
                self.rows[name] += own

    def since(self, day: str) -> list[Entry]:
        return self.entries[bisect_left(self.days, day) :]

    def gaps(self, anchored: list[Import], changed: set[str]) -> list[Gap]:
        spaces = list(self._spaces())
        gaps = []
        settled = set()
        for before, after in _reaching(anchored):
            between = [one for one in spaces if before.end < one[0].first <= after.start]
            pairs = ((a, b) for a in self._offsets(after) for b in self._offsets(before))
            difference = min((a - b for a, b in pairs), key=abs)
            is_linked = after.opening and Decimal(after.opening) == Decimal(before.closing)
            is_changed = bool({before.id, after.id} & changed)
            if is_changed and not is_linked:
                continue
            if is_changed or not difference:
                # A whole month may be missing though it has left the balance as it was.
                settled |= {gap for gap, _ in between if not _holds_a_month(gap)}
            elif between:
                gaps.append(Gap(between[0][0].first, between[-1][0].last, difference))
                settled |= {gap for gap, _ in between}
            else:
                is_clash = before.opening and after.opening and after.start <= before.end + DAY
                first, last = sorted((before.end, after.start if after.opening else after.end))
                gaps.append(Gap(first, last, difference, (before, after) if is_clash else None))
        gaps += (gap for gap, is_telling in spaces if is_telling and gap not in settled)
        return sorted(gaps, key=lambda gap: gap.first)

    def disputed(self) -> Iterator[tuple[date, date]]:
        """An import tells of this itself, but two machines may each have had one of the two."""
        for before, after in _reaching(self.imports):
            last = min(before.last, after.last)
            is_known = DOUBTFUL in (before.proof, after.proof)
            if after.first >= last or is_known or (before.opening and after.opening):
                continue
            inside = slice(bisect_right(self.days, after.first), bisect_left(self.days, last))
            lists = {one.statements for one in self.entries[inside]}
            shown = {(before.id in one, after.id in one) for one in lists}
            if {(True, False), (False, True)} <= shown:
                yield after.start, date.fromisoformat(last)

    def _spaces(self) -> Iterator[tuple[Gap, bool]]:
        """Yields the days between statements, and whether they are more than a usual pause."""
        for before, after in _reaching(self.imports):
            days = (after.start - before.end).days - 1
            if days > 0:
                gap = Gap(before.end + DAY, after.start - DAY)
                unstated = [one for one in (before, after) if one.period != STATED]
                usual = sum(max(self._longest_pause(one), _QUIET_DAYS) for one in unstated)
                # Some banks date the opening balance by the first day, and some by the day before.
                yield gap, days > max(usual, 1) or _holds_a_month(gap)

    def _longest_pause(self, statement: Import) -> int:
        days = sorted(map(date.fromisoformat, {one.day for one in self.rows[statement.id]}))
        return max(((later - day).days for day, later in pairwise(days)), default=0)

    def _offsets(self, statement: Import) -> set[Decimal]:
        """Returns its opening balance less all payments before it, which all statements share.

        One that covers a single day does not show which of that day's others came before it.
        """
        opening = Decimal(statement.closing) - Decimal(statement.total)
        start = bisect_left(self.days, statement.first)
        end = bisect_right(self.days, statement.first)
        own = _sum(one for one in self.rows[statement.id] if one.day < statement.first)
        same_day = [one for one in self.entries[start:end] if statement.id not in one.statements]
        # A card's statement may date a purchase before the last of the statement before it.
        earlier = {
            entry
            for other in self.imports
            if other.first < statement.first < other.last < statement.last
            for entry in self.rows[other.id]
            if entry.day > statement.first and statement.id not in entry.statements
        }
        offset = opening - self.sums[start] + own - _sum(earlier)
        offsets = {offset - _sum(same_day)}
        if statement.first == statement.last:
            for entry in same_day[:_MOST_ORDERS]:
                offsets |= {one + entry.amount for one in offsets}
        return offsets


def _reaching(imports: list[Import]) -> Iterator[tuple[Import, Import]]:
    """Pairs each statement with the one that reaches furthest of those that begin before it."""
    return zip(accumulate(imports, _further), imports[1:], strict=False)


def _further(one: Import, other: Import) -> Import:
    return one if one.last > other.last else other


def _holds_a_month(gap: Gap) -> bool:
    start = gap.first if gap.first.day == 1 else month_after(gap.first)
    return month_after(start) - DAY <= gap.last


def month_after(day: date) -> date:
    """Returns the first day of the next month."""
    return (day.replace(day=28) + timedelta(days=4)).replace(day=1)


def _sum(entries: Iterable[Entry]) -> Decimal:
    return sum(map(attrgetter("amount"), entries), Decimal())
