"""The books as tables for `query_table`. Each is made in a child process."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from decimal import Decimal
from operator import attrgetter

from bot.core.time_words import date_of
from bot.documents import packed_table
from bot.documents.base import Column, Hole, Table
from bot.features.money import forecast, ledger, recurring, wording
from bot.features.money.categories import INCOME, SPENDING
from bot.features.money.entries import Entry
from bot.features.money.ledger import Ledger, Scope
from bot.features.money.names import payee_key
from bot.features.money.records import CHECKED
from bot.features.money.rules import TRANSFER, UNKNOWN
from bot.features.money.scenario import HOW, Scenario
from bot.features.money.told import BY_HAND
from bot.support import languages
from bot.support.languages import tr

_MONEY = "DECIMAL(18,2)"
_KINDS = (
    "`kind` is spending, income or transfer. Spending is -sum(amount) WHERE kind = 'spending', "
    "which a refund lowers. A transfer between own accounts is neither."
)


def make(table: Callable[[Ledger], Table], scope: Scope, language: str) -> Table:
    languages.follow(lambda: language)
    books = ledger.load(scope)
    made = table(books)
    made.notes += _coverage(books)
    if scope.hidden:
        made.notes.append("Some statements are private to another advisor, and are left out.")
    # Only the payments' own table can show whether a hole bears on an answer.
    found = wording.holes(books)
    made.holes += found if table is payments else (Hole(one.warning) for one in found)
    return made


def payments(books: Ledger) -> Table:
    entries = books.entries
    amounts = list(map(str, map(attrgetter("amount"), entries)))
    whole = "\n".join(amounts)
    is_finer = "E" in whole or re.search(r"\.\d\d\d", whole)
    kind = "DECIMAL(28,8)" if is_finer else _MONEY
    columns = [
        Column("date", "DATE", [one.day for one in entries]),
        Column("amount", kind, amounts),
    ]
    for name in ("currency", "account", "payee", "text", "category", "kind"):
        values = list(map(attrgetter(name), entries))
        columns.append(Column(name, "VARCHAR", values, has_no_null=True))
    table = Table("money", columns, [_KINDS], apart="currency")
    if books.maybe_transfers:
        table.notes.append(
            f"Amounts that left one account as they reached another: {books.maybe_transfers}. They "
            "count as spending and income unless `categorize` makes them a transfer."
        )
    if BY_HAND in columns[3].values:
        table.notes.append(f"The account '{BY_HAND}' has told expenses that no statement shows.")
    return table


def packed_account(name: str, scope: Scope, language: str) -> bytes:
    """Packs one account's payments from statements, with no category."""
    languages.follow(lambda: language)
    whole = ledger.load(scope)
    entries = [one for one in whole.entries if one.account == name and one.statements]
    books = Ledger(whole.today, entries, [one for one in whole.accounts if one.account == name])
    table = payments(books)
    table.columns = [one for one in table.columns if one.name != "category"]
    table.notes += _coverage(books)
    table.holes += wording.holes(books)
    if whole.problems or whole.unfinished:
        table.holes.append(Hole(tr("Some of its owner's payments could not be counted.")))
    return packed_table.pack(table)


def repeating(books: Ledger) -> Table:
    rows = (
        (
            *(one.payee, one.amount, one.currency, one.rhythm.name, one.days[-1]),
            *(None if one.has_stopped else one.next, one.before, one.changed_on),
            "stopped" if one.has_stopped else "risen" if one.has_risen else "active",
            *(one.category, one.account),
        )
        for one in recurring.find(books)
    )
    kinds = {
        **{"payee": "", "amount": _MONEY, "currency": "", "every": "", "last": "DATE"},
        **{"next": "DATE", "amount_before": _MONEY, "changed_on": "DATE", "status": ""},
        **{"category": "", "account": ""},
    }
    table = _table("recurring", kinds, rows)
    table.notes += ["A monthly payment is listed only once the books have it three times."]
    return table


def unknown(books: Ledger) -> Table:
    kinds = {"payee": "", "total": _MONEY, "currency": "", "payments": "BIGINT", "text": ""}
    rows = (
        (own[0].payee, total, own[0].currency, len(own), own[-1].text)
        for total, own in unknown_payees(books.entries)
    )
    return _table("unknown", kinds, rows)


def unknown_payees(entries: Iterable[Entry]) -> list[tuple[Decimal, list[Entry]]]:
    """Returns each payee that has no category, with its total, the largest first."""
    groups = defaultdict(list)
    for entry in entries:
        if entry.category in ("", UNKNOWN):
            groups[payee_key(entry.payee, entry.text), entry.currency].append(entry)
    found = [(sum((one.amount for one in own), Decimal()), own) for own in groups.values()]
    return sorted(found, key=lambda pair: -abs(pair[0]))


def ahead(scenario: Scenario, books: Ledger) -> Table:
    made = forecast.make(books, scenario)
    flows = (INCOME, SPENDING, TRANSFER)
    sums = dict.fromkeys((*flows, "balance", "lowest"), _MONEY)
    rows = (
        (
            *(one.first, one.currency),
            *(f"{one.flows[kind]:.2f}" for kind in flows),
            *(f"{one.balance:.2f}", f"{one.lowest:.2f}"),
        )
        for one in made.months
    )
    table = _table("forecast", {"month": "DATE", "currency": "", **sums}, rows)
    table.notes += ["`balance` is at the month's end. Tell the person what it assumes:"]
    table.notes += [" ".join(made.assumptions), scenario.in_words if scenario.changes else HOW]
    for one in made.basis:
        basis = tr(
            "The forecast assumes {balance} on {day}, and that a usual month brings {earned} "
            "and costs {spent}.",
            balance=wording.money(one.balance or Decimal(), one.currency),
            day=date_of(one.start, books.today),
            spent=wording.money(round(0 - one.monthly[SPENDING], 0), one.currency),
            earned=wording.money(round(one.monthly[INCOME], 0), one.currency),
        )
        table.holes.append(Hole(basis))
    return table


def _table(name: str, kinds: dict[str, str], rows: Iterable[Sequence[object]]) -> Table:
    listed = list(rows)
    columns = [
        Column(
            title, kind or "VARCHAR", ["" if row[at] is None else str(row[at]) for row in listed]
        )
        for at, (title, kind) in enumerate(kinds.items())
    ]
    return Table(name, columns, [], apart="currency", is_shown_whole=True)


def _coverage(books: Ledger) -> Iterator[str]:
    covered = []
    for one in books.accounts:
        balance = "" if one.balance is None else f", balance {one.balance}"
        unchecked = sum(statement.proof != CHECKED for statement in one.imports)
        proof = f", unchecked statements: {unchecked}" if unchecked else ""
        covered.append(f"{one.account} ({one.currency}) {one.first} to {one.last}{balance}{proof}")
    yield f"The books cover only: {'; '.join(covered) or 'no statement yet'}."
