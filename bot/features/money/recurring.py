"""Finds the payments that come again and again."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date, timedelta
from decimal import Decimal
from itertools import count, pairwise
from statistics import median_low

from bot.features.money.coverage import DAY, Coverage, month_after
from bot.features.money.entries import Entry
from bot.features.money.ledger import Ledger
from bot.features.money.names import payee_key
from bot.features.money.rules import TRANSFER


@dataclass(frozen=True)
class Rhythm:
    name: str
    days: int
    months: int
    slack: int
    """A payment may come so many days early or late."""
    fewest: int


_RHYTHMS = (
    Rhythm("week", 7, 0, 1, 5),
    Rhythm("two weeks", 14, 0, 2, 4),
    Rhythm("month", 30, 1, 5, 3),
    Rhythm("quarter", 91, 3, 8, 3),
    Rhythm("half year", 182, 6, 10, 3),
    Rhythm("year", 365, 12, 10, 2),
)
_LOOKED_BACK = timedelta(days=800)
_FORGOTTEN_AFTER = timedelta(days=180)
_GRACE = timedelta(days=3)


@dataclass
class Recurring:
    payee: str
    account: str
    currency: str
    category: str
    rhythm: Rhythm
    amount: Decimal
    """This is the newest amount, or the usual one where they vary."""
    days: list[date]
    before: Decimal | None = None
    """It was this before its price changed."""
    changed_on: date | None = None
    has_stopped: bool = False
    entries: list[Entry] = field(default_factory=list)

    @property
    def next(self) -> date:
        return next(self.coming())

    @property
    def has_risen(self) -> bool:
        return self.before is not None and self.amount < self.before < 0

    def coming(self) -> Iterator[date]:
        """Yields its days after the last. A weekend may have moved that from its usual day."""
        last = self.days[-1]
        if not self.rhythm.months:
            yield from (last + timedelta(self.rhythm.days * step) for step in count(1))
        usual = median_low(day.day for day in self.days[-5:])
        month = min(
            ((last + timedelta(days)).replace(day=1) for days in (0, -10, 10)),
            key=lambda start: abs(_in_month(start, usual) - last),
        )
        while True:
            for _ in range(self.rhythm.months):
                month = month_after(month)
            yield _in_month(month, usual)


def _in_month(start: date, day: int) -> date:
    return min(start + timedelta(day - 1), month_after(start) - DAY)


def find(ledger: Ledger) -> list[Recurring]:
    """Returns the largest first. One that stopped long ago is left out."""
    accounts = {(one.account, one.currency): one for one in ledger.accounts}
    if not accounts:
        return []
    groups = defaultdict(list)
    for entry in ledger.since(max(one.last for one in ledger.accounts) - _LOOKED_BACK):
        key = payee_key(entry.payee, entry.text)
        if key and entry.kind != TRANSFER and (entry.account, entry.currency) in accounts:
            groups[key, entry.currency, entry.amount > 0].append(entry)
    found = []
    for entries in groups.values():
        account = accounts[entries[-1].account, entries[-1].currency]
        for one in _in_group(entries, account):
            late = one.next + timedelta(one.rhythm.slack) + _GRACE
            is_seen = not any(gap.first <= one.next <= gap.last for gap in account.gaps)
            following = (
                late if is_seen else max(gap.last for gap in account.gaps) + (late - one.days[-1])
            )
            one.has_stopped = following < account.last
            if one.next + _FORGOTTEN_AFTER > account.last:
                found.append(one)
    return sorted(found, key=lambda one: -abs(one.amount) / one.rhythm.days)


def _in_group(entries: list[Entry], account: Coverage) -> list[Recurring]:
    """One payee may have several subscriptions, and single purchases besides."""
    if whole := _series(entries, account):
        return [whole]
    by_amount = defaultdict(list)
    for entry in entries:
        by_amount[entry.amount].append(entry)
    # Among a shop's many purchases, some amounts repeat by chance.
    fewest = 3 if len(entries) < 40 else 6
    found = (_series(some, account) for some in by_amount.values() if len(some) >= fewest)
    series = sorted(filter(None, found), key=lambda one: one.days[0])
    for one in list(series):
        taken = {
            entry for other in series if other.days[0] <= one.days[0] for entry in other.entries
        }
        later = _at_new_price(one, [entry for entry in entries if entry not in taken])
        longer = _series([*one.entries, *later], account) if later and one in series else None
        if longer:
            series = [x for x in series if x is not one and x.entries[0] not in later] + [longer]
    return series


def _at_new_price(one: Recurring, others: list[Entry]) -> list[Entry]:
    """Returns the payments that go on from its last, at an amount not far from its own."""
    slack = timedelta(one.rhythm.slack)
    first, last = (str(one.next + sign * slack) for sign in (-1, 1))
    near = [x for x in others if first <= x.day <= last and 0.7 < x.amount / one.amount < 1.5]
    return [x for x in others if near and x.amount == near[0].amount and x.day >= first]


def _series(entries: list[Entry], account: Coverage) -> Recurring | None:
    recent = entries[-13:]
    days = [date.fromisoformat(one.day) for one in recent]
    steps = [
        (later - day).days
        for day, later in pairwise(days)
        if not any(day < gap.first and gap.last < later for gap in account.gaps)
    ]
    rhythm = next((one for one in _RHYTHMS if len(days) >= one.fewest and _keeps(one, steps)), None)
    amounts = [one.amount for one in recent]
    if rhythm is None or not all(amounts):
        return None
    same = sum(a == b for a, b in pairwise(amounts))
    alike = sum(Decimal("0.7") < b / a < Decimal("1.4") for a, b in pairwise(amounts))
    is_fixed = same * 2 >= len(amounts) - 1
    # A weekly shop is usual spending, and two payments a year apart may be chance.
    may_vary = (rhythm.months and len(amounts) > 2) or amounts[0] > 0
    if not (is_fixed or (may_vary and alike >= 0.75 * (len(amounts) - 1))):
        return None
    last = entries[-1]
    is_news = is_fixed and Decimal("0.3") < amounts[-1] / amounts[-2] < 2
    found = Recurring(
        payee=last.payee or last.text,
        account=last.account,
        currency=last.currency,
        category=last.category,
        rhythm=rhythm,
        amount=amounts[-1] if is_news else median_low(amounts[-3:]),
        days=days,
        entries=entries,
    )
    changes = [at for at in range(1, len(amounts)) if amounts[at] != amounts[at - 1]]
    if is_news and changes and changes[-1] >= len(amounts) - 6:
        found.before = amounts[changes[-1] - 1]
        found.changed_on = days[changes[-1]]
    return found


def _keeps(rhythm: Rhythm, steps: list[int]) -> bool:
    kept = sum(abs(step - rhythm.days) <= rhythm.slack for step in steps)
    return bool(steps) and kept >= 0.75 * len(steps)
