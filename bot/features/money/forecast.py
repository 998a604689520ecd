"""Carries the balance forward, day by day, from what recurs and what is usual."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date, timedelta
from decimal import Decimal
from itertools import takewhile

from bot.documents.query import QueryError
from bot.features.money import recurring
from bot.features.money.categories import INCOME, SPENDING, searched
from bot.features.money.coverage import DAY, Coverage, month_after
from bot.features.money.ledger import Ledger
from bot.features.money.recurring import Recurring
from bot.features.money.rules import TRANSFER
from bot.features.money.scenario import Change, Scenario

_FEW_MONTHS = 3
_USUAL_OVER = timedelta(days=183)
_MONTH = Decimal(365) / 12
_CLOSED_AFTER = timedelta(days=35)
_STALE = timedelta(days=10)


@dataclass
class Month:
    first: date
    currency: str
    flows: dict[str, Decimal]
    """Each kind has its sum."""
    balance: Decimal
    lowest: Decimal


@dataclass
class Basis:
    currency: str
    start: date
    balance: Decimal | None
    monthly: dict[str, Decimal]
    """Each kind has its mean for a month, with what recurs and without the scenario's changes."""


@dataclass
class Forecast:
    months: list[Month] = field(default_factory=list)
    assumptions: list[str] = field(default_factory=list)
    """These are for a model."""
    basis: list[Basis] = field(default_factory=list)


@dataclass(frozen=True)
class _Flow:
    kind: str
    names: str
    amounts: dict[date, Decimal]


def make(ledger: Ledger, scenario: Scenario) -> Forecast:
    """Raises QueryError."""
    if not ledger.accounts:
        raise QueryError("A forecast needs a statement in the books.")
    used = Counter(one.currency for one in ledger.entries)
    currencies = sorted({one.currency for one in ledger.accounts}, key=lambda one: -used[one])
    if other := {one.currency for one in scenario.changes} - {"", *currencies}:
        raise QueryError(f"The books have no {other.pop()}. Convert it to {currencies[0]}.")
    repeating = recurring.find(ledger)
    forecast = Forecast()
    unused = {one.what for one in scenario.changes if one.verb == "no"} - {INCOME}
    for currency in currencies:
        changes = [
            one
            for one in scenario.changes
            if one.verb == "no" or (one.currency or currencies[0]) == currency
        ]
        own = [one for one in repeating if one.currency == currency]
        flows = _add(forecast, ledger, currency, own, changes, scenario.months)
        unused = {what for what in unused if not any(_is_named(one, what) for one in flows)}
    if unused:
        raise QueryError(f'No recurring payee and no category is called "{unused.pop()}".')
    return forecast


def _add(
    forecast: Forecast,
    ledger: Ledger,
    currency: str,
    repeating: list[Recurring],
    changes: list[Change],
    months: int,
) -> list[_Flow]:
    accounts = [one for one in ledger.accounts if one.currency == currency]
    given = next((one.amount for one in changes if one.verb == "balance"), None)
    known = max(one.last for one in accounts)
    start = known if given is None else ledger.today
    end = max(start, ledger.today)
    for _ in range(months + 1):
        end = month_after(end)
    days = [start + DAY * step for step in range(1, (end - start).days)]
    for change in changes:
        if change.verb != "balance" and not (change.first < end and start < change.last):
            raise QueryError(
                f"A change lies outside the forecast, which is {days[0]} to {days[-1]}."
            )
    usual = _usual(ledger, accounts, repeating)
    repeating = [one for one in repeating if not one.has_stopped]
    flows = [_Flow(kind, name, dict.fromkeys(days, rate)) for (kind, name), rate in usual.items()]
    flows += (_repeated(one, start, end) for one in repeating)
    totals = _totals(flows, changes, days)
    balances = [one.balance for one in accounts if one.balance is not None]
    balance = sum(balances, Decimal()) if given is None else given
    monthly = {
        kind: sum((rate for (own, _), rate in usual.items() if own == kind), Decimal()) * _MONTH
        for kind in (SPENDING, INCOME, TRANSFER)
    }
    is_known = given is not None or bool(balances)
    whole = dict(monthly)
    for one in repeating:
        times = Decimal(1) / one.rhythm.months if one.rhythm.months else _MONTH / one.rhythm.days
        whole[INCOME if one.amount > 0 else SPENDING] += one.amount * times
    forecast.basis.append(Basis(currency, start, balance if is_known else None, whole))
    forecast.assumptions += _assumptions(accounts, repeating, monthly, balance, start, given)
    for day in days:
        if day.day == 1 or day == days[0]:
            sums = dict.fromkeys((INCOME, SPENDING, TRANSFER), Decimal())
            forecast.months.append(Month(day.replace(day=1), currency, sums, balance, balance))
        month = forecast.months[-1]
        for kind, amount in totals[day].items():
            month.flows[kind] += amount
            balance += amount
        month.balance = balance
        month.lowest = min(month.lowest, balance)
    return flows


def _totals(
    flows: list[_Flow], changes: list[Change], days: list[date]
) -> dict[date, dict[str, Decimal]]:
    totals: dict[date, dict[str, Decimal]] = {day: defaultdict(Decimal) for day in days}
    for flow in flows:
        stops = [one for one in changes if one.verb == "no" and _is_named(flow, one.what)]
        for day, amount in flow.amounts.items():
            if not any(one.first <= day <= one.last for one in stops):
                totals[day][flow.kind] += amount
    for change in (one for one in changes if one.verb in ("spend", "earn")):
        kind, sign = (SPENDING, -1) if change.verb == "spend" else (INCOME, 1)
        for day in days:
            is_its_day = day.day == min(change.first.day, (month_after(day) - DAY).day)
            if is_its_day and change.first <= day <= change.last:
                totals[day][kind] += sign * change.amount
    return totals


def _is_named(flow: _Flow, what: str) -> bool:
    return flow.kind == INCOME if what == INCOME else searched(what) in searched(flow.names)


def _repeated(one: Recurring, start: date, end: date) -> _Flow:
    """One that is a few days late is still to come."""
    amounts = defaultdict[date, Decimal](Decimal)
    for day in takewhile(lambda day: day < end, one.coming()):
        if day > start - timedelta(one.rhythm.slack):
            amounts[max(day, start + DAY)] += one.amount
    return _Flow(INCOME if one.amount > 0 else SPENDING, f"{one.payee} {one.category}", amounts)


def _usual(
    ledger: Ledger, accounts: list[Coverage], repeating: list[Recurring]
) -> dict[tuple[str, str], Decimal]:
    """Returns a day's mean for each kind and category, of all that does not recur."""
    last = max(one.last for one in accounts)
    first = last - _USUAL_OVER + DAY
    # What was spent from an account that is now closed is spent from another, and counts there.
    known = {one.account: one.days_in(first, last) for one in accounts if not _is_closed(one, last)}
    left_out = {entry for one in repeating for entry in one.entries}
    rates = defaultdict[tuple[str, str], Decimal](Decimal)
    for entry in ledger.since(first):
        days = known.get(entry.account, 0) if entry.statements else 0
        if days > 0 and entry.currency == accounts[0].currency and entry not in left_out:
            rates[entry.kind, entry.category] += entry.amount / _in_whole_months(days)
    return rates


def _in_whole_months(days: int) -> Decimal:
    """Three weeks hold a whole month's pay and rent, and seven weeks those of two months."""
    months = days / _MONTH
    whole = math.ceil(months)
    is_nearly_whole = whole <= _FEW_MONTHS and whole - months < Decimal("0.4")
    return whole * _MONTH if whole == 1 or is_nearly_whole else Decimal(days)


def _is_closed(account: Coverage, newest: date) -> bool:
    return account.balance == 0 and account.last < newest - _CLOSED_AFTER


def _assumptions(
    accounts: list[Coverage],
    repeating: list[Recurring],
    monthly: dict[str, Decimal],
    balance: Decimal,
    start: date,
    given: Decimal | None,
) -> Iterator[str]:
    currency = accounts[0].currency
    yield f"{currency}: it starts from {balance:.2f} on {start}."
    last = max(one.last for one in accounts)
    for one in accounts:
        if _is_closed(one, last):
            yield f"{one.account} has been empty since {one.last}, and is taken to be closed."
        elif given is not None:
            continue
        elif one.balance is None:
            yield f'{one.account} has no known balance, and counts as 0: ask, and add "balance N".'
        elif one.last < start - _STALE:
            yield f"The balance of {one.account} is that of {one.last}, and its spending goes on."
    listed = [f"{one.payee[:30]} {one.amount} each {one.rhythm.name}" for one in repeating]
    more = f", and {len(listed) - 12} smaller" if listed[12:] else ""
    yield f"These go on as they are: {'; '.join(listed[:12]) or 'none found'}{more}."
    days = max(one.days_in(last - _USUAL_OVER + DAY, last) for one in accounts)
    yield (
        f"Besides, each month is like the mean of the last {days} days in the books, single large "
        f"payments included: spending {monthly[SPENDING]:.2f}, irregular income "
        f"{monthly[INCOME]:.2f}, transfers with accounts outside {monthly[TRANSFER]:.2f}. No "
        "interest and no inflation."
    )
