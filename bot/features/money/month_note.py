"""One short note on what has changed in the newest month that the books hold whole."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal

from bot.features.money import wording
from bot.features.money.categories import INCOME, SPENDING
from bot.features.money.coverage import DAY, Coverage, month_after
from bot.features.money.entries import Entry
from bot.features.money.ledger import Ledger
from bot.features.money.recurring import Recurring
from bot.features.money.wording import money
from bot.support.languages import tr
from bot.support.markup import plain

_EDGE = timedelta(days=7)
"""A statement that names no period may begin and end so far inside its month."""
_MOST = 3


@dataclass(frozen=True)
class MonthNote:
    month: date
    text: str
    is_partial: bool
    """An account's statement for that month may be yet to come."""


def make(books: Ledger, repeating: list[Recurring]) -> MonthNote | None:
    if not books.accounts:
        return None
    reach = min(max(one.last for one in books.accounts) + _EDGE, books.today)
    month = _month_before(reach + DAY)
    whole = [one for one in books.accounts if _covers(one, month)]
    if not whole:
        return None
    before = _month_before(month)
    lacking = [one for one in books.accounts if one not in whole and one.last >= before]
    lacking = [one for one in lacking if one.first < month]
    lines = [f"💰 **{wording.month(month, books.today)}**"]
    for currency in sorted({one.currency for one in whole}):
        own = [one for one in whole if one.currency == currency]
        has_before = all(_covers(one, before) for one in own)
        earlier = _entries(books, own, before) if has_before else None
        lines += _sums(_entries(books, own, month), earlier, currency)
    lines += list(_repeating(repeating, month))[:_MOST]
    if lacking:
        names = ", ".join(dict.fromkeys(plain(one.account) for one in lacking))
        lines.append(tr("Without {accounts}, for lack of a statement.", accounts=names))
    return MonthNote(month, "\n".join(lines), bool(lacking))


def _month_before(day: date) -> date:
    return (day.replace(day=1) - DAY).replace(day=1)


def _covers(account: Coverage, month: date) -> bool:
    end = month_after(month) - DAY
    has_gap = any(gap.first <= end and month <= gap.last for gap in account.gaps)
    is_stated = account.imports[-1].period and account.imports[-1].end == account.last
    reaches = account.last >= end - (3 * DAY if is_stated else _EDGE)
    return account.first <= month + _EDGE and reaches and not has_gap


def _entries(books: Ledger, accounts: list[Coverage], month: date) -> list[Entry]:
    others = {one.account for one in books.accounts} - {one.account for one in accounts}
    return [
        one
        for one in books.since(month)
        if one.day[:7] == f"{month:%Y-%m}"
        and one.currency == accounts[0].currency
        and one.account not in others
    ]


def _spent(entries: list[Entry]) -> dict[str, Decimal]:
    spent = defaultdict[str, Decimal](Decimal)
    for entry in entries:
        if entry.kind == SPENDING:
            spent[entry.category] -= entry.amount
    return spent


def _sums(entries: list[Entry], earlier: list[Entry] | None, currency: str) -> Iterator[str]:
    spent = _spent(entries)
    total = sum(spent.values(), Decimal())
    earned = sum((one.amount for one in entries if one.kind == INCOME), Decimal())
    yield tr(
        "Spent {spent}, and earned {earned}.",
        spent=money(total, currency),
        earned=money(earned, currency),
    )
    if earlier is None:
        return
    before = _spent(earlier)
    changes = {name: spent[name] - before[name] for name in sorted({*spent, *before})}
    largest = sorted(filter(changes.get, changes), key=lambda name: -abs(changes[name]))[:_MOST]
    listed = [f"{wording.category(name)} {_signed(changes[name], currency)}" for name in largest]
    change = _signed(sum(changes.values(), Decimal()), currency)
    if len(listed) > 1:
        change += f" ({', '.join(listed)})"
    yield tr("Spending against the month before: {change}.", change=change)


def _signed(amount: Decimal, currency: str) -> str:
    return ("+" if amount > 0 else "") + money(amount, currency)


def _repeating(repeating: list[Recurring], month: date) -> Iterator[str]:
    for one in repeating:
        name = plain(one.payee[:40])
        if one.has_stopped and month - 10 * DAY <= one.next < month_after(month):
            yield tr("{payee} has stopped.", payee=name)
        elif one.has_risen and one.before and one.changed_on and one.changed_on >= month:
            yield tr(
                "{payee} has gone up from {before} to {now}.",
                payee=name,
                before=money(-one.before, one.currency),
                now=money(-one.amount, one.currency),
            )
