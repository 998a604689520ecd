"""A bank's CSV or workbook as statements."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from datetime import date
from decimal import Decimal
from pathlib import Path

from bot.documents import cells, checks, tables
from bot.documents.banks import hints as hinting
from bot.documents.banks import labels, roles, running
from bot.documents.banks.hints import Hints
from bot.documents.banks.roles import Roles
from bot.documents.banks.running import Step
from bot.documents.base import Table
from bot.documents.query import Choices
from bot.documents.statements.base import Balance, Payment, Statement, Unclear
from common.text import Text
from workspaces.text import FileError, fold

_MOST_ACCOUNTS = 8
_DOUBTS = ("Counted, but", "Left out as totals or", "Only some of", "Row ")
ALL_IN = Text("Nearly all of it is money in. If these are a card's purchases, say so.")


def read(
    data: bytes, path: Path, told: Hints, known: Mapping[str, str], usual_first: str
) -> list[Statement]:
    """`known` has the reading of each layout that has come before. Raises FileError or Unclear."""
    found = tables.load(data, path, Choices(usual_first=usual_first))
    main = next((one for one in found if any(c.is_date for c in one.columns)), found[0])
    layout = _layout_of(main)
    hints = {**hinting.parse(known.get(layout, "")), **told}
    if "amount" in told:
        hints = {key: value for key, value in hints.items() if key not in ("out", "in")}
    guessed = [one for table in found for one in table.columns if one.is_guessed]
    if guessed and ("dates" in hints or "decimal_mark" in hints):
        first = hints.get("dates", "").removesuffix("_first")
        mark = {"point": ".", "comma": ","}.get(hints.get("decimal_mark", ""), "")
        found = tables.load(data, path, Choices(first, mark, usual_first))
    statements: list[Statement] = []
    for table in found:
        try:
            if _layout_of(table) == layout and table.size:
                statements += _statements(table, path, hints)
        except Unclear as error:
            raise Unclear(f"{error}\n{tables.describe([table])}") from None
    if not statements:
        raise FileError(path, Text("holds no statement. Export it again."))
    for table in found:
        is_dated = any(one.is_date for one in table.columns)
        if is_dated and table.size and _layout_of(table) != layout:
            statements[0].doubts.append(Text("The sheet {name} is left out.", name=table.name))
    return [replace(one, layout=layout, reading=hinting.written(hints)) for one in statements]


def _layout_of(table: Table) -> str:
    """Reading adds columns to some files of a bank and not to others."""
    added = re.compile(r".* (as written|side|currency|unsigned)")
    names = [name for name in table.names if not added.fullmatch(name)]
    return "t" + hashlib.sha256(ascii(names).encode()).hexdigest()[:7]


def _statements(table: Table, path: Path, hints: dict[str, str]) -> Iterator[Statement]:
    """Adds to `hints` what the file shows about its bank's layout."""
    found = roles.find(table, hints)
    _require_one_reading(found, table)
    if found.date.way:
        hints["dates"] = f"{found.date.way}_first"
    if found.status and _moves_the_balance(found, table, hints):
        found.status = None
    around = "\n".join(" ".join(map(str, row)) for row in table.around)
    named = cells.currency_code(hints.get("currency", "")) if not found.currency else ""
    usual = named or _currency(found, around)
    groups = defaultdict(list)
    for at in _payment_rows(found, table, path):
        written = found.currency.values[at] if found.currency else ""
        currency = cells.currency_code(written) or fold(written).upper()[:10]
        groups[found.account.values[at] if found.account else "", currency or usual].append(at)
    # A column of many numbers has the other party's account.
    accounts = {account for account, _ in groups}
    are_names = len(accounts) <= _MOST_ACCOUNTS and all(
        re.match(r"[^\W\d]{3}", a) for a in accounts
    )
    if len(accounts) > 1 and not (found.balance or are_names):
        regrouped = defaultdict[tuple[str, str], list[int]](list)
        for (_, currency), rows in groups.items():
            regrouped["", currency] += rows
        groups = regrouped
    for (account, currency), rows in groups.items():
        steps, run = _steps(found, table, sorted(rows), hints)
        statement = Statement(account or labels.account_in(around))
        statement.payments = [
            _payment(found, at, step, currency)
            for at, step in zip(sorted(rows), steps, strict=True)
        ]
        if run and run.breaks:
            problem = Text(
                "does not add up: the balance in row {row} is off by {difference:,.2f}.",
                row=run.breaks[0][0],
                difference=float(run.breaks[0][1]),
            )
            raise FileError(path, problem)
        if run:
            statement.closing = Balance(None, run.closing, currency)
        if run and sum(step.balance is not None for step in steps) > 1:
            statement.opening = Balance(None, run.opening, currency)
        if len(groups) == 1:
            _add_stated(statement, table, currency)
        days = [step.day for step in steps]
        if period := labels.period_in(around, found.date.way or "day", days):
            statement.first, statement.last = period
        _settle_signs(statement, found, table, hints)
        if not (statement.opening and statement.closing):
            statement.doubts += [note for note in table.notes if note.startswith(_DOUBTS)]
            statement.doubts += _without_amount(found, table)[:1]
        yield statement


def _moves_the_balance(found: Roles, table: Table, hints: Hints) -> bool:
    """Says whether the balance counts every row, as a wallet's does with a pending deposit."""
    rows = [at for at, day in enumerate(found.date.values) if day]
    if not (found.balance and rows and all(found.balance.values[at] for at in rows)):
        return False
    run = _steps(found, table, rows, hints)[1]
    return run is not None and not run.breaks and len(rows) > 1


def _require_one_reading(found: Roles, table: Table) -> None:
    if found.date.is_guessed:
        days = sorted(date.fromisoformat(value[:10]) for value in set(found.date.values) - {""})
        # Read the wrong way, the days of one month would lie a month apart.
        is_one_month = days[0].replace(day=1) == days[-1].replace(day=1)
        if not (is_one_month and days[0] != days[-1]):
            raise Unclear(f'The dates in "{found.date.name}" can be read two ways.')
    if any(one.is_guessed for one in found.sources):
        raise Unclear("It is unclear which decimal mark the amounts have.")
    if not found.has_sides and f"{found.sources[0].name} unsigned" in table.names:
        raise Unclear("Some rows do not show whether they are money in or money out.")


def _currency(found: Roles, around: str) -> str:
    amount = found.sources[0]
    named = cells.currencies_in(f"{amount.unit} {amount.name}") or cells.currencies_in(around)
    return named[0] if len(set(named)) == 1 else "$" if amount.unit == "$" else ""


def _payment_rows(found: Roles, table: Table, path: Path) -> Iterator[int]:
    """Leaves out the rows that move no money, and those that the bank has not booked."""
    unread = {number for one in found.sources for number in one.unread}
    for at, number in enumerate(table.row_numbers):
        if found.status and checks.UNPAID.search(found.status.values[at]):
            continue
        has_day = bool(found.date.values[at])
        words = [found.date.unread.get(number, ""), *(one.values[at] for one in table.columns)]
        if not has_day and any(map(checks.UNPAID.search, words)):
            continue
        if number in unread or (found.amounts[at] and not has_day):
            problem = Text("has a date or an amount that cannot be read in row {row}.", row=number)
            raise FileError(path, problem)
        if has_day and (found.amounts[at] or (found.fee and found.fee.values[at].strip("-0."))):
            yield at


def _without_amount(found: Roles, table: Table) -> list[str]:
    """With no balances, nothing shows whether such a row is a remark or a payment."""
    sources = [*found.sources, *([found.fee] if found.fee else [])]
    return [
        Text("Row {row} has a date but no amount, and is left out.", row=number)
        for at, number in enumerate(table.row_numbers)
        if found.date.values[at]
        and not any(one.values[at] for one in sources)
        and not (found.status and checks.UNPAID.search(found.status.values[at]))
    ]


def _steps(
    found: Roles, table: Table, rows: list[int], hints: Hints
) -> tuple[list[Step], running.Run | None]:
    """The balance shows whether a fee is part of the amount, and whether it is itself a debt."""

    def steps(has_fee: bool, sign: int) -> list[Step]:
        fees = found.fee.numbers() if found.fee and has_fee else [Decimal()] * table.size
        stated = found.balance.values if found.balance else [""] * table.size
        return [
            Step(
                date.fromisoformat(found.date.values[at][:10]),
                (found.amounts[at] or Decimal()) - abs(fees[at]),
                Decimal(stated[at]) * sign if stated[at] else None,
                table.row_numbers[at],
            )
            for at in rows
        ]

    fees = [True] if found.fee and "fee" in hints else [False, True] if found.fee else [False]
    readings = [steps(has_fee, sign) for sign in (1, -1) for has_fee in fees]
    runs = [(one, running.follow(one)) for one in readings]
    if len(fees) > 1 and runs[0][1] is None and found.fee:
        raise Unclear(f'Is "{found.fee.name}" paid on top of the amount? If not, say fee=none.')
    return min(runs, key=lambda pair: len(pair[1].breaks) if pair[1] else 0)


def _payment(found: Roles, at: int, step: Step, currency: str) -> Payment:
    payee = found.payee.values[at] if found.payee else ""
    texts = dict.fromkeys(one.values[at] for one in found.texts)
    text = " ".join(one for one in texts if one and one != payee)
    return Payment(step.day, step.amount, currency, payee, text)


def _add_stated(statement: Statement, table: Table, currency: str) -> None:
    """Takes the balances that stand above or below the table."""
    mark = next((one.way for one in table.columns if one.is_number and one.way), ".")
    stated = {}
    for row in table.around:
        for name, label in (("opening", labels.OPENING), ("closing", labels.CLOSING)):
            at = next((n for n, cell in enumerate(row) if label.search(fold(str(cell)))), None)
            if at is None:
                continue
            after = [str(row[at]).rpartition(":")[2].strip(), *row[at + 1 :]]
            if number := next(filter(None, map(cells.number, after)), None):
                value = Decimal(number.readings.get(mark) or next(iter(number.readings.values())))
                stated[name] = Balance(None, value, currency)
    statement.opening = stated.get("opening", statement.opening)
    statement.closing = stated.get("closing", statement.closing)
    if statement.gap and statement.opening and statement.closing:
        as_debt = _mirrored_balances(statement)
        if not as_debt.gap:
            statement.opening = as_debt.opening
            statement.closing = as_debt.closing


def _mirrored_balances(statement: Statement) -> Statement:
    opening, closing = (
        one and replace(one, amount=-one.amount) for one in (statement.opening, statement.closing)
    )
    return replace(statement, opening=opening, closing=closing)


def reverse(statement: Statement) -> None:
    """Turns every sign, for a card's statement on which a purchase and a debt are positive."""
    mirrored = _mirrored_balances(statement)
    statement.opening = mirrored.opening
    statement.closing = mirrored.closing
    statement.payments = [
        replace(one, amount=one.amount and -one.amount) for one in statement.payments
    ]


def is_mostly_in(statement: Statement) -> bool:
    came_in = sum((one.amount or 0) > 0 for one in statement.payments)
    return came_in > 1 and came_in * 4 >= len(statement.payments) * 3


def _settle_signs(statement: Statement, found: Roles, table: Table, hints: Hints) -> None:
    if hints.get("signs") == "reversed":
        reverse(statement)
        if is_mostly_in(statement):
            statement.doubts.append(ALL_IN)
    is_told = found.has_sides or any("takes its sign from" in note for note in table.notes)
    if "signs" in hints or is_told:
        return
    has_marks = any("tells money in from money out" in note for note in table.notes)
    is_card = any(re.search(r"(?i)\b(card|kart[ay])\b", name) for name in table.names)
    if has_marks or (is_mostly_in(statement) and (is_card or len(statement.payments) > 4)):
        raise Unclear(
            "Nearly all amounts are positive. If spending is positive here, say signs=reversed; if "
            "it really is money in, signs=as_written; if a column tells, side and out_mark."
        )
    if is_mostly_in(statement):
        statement.doubts.append(ALL_IN)
