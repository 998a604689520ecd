"""Holds a typed table against its own figures, so that a sum of it is right or has a note."""

import re
from decimal import Decimal

from bot.documents import balances, cells, signs, sums, totals
from bot.documents.balances import RunningBalance
from bot.documents.base import Column
from bot.documents.layout import Layout
from bot.documents.totals import Numbered

_NAMED = 5
CURRENCY_NAME = re.compile(
    r"(?i)currency|\b(ccy|měna|waluta|devise|moneda|валюта)\b|währung|币种|币别|货币|币符号"
)
STATUS_NAME = re.compile(r"(?i)status|\b(state|stav|stan|статус)\b|状态")
UNPAID = re.compile(
    r"(?i)revert|declin|denied|reject|fail|cancel|pending|zamítn|zrušen|čekaj|odrzuc|anulowan"
    r"|oczekuj|abgelehnt|storn|vorgemerkt|отклон|отмен|失败|关闭"
)


def mend(columns: list[Column], layout: Layout) -> list[str]:
    """Gives amounts their signs and takes totals out, in place. Returns notes on all of it."""
    running = balances.find(columns)
    notes = signs.give(columns, running)
    if notes:
        running = balances.find(columns)
    amounts = [column for column in columns if column.is_number]
    if running:
        amounts = [one for one in (running.amount, running.debit) if one]
    around = [*layout.above[:30], *layout.left_out[:1]]
    verdicts = sums.find(columns, amounts, _figures(around))
    if running and (verdicts.totals or verdicts.doubts):
        # What moves the balance by its own amount is a payment.
        moving = {at for at, change, paid in running.steps() if change == paid != 0}
        verdicts.totals -= moving
        verdicts.doubts -= moving
    for title, places in (
        ("Left out as totals or balances, since the other rows add up to them", verdicts.totals),
        ("Counted, but equal to a sum of rows above, so check for a total", verdicts.doubts),
    ):
        notes += totals.listed(title, [layout.rows[at] for at in sorted(places)])
    if verdicts.may_open_with_balance:
        notes += totals.listed("Counted, but perhaps the opening balance", layout.rows[:1])
    judged = {layout.rows[at][0] for at in verdicts.totals | verdicts.doubts}
    doubtful = [pair for pair in layout.doubtful if pair[0] not in judged]
    notes += totals.listed("Counted, but perhaps no payments, so check", doubtful)
    rows = layout.rows
    if verdicts.totals:
        layout.summed = [rows[at] for at in sorted(verdicts.totals)]
        rows = [row for at, row in enumerate(rows) if at not in verdicts.totals]
        for column in columns:
            column.values = [v for at, v in enumerate(column.values) if at not in verdicts.totals]
    if running:
        notes += _breaks(running, rows)
    else:
        notes += _against_balances(amounts, layout.left_out)
    return notes + _undated(columns, rows) + _unpaid(columns)


def mixed_currencies(columns: list[Column], said: list[str]) -> list[str]:
    """Names each column of several currencies, unless a note in `said` groups by it already."""
    if not any(column.is_number for column in columns):
        return []
    notes = []
    for column in columns:
        if not column.is_text or any(f'Group by "{column.name}"' in note for note in said):
            continue
        values = set(column.values) - {""}
        if len(values) > 1 and (CURRENCY_NAME.search(column.name) or _are_currencies(values)):
            listed = ", ".join(value[:20] for value in sorted(values)[:_NAMED])
            notes.append(f'"{column.name}" has several currencies ({listed}). Group by it.')
    return notes


def _are_currencies(values: set[str]) -> bool:
    are_codes = all(re.fullmatch("[A-Z]{3,5}", one) or cells.is_currency(one) for one in values)
    return are_codes and any(map(cells.is_currency, values))


def _figures(rows: Numbered) -> set[Decimal]:
    numbers = filter(None, (cells.number(cell) for _, row in rows for cell in row))
    return {Decimal(reading) for number in numbers for reading in number.readings.values()}


def _breaks(running: RunningBalance, rows: Numbered) -> list[str]:
    breaks = running.breaks()
    if not breaks:
        return []
    named = ", ".join(str(rows[at][0]) for at in breaks[:_NAMED])
    return [
        f'The balance in "{running.balance.name}" does not follow from the amounts '
        f"({len(breaks)}), at row {named}. A row may be missing, repeated or no payment. "
        "Tell the person."
    ]


def _against_balances(amounts: list[Column], left_out: Numbered) -> list[str]:
    """Checks that the payments lead from the first balance that was left out to the last."""
    stated = [pair for pair in left_out if totals.names_a_balance(pair[1]) and _figures([pair])]
    if len(stated) < 2 or not amounts:
        return []
    paid = [abs(sum(column.numbers(), Decimal())) for column in amounts]
    paid += [abs(one - other) for one in paid for other in paid]
    changes = {abs(a - b) for a in _figures(stated[:1]) for b in _figures(stated[1:])}
    if changes & (set(paid) - {0}) or (changes == {0} and not any(paid)):
        return []
    return [
        f"The balance does not follow: the rows do not lead from row {stated[0][0]} to row "
        f"{stated[-1][0]}. A row may be missing, or have the wrong sign. Tell the person."
    ]


def _undated(columns: list[Column], rows: Numbered) -> list[str]:
    """A question about a month would pass over such rows."""
    days = [column for column in columns if column.is_date]
    amounts = [column for column in columns if column.is_number]
    if not days or "" not in days[0].values:
        return []
    undated = [
        row
        for at, row in enumerate(rows)
        if not any(day.values[at] for day in days) and any(one.values[at] for one in amounts)
    ]
    return totals.listed("Counted, but with no date, and so in no period", undated)


def _unpaid(columns: list[Column]) -> list[str]:
    """Some banks list a declined payment with its amount, like any other."""
    notes = []
    has_money = any(column.looks_like_money for column in columns)
    for column in columns:
        if has_money and column.is_text and STATUS_NAME.search(column.name):
            states = sorted(filter(UNPAID.search, set(column.values)))[:_NAMED]
            listed = ", ".join(state[:30] for state in states)
            if states:
                notes.append(f'Rows whose "{column.name}" is {listed} are counted. Filter by it.')
    return notes
