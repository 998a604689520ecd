"""A PDF as a statement. Of all the ways to read its columns, it takes the one that adds up."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from itertools import combinations
from pathlib import Path

from bot.documents import cells, pdf
from bot.documents.banks import hints as hinting
from bot.documents.banks import labels, printed_days, printed_list, tabular
from bot.documents.banks.hints import Hints
from bot.documents.banks.printed_lines import Figure, Line, line_of, run_on_line_of
from bot.documents.banks.printed_rows import Printed, Row, gather
from bot.documents.base import Word
from bot.documents.statements.base import Balance, Payment, Statement, Unclear
from common.text import Text
from workspaces.text import FileError, fold

_MOST_COLUMNS = 6
_NO_BALANCES = Text("has no balances by which to check it. Ask the bank for a CSV.")
Span = tuple[float, float]


@dataclass(frozen=True)
class _Way:
    """One way to read the columns, each of which is given by its place."""

    amount: Span
    out: Span | None
    """If money out has a column of its own, this is it, and `amount` is money in."""
    balance: Span | None
    unsigned: str
    """An amount with no sign is `in`, is `out`, or goes the way that the `balance` does.

    With `debt`, it raises the balance, which one that is marked as a credit lowers. With `section`,
    it goes by the heading that it stands under.
    """


@dataclass
class _Reading:
    way: _Way
    payments: list[tuple[Row, Decimal]]
    opening: Decimal
    closing: Decimal
    breaks: list[tuple[int, Decimal]]
    checks: int
    """So many of the printed balances follow."""


def read(
    data: bytes, path: Path, told: Hints, known: Mapping[str, str], language: str, usual_first: str
) -> Statement:
    """Where it has balances, its payments must lead from one to the next.

    Raises FileError or Unclear.
    """
    pages = list(pdf.placed_words(data, path, language))
    is_scan = any(by_ocr for _, by_ocr in pages)
    lines, printed, reading = _laid_out([page for page, _ in pages], path, is_scan)
    layout = "p" + hashlib.sha256(ascii(_headings(printed)).encode()).hexdigest()[:7]
    hints = {**hinting.parse(known.get(layout, "")), **told}
    head = "\n".join(line.text for line in printed.head if not line.figures or not line.day)
    whole = "\n".join(line.text for line in lines)
    rows = [row for row, _ in reading.payments]
    days, way = printed_days.of(rows, head, whole, hints, is_scan, path, usual_first)
    named = Counter(cells.currencies_in(head)).most_common(1)
    currency = cells.currency_code(hints.get("currency", "")) or (named[0][0] if named else "")
    currency = currency or ("$" if "$" in whole else "")
    statement = Statement(labels.account_in(head), layout=layout, reading=hinting.written(hints))
    if reading.checks:
        statement.opening = Balance(None, reading.opening, currency)
        statement.closing = Balance(None, reading.closing, currency)
    statement.payments = [
        _payment(row, day, amount, currency)
        for (row, amount), day in zip(reading.payments, days, strict=True)
    ]
    statement.first, statement.last = labels.period_in(head, way, days) or (None, None)
    if is_scan:
        statement.doubts.append(Text("It is a scan, so a name or a day may be misread."))
    if reading.checks:
        _settle_signs(statement, reading.way, printed, head, hints)
    elif hints.get("signs") == "reversed":
        tabular.reverse(statement)
    elif "signs" not in hints and _may_be_a_card(statement, head):
        raise Unclear("If spending is positive in it, say signs=reversed, or else as_written.")
    return statement


def _laid_out(
    pages: list[list[list[Word]]], path: Path, is_scan: bool
) -> tuple[list[Line], Printed, _Reading]:
    """Tries columns, and then run-on lines. Of two refusals, that of more rows is the truer."""
    refusals = [(False, 0, FileError(path, Text("holds no statement. Export it again.")))]
    for as_line in (line_of, run_on_line_of):
        lines = [as_line(n, words) for n, page in enumerate(pages, start=1) for words in page]
        printed = gather(lines)
        try:
            return lines, printed, _best(printed, path)
        except FileError as error:
            is_telling = error.problem != _NO_BALANCES
            refusals.append((is_telling, len(printed.rows), error))
            # Nothing would show that a scan's digit was misread.
            if not (is_telling or is_scan) and as_line is line_of:
                reading = _unproved(lines, printed)
                if reading:
                    return lines, printed, reading
    raise max(refusals, key=lambda one: one[:2])[2]


def _unproved(lines: list[Line], printed: Printed) -> _Reading | None:
    found = printed_list.amounts(lines, printed, lambda x: _side_of((x.left, x.right), printed))
    if found is None:
        return None
    payments = list(zip(printed.rows, found, strict=True))
    return _Reading(_Way((0, 0), None, None, "in"), payments, Decimal(), Decimal(), [], checks=0)


def _may_be_a_card(statement: Statement, head: str) -> bool:
    came_in = sum((one.amount or 0) > 0 for one in statement.payments)
    return came_in * 2 > len(statement.payments) or bool(labels.CARD.search(fold(head)))


def _payment(row: Row, day: date, amount: Decimal, currency: str) -> Payment:
    payee = next((one for one in row.words if re.search(r"[^\W\d]{2}", one)), "")
    return Payment(day, amount, currency, payee, " ".join(w for w in row.words if w is not payee))


def _headings(printed: Printed) -> list[str]:
    worded = (line for line in reversed(printed.head) if len(line.words) > 2 and not line.figures)
    return next((line.words for line in worded), [])


def _best(printed: Printed, path: Path) -> _Reading:
    orders = (printed.rows, printed.rows[::-1])
    found = (_read(printed, rows, way) for way in _ways(printed.rows) for rows in orders)
    readings = [one for one in found if one and one.payments]
    if not readings:
        raise FileError(path, _NO_BALANCES)
    best = max(readings, key=_merit)
    if best.breaks:
        # An amount in a foreign currency stands before the one that is booked.
        near = (one for one in readings if _merit(one)[:2] == _merit(best)[:2])
        best = max(near, key=lambda one: (max(one.way.amount, one.way.out or (0, 0)), _merit(one)))
        page, difference = best.breaks[0]
        problem = Text(
            "does not add up: the balance on page {page} is off by {difference:,.2f}.",
            page=page,
            difference=float(difference),
        )
        raise FileError(path, problem)
    rivals = [one for one in readings if _merit(one) == _merit(best)]
    if len({tuple(sorted(amount for _, amount in one.payments)) for one in rivals}) > 1:
        rivals = [one for one in rivals if one.way.out and _side_of(one.way.out, printed) < 0]
    if not rivals:
        raise FileError(path, Text("can be read in several ways. Ask the bank for a CSV."))
    places = {id(row): at for at, row in enumerate(printed.rows)}
    rivals[0].payments.sort(key=lambda pair: places[id(pair[0])])
    return rivals[0]


def _merit(reading: _Reading) -> tuple[int, int, bool, Decimal]:
    """A reading that explains more of the page beats one that adds up by leaving some out."""
    off = sum((abs(difference) for _, difference in reading.breaks), Decimal())
    return reading.checks - len(reading.breaks), len(reading.payments), not reading.breaks, -off


def _ways(rows: list[Row]) -> Iterator[_Way]:
    columns = _columns(rows)
    for balance in (None, *columns[1:][-1:]):
        others = [one for one in columns if one != balance]
        for amount in others:
            figures = [one for row in rows if (one := _in(row, amount)) and not row.is_balance]
            has_minus = any(one.value < 0 for one in figures)
            is_marked = any(one.side in ("CR", "+") for one in figures)
            yield _Way(amount, None, balance, "out" if is_marked and not has_minus else "in")
            if not has_minus and {row.side for row in rows} >= {-1, 1}:
                yield _Way(amount, None, balance, "section")
            if is_marked and not has_minus:
                yield _Way(amount, None, balance, "debt")
            elif not has_minus:
                yield _Way(amount, None, balance, "balance" if balance else "out")
        for left, right in combinations(others, 2):
            figures_of_both = (
                (_in(row, left), _in(row, right)) for row in rows if not row.is_balance
            )
            if any(one and other and one.value and other.value for one, other in figures_of_both):
                continue
            yield _Way(right, left, balance, "in")
            yield _Way(left, right, balance, "in")


def _columns(rows: list[Row]) -> list[Span]:
    """Amounts that stand under each other overlap, whichever edge they share."""
    spans: list[Span] = []
    figures = (one for row in rows if not row.is_balance for one in row.figures)
    for figure in sorted(figures, key=lambda one: one.left):
        if spans and figure.left < spans[-1][1]:
            spans[-1] = (spans[-1][0], max(spans[-1][1], figure.right))
        else:
            spans.append((figure.left, figure.right))
    return spans[-_MOST_COLUMNS:]


def _in(row: Row, column: Span | None) -> Figure | None:
    figures = row.figures if column else ()
    return next((f for f in figures if column and f.left < column[1] and column[0] < f.right), None)


def _amount(row: Row, way: _Way, before: Decimal | None) -> Decimal | None:
    figure = _in(row, way.amount)
    if out := _in(row, way.out):
        return (figure.value if figure else 0) - abs(out.value)
    if figure is None:
        return None
    after = _in(row, way.balance)
    if way.unsigned == "balance":
        has_risen = after and before is not None and after.value > before
        return figure.value if has_risen else -figure.value
    if way.unsigned == "section":
        return figure.value * row.side
    if way.unsigned == "debt":
        return -figure.value if figure.side else figure.value
    return -figure.value if way.unsigned == "out" and not figure.side else figure.value


def _read(printed: Printed, rows: list[Row], way: _Way) -> _Reading | None:
    """Returns None if that way leaves nothing by which to check."""
    if way.unsigned == "balance" and printed.opening is None:
        return None
    opening = balance = printed.opening
    paid = Decimal()
    payments: list[tuple[Row, Decimal]] = []
    breaks = []
    checks = 0
    for row in rows:
        amount = None if row.is_balance else _amount(row, way, balance)
        stated = _carried(row, balance, payments) if row.is_balance else _in(row, way.balance)
        if amount:
            payments.append((row, amount))
            paid += amount
            balance = None if balance is None else balance + amount
        if stated is None:
            continue
        if balance is None:
            opening = stated.value - paid
        elif stated.value == balance:
            checks += 1
        else:
            breaks.append((row.page, stated.value - balance))
        balance = stated.value
    if opening is None or balance is None:
        return None
    if printed.closing is not None and printed.closing != balance:
        breaks.append((printed.rows[-1].page, printed.closing - balance))
    elif printed.closing is not None:
        checks += 1
    elif not (way.balance and (checks or breaks)):
        return None
    return _Reading(way, payments, opening, balance, breaks, checks)


def _carried(
    row: Row, balance: Decimal | None, payments: list[tuple[Row, Decimal]]
) -> Figure | None:
    """Returns the balance that is carried over, or None if the line has the payments' sums."""
    came = sum((amount for _, amount in payments if amount > 0), Decimal())
    went = sum((amount for _, amount in payments if amount < 0), Decimal())
    last = row.figures[-1]
    is_sum = abs(last.value) in (came, -went, abs(came + went))
    return None if is_sum and last.value != balance else last


def _side_of(column: Span, printed: Printed) -> int:
    """Returns -1 or 1 if the column's heading names money out or money in, and else 0."""
    for line in reversed(printed.head[-6:]):
        for cell in line.cells if not line.figures else ():
            name = fold(cell.text)
            if cell.left < column[1] and column[0] < cell.right:
                is_out = bool(labels.OUT.search(name) or re.search("purchase|charge", name))
                if side := bool(labels.IN.search(name)) - is_out:
                    return side
    return 0


def _settle_signs(
    statement: Statement, way: _Way, printed: Printed, head: str, hints: Hints
) -> None:
    """On a card's statement the balance is a debt, so it adds up with every sign the wrong way."""
    side = _side_of(way.amount, printed) - (_side_of(way.out, printed) if way.out else 0)
    if "signs" in hints:
        is_debt = hints["signs"] == "reversed"
    elif way.unsigned in ("debt", "section"):
        is_debt = way.unsigned == "debt"
    elif way.out and side:
        is_debt = side < 0
    else:
        came_in = sum((one.amount or 0) > 0 for one in statement.payments)
        is_card = bool(labels.CARD.search(fold(head)))
        is_debt = is_card and came_in * 2 > len(statement.payments)
        if not is_debt and tabular.is_mostly_in(statement):
            statement.doubts.append(tabular.ALL_IN)
    if is_debt:
        tabular.reverse(statement)
