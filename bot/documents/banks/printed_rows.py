"""Gathers a printed statement's lines into rows, and finds the balances that it states."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from decimal import Decimal

from bot.documents import cells
from bot.documents.banks import labels
from bot.documents.banks.printed_lines import Figure, Line, figure_in
from bot.documents.base import Word
from workspaces.text import fold

TOTAL = re.compile(
    r"^((page|grand|sub-?) ?)?totals?\b|\b(celkem|(mezi)?soucet|obraty?|razem|suma|obroty|summe)\b"
)
_TRAILING = re.compile(r"[-+−]?[$€£]?\d[\d.,' ]*[.,]\d\d(?![\d.,/])(?: ?(?:CR|DR)\b|-)?")
_NEAR = 2.1
"""A row goes on in a line that begins within so many of its heights."""


@dataclass
class Row:
    page: int
    day: str
    words: list[str]
    figures: list[Figure]
    is_balance: bool = False
    """It only states the balance, as a line that carries it over does."""
    is_doubtful: bool = False
    """Something that is no date stands in its date's place."""
    side: int = 0
    """It is -1 or 1 under a heading such as Withdrawals or Deposits."""


@dataclass
class Printed:
    rows: list[Row] = field(default_factory=list)
    head: list[Line] = field(default_factory=list)
    """These lines stand above the first row."""
    opening: Decimal | None = None
    closing: Decimal | None = None


def gather(lines: list[Line]) -> Printed:
    found = Printed()
    dated = [line for line in lines if line.day]
    edge = sorted(line.cells[0].left for line in dated)[len(dated) // 2] if dated else 0
    row: Row | None = None
    is_closed = False
    side = 0
    above: list[str] = []
    for at, line in enumerate(lines):
        is_near = at > 0 and _is_near(lines[at - 1], line)
        is_indented = line.cells[0].left > edge + 2 * line.height
        if not found.rows:
            found.head.append(line)
        if not (line.day or line.figures or is_indented) and len(line.words) == 1:
            side = bool(labels.IN.search(line.label)) - bool(labels.OUT.search(line.label)) or side
        if is_indented and _begins_next(lines, at):
            above = line.words
        elif _take_balances(found, line, lines[at + 1 : at + 2]):
            is_closed = bool(found.rows and labels.CLOSING.search(line.label))
            row = None
        elif not line.day and line.figures and TOTAL.search(line.label):
            row = None
        elif row and is_near and _is_foreign(line, row):
            row.words += line.words
        elif line.day and not (row and is_near and _is_second_date(row, line, is_indented)):
            row = Row(line.page, line.day, [*above, *line.words], list(line.figures), side=side)
            above = []
            found.rows.append(row)
            is_closed = False
        elif (row and is_near and is_indented and not (line.figures and row.figures)) or (
            row and is_near and line.day
        ):
            row.words += line.words
            row.figures += line.figures
        elif line.figures and found.rows and not is_closed:
            # Some banks print a date only on its first payment.
            day = next(one.day for one in reversed(found.rows) if one.day)
            row = Row(line.page, day, list(line.words), list(line.figures), side=side)
            row.is_doubtful = not is_indented
            found.rows.append(row)
        else:
            row = None
    found.rows = [one for one in found.rows if one.figures]
    return found


def _is_near(above: Line, line: Line) -> bool:
    return above.page == line.page and line.top - above.top < _NEAR * max(above.height, line.height)


def _begins_next(lines: list[Line], at: int) -> bool:
    """Where a row's date stands at its foot, its first words are nearer to the line below."""
    if not 0 < at < len(lines) - 1 or lines[at].day or lines[at].figures:
        return False
    above, line, below = lines[at - 1 : at + 2]
    is_nearer = below.top - line.top < line.top - above.top - line.height / 3
    is_heading = len(line.words) > 2
    return bool(below.day) and _is_near(line, below) and is_nearer and not is_heading


def _is_foreign(line: Line, row: Row) -> bool:
    """Says whether the line only gives the row's amount in the currency in which it was paid."""
    if not (line.figures and row.figures):
        return False
    last = row.figures[-1]
    return all(
        one.currency not in ("", last.currency) and one.right < last.left for one in line.figures
    )


def _is_second_date(row: Row, line: Line, is_indented: bool) -> bool:
    """A row of two lines may have its other date under the first, or in its text."""
    return not line.figures and bool(row.figures) and is_indented


def _take_balances(found: Printed, line: Line, below: list[Line]) -> bool:
    """Says whether the line states a balance. Its figure may stand under its label."""
    label = line.label
    # With a date and more words, it is a payment to a shop of such a name.
    names = (labels.OPENING, labels.CLOSING, labels.CARRIED)
    is_named = any(name.search(label) for name in names)
    is_shop = "new balance" in label and bool(line.day)
    if is_shop or not (is_named or labels.BALANCE.fullmatch(label)):
        return False
    opening = next(_figures_after(labels.OPENING, line, below), None)
    closing = next(_figures_after(labels.CLOSING, line, below), None)
    if opening is not None and found.opening is None:
        found.opening = opening
    if closing is not None:
        found.closing = closing
    if opening is None and closing is None and line.figures:
        if found.rows:
            found.rows.append(Row(line.page, "", [], line.figures, is_balance=True))
        elif found.opening is None and is_named:
            found.opening = line.figures[-1].value
    return True


def _figures_after(name: re.Pattern[str], line: Line, below: list[Line]) -> Iterator[Decimal]:
    for at, cell in enumerate(line.cells):
        _, *after = name.split(fold(cell.text), maxsplit=1)
        if not after:
            continue
        for written in _TRAILING.findall(_without_dates(after[-1]).upper()):
            if figure := figure_in(Word(written.strip(), 0, 0, 0, 0)):
                yield figure.value
        yield from (one.value for one in map(figure_in, line.cells[at + 1 :]) if one)
        for figure in below[0].figures if below and not below[0].day else ():
            if figure.left < cell.right and cell.left < figure.right:
                yield figure.value


def _without_dates(text: str) -> str:
    dated = r"\d\d?[./-] ?\d\d?[./-] ?\d{4}|\d{4}-\d\d-\d\d"
    return re.sub(dated, lambda one: ":" if cells.moment(one[0]) else one[0], text)
