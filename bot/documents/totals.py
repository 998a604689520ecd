"""Tells totals, balances and footnotes from payments, by their words and their place."""

import calendar
import re
from collections.abc import Iterator
from datetime import date
from decimal import Decimal
from typing import Literal

from bot.documents import cells
from bot.documents.cells import Row
from workspaces.text import fold

Numbered = list[tuple[int, Row]]
"""Each row comes with its number in the file."""

_NAMED = 5
_MOST_SUMS = 60
_TOTAL = re.compile(
    r"\b((grand |sub-?)?totals?|sum|celkem|(mezi)?soucet|suma|razem|lacznie|ogolem|summe|gesamt"
    r"|итого|всего)\b|合计|合計"
)
_BALANCE = re.compile(
    r"\b(balance|zustatek|saldo|kontostand|остаток|(brought|carried) forward)\b|saldo$|余额"
)
# With a date, only these: a shop may be called New Balance, and a payment Balance transfer.
_DATED_BALANCE = re.compile(
    r"((opening|closing|starting|beginning|ending|final|available) )?balance( as of.*)?"
    r"|(balance )?(brought|carried) forward|((pocatecni|konecny) )?zustatek|kontostand"
    r"|saldo( poczatkowe| koncowe)?|anfangssaldo|endsaldo|(входящии|исходящии) остаток"
)
# A wallet's export says under such a name that a payment was made from its balance.
_SOURCE_NAME = re.compile(
    r"(?i)(funding |payment )?(source|method)|paid (from|with|by)|destination"
)
# Looked for first, since folding every cell of a long table would take seconds.
_HINT = re.compile(
    r"(?i)tot|sum|celk|sou[čc]|raz|cznie|og[óo]|ges|итог|всег|合|bal|st[ae]|sald|оста|forw"
)


def without(
    rows: Numbered, day: int | None, header: list[str]
) -> tuple[Numbered, Numbered, Numbered]:
    """Returns the payments, the rows that are left out, and those payments that may be none.

    `day` is the dates' column.
    """
    last_dated = next((n for n, row in reversed(rows) if _is_dated(row, day)), 0)
    last = last_dated or (rows[-1][0] if rows else 0)
    hinted = _hinted(rows)
    sources = {at for at, name in enumerate(header) if _SOURCE_NAME.fullmatch(name)}
    kept = Numbered()
    left_out = Numbered()
    doubtful = Numbered()
    for number, row in rows:
        verdict = "in"
        if (
            number >= last
            or (hinted and not hinted.isdisjoint(row))
            or (day is not None and row[day] == "")
        ):
            may_add = len(left_out) + len(doubtful) < _MOST_SUMS or number >= last
            skipped = sources if _is_dated(row, day) else ()
            words = ["" if at in skipped else cell for at, cell in enumerate(row)]
            verdict = _judge(words, day, kept if may_add else [], number - last)
        (left_out if verdict == "out" else kept).append((number, row))
        if verdict == "doubt":
            doubtful.append((number, row))
    return kept, left_out, doubtful


def listed(title: str, rows: Numbered) -> list[str]:
    """Returns a note that names the last of the rows, or none if there are no rows."""
    named = "; ".join(f"row {number} ({shown(row)})" for number, row in rows[-_NAMED:])
    return [f"{title} ({len(rows)}): {named}."] if rows else []


def names_a_total(row: Row) -> bool:
    return any(_TOTAL.search(label) or _BALANCE.search(label) for label in _labels(row))


def names_a_balance(row: Row) -> bool:
    return any(map(_BALANCE.search, _labels(row)))


def ends_a_month(day: date) -> bool:
    return day.day == calendar.monthrange(day.year, day.month)[1]


def has_values(row: Row) -> bool:
    return any(cells.number(cell) or cells.moment(cell) for cell in row if cell != "")


def shown(row: Row) -> str:
    return " ".join(" ".join(map(str, row)).split())[:120]


def _judge(row: Row, day: int | None, above: Numbered, past: int) -> Literal["in", "out", "doubt"]:
    """`past` counts the rows since the last dated one, or with no dates since the last of all."""
    labels = _labels(row)
    says_total = any(map(_TOTAL.search, labels))
    if _is_dated(row, day):
        is_total = past == 0 and says_total and _is_sum(row, above)
        if is_total or any(map(_DATED_BALANCE.fullmatch, labels)):
            return "out"
        is_last = past == 0 and any(map(_TOTAL.fullmatch, labels))
        days = cells.named_moment(row[day or 0]).values()
        return "doubt" if is_last or (says_total and any(map(ends_a_month, days))) else "in"
    if not has_values(row):
        return "out" if past > 0 else "in"
    if any(_TOTAL.fullmatch(label) or _DATED_BALANCE.fullmatch(label) for label in labels):
        return "out"
    says_balance = day is not None and any(map(_BALANCE.search, labels))
    if past > 0 and (says_total or says_balance or ":" in str(row[day or 0])):
        return "out"
    is_unnamed = past >= 0 and "" in row and all(cells.number(cell) for cell in row if cell != "")
    if (says_total or is_unnamed) and _is_sum(row, above):
        return "out"
    return "doubt" if says_total or says_balance or past > 0 else "in"


def _labels(row: Row) -> list[str]:
    return [
        fold(cell).strip(" :*#") for cell in row if isinstance(cell, str) and 1 < len(cell) < 50
    ]


def _is_dated(row: Row, day: int | None) -> bool:
    return day is not None and bool(cells.named_moment(row[day]))


def _hinted(rows: Numbered) -> set[str]:
    # Columns of amounts have a value for each row, and would take long to look through.
    columns = zip(*(row for _, row in rows), strict=True)
    worded = (column for column in columns if not all(map(cells.number, column[:50])))
    return {c for column in worded for c in set(column) if isinstance(c, str) and _HINT.search(c)}


def _is_sum(row: Row, above: Numbered) -> bool:
    """Says whether one of its numbers is the sum of the last rows above it, or of one sign's."""
    for at, cell in enumerate(row):
        found = cells.number(cell)
        if found is None:
            continue
        for mark, total in found.readings.items():
            if Decimal(total) and Decimal(total) in _sums(above, at, mark):
                return True
    return False


def _sums(rows: Numbered, at: int, mark: str) -> Iterator[Decimal]:
    numbers = (cells.number(row[at]) for _, row in reversed(rows))
    values: list[Decimal] = []
    total = Decimal()
    for one in filter(None, numbers):
        values.append(Decimal(one.readings.get(mark, "0")))
        total += values[-1]
        if len(values) > 1:
            yield total
    for sign in (1, -1):
        same = [value for value in values if value * sign > 0]
        if len(same) > 1:
            yield sum(same, Decimal())
