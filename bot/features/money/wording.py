"""Sums, periods and what is missing, as the person reads them."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from decimal import Decimal

from bot.core import phrases
from bot.core.time_words import date_of
from bot.documents.base import Hole
from bot.features.money.coverage import Coverage, Gap
from bot.features.money.entries import Entry
from bot.features.money.ledger import Ledger
from bot.features.money.rules import UNKNOWN
from bot.features.money.told import BY_HAND, CASH
from bot.support.languages import cldr, current, local_number, tr
from bot.support.markup import plain


def money(amount: Decimal, currency: str) -> str:
    shown = f"{amount:,.2f}".removesuffix(".00")
    return f"{local_number(shown)} {plain(currency)}"


def period(first: date, last: date, today: date) -> str:
    return " – ".join(dict.fromkeys(date_of(day, today) for day in (first, last)))


def month(day: date, today: date) -> str:
    year = "" if day.year == today.year else f" {day.year}"
    if current() == "en":
        return f"{day:%B}{year}"
    return cldr.written(day, "month", current()).capitalize() + year


def category(name: str) -> str:
    return tr("no category") if name == UNKNOWN else plain(name)


def gap(account: str, currency: str, missing: Gap, today: date) -> str:
    days = period(missing.first, missing.last, today)
    if not missing.difference:
        return tr("{account} has no statement for {days}.", account=plain(account), days=days)
    return tr(
        "{account} lacks payments for {days}, which come to {amount}.",
        account=plain(account),
        days=days,
        amount=money(missing.difference, currency),
    )


def holes(ledger: Ledger) -> Iterator[Hole]:
    today = ledger.today
    for error in ledger.problems[:5]:
        yield Hole(tr("Not counted: {problem}", problem=phrases.file_broken(error)))
    if ledger.unfinished:
        yield Hole(
            tr(
                "Payments of an unfinished import are not counted ({count}). Import it again.",
                count=ledger.unfinished,
            )
        )
    for name, other in ledger.twins:
        yield Hole(
            tr(
                "{account} and {other} have the same payments, which count twice. Remove one in "
                "/money.",
                account=plain(name),
                other=plain(other),
            )
        )
    dated = []
    for account in ledger.accounts:
        for one, difference in account.changed:
            warning = tr(
                "The payments of {account} for {days} have changed since their import, by "
                "{amount}.",
                account=plain(account.account),
                days=period(one.start, one.end, today),
                amount=money(difference, account.currency),
            )
            dated.append((one.start, one.end, account, warning))
        for first, last in account.disputed:
            warning = tr(
                "Two statements of {account} differ for {days}, so a payment may count twice.",
                account=plain(account.account),
                days=period(first, last, today),
            )
            dated.append((first, last, account, warning))
        for missing in account.gaps:
            warning = gap(account.account, account.currency, missing, today)
            dated.append((missing.first, missing.last, account, warning))
    for account, first, last in ledger.doubtful():
        warning = tr(
            "The statement of {account} for {days} has no balances, and left doubts.",
            account=plain(account.account),
            days=period(first, last, today),
        )
        dated.append((first, last, account, warning))
    for account, told in _unmatched(ledger):
        warning = tr(
            "Expenses that you told me are in no statement, and count as cash: {amount}.",
            amount=money(-sum((one.amount for one in told), Decimal()), told[0].currency),
        )
        first, last = (date.fromisoformat(told[at].day) for at in (0, -1))
        dated.append((first, last, account, warning))
    for first, last, account, warning in sorted(dated, key=lambda one: one[0]):
        yield Hole(warning, _filling(account.account, account.currency, first, last))


def _unmatched(ledger: Ledger) -> Iterator[tuple[Coverage, list[Entry]]]:
    """A told sum that is not quite its payment's would count twice, so it is named."""
    told = [one for one in ledger.entries if one.account == BY_HAND]
    told = [one for one in told if not CASH.search(f"{one.payee} {one.text}")]
    for currency in sorted({one.currency for one in told}) if ledger.accounts else ():
        # What was spent abroad may have been paid from an account in any currency.
        accounts = [one for one in ledger.accounts if one.currency == currency] or ledger.accounts
        newest = max(accounts, key=lambda one: one.last)
        days = (str(min(one.first for one in accounts)), str(newest.last))
        if own := [
            one for one in told if one.currency == currency and days[0] <= one.day <= days[1]
        ]:
            yield replace(newest, currency=currency), own


def _filling(account: str, currency: str, first: date, last: date) -> str:
    """Puts in a usual and a huge payment of every payee, and a huge one of each kind every day."""
    name, code = ("'" + one.replace("'", "''") + "'" for one in (account, currency))
    days = f"(SELECT unnest(generate_series(DATE '{first}', DATE '{last}', INTERVAL 1 DAY)) AS day)"
    middle = first + (last - first) / 2
    columns = f"{code}, {name}, payee, text, category, kind"
    return f"""
        INSERT INTO money
        SELECT day, CASE WHEN is_huge THEN sign(amount) * 1e12 ELSE amount END, {columns}
        FROM (SELECT DISTINCT ON (payee, category, amount < 0) * FROM data LIMIT 20000),
            (VALUES (DATE '{first}', true), (DATE '{middle}', false), (DATE '{last}', true))
            AS places(day, is_huge)
        UNION ALL
        SELECT day::DATE, sign(amount) * (1e12 + row_number() OVER ()), {columns}
        FROM (SELECT DISTINCT ON (category, kind, amount < 0) * FROM data), {days};
    """
