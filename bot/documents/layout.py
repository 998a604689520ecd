"""Finds the table in a grid: its header under any title, and its rows above any total."""

import re
import statistics
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import groupby, pairwise

from bot.documents import cells, totals
from bot.documents.cells import Cell, Row
from bot.documents.grids import Grid
from bot.documents.totals import Numbered, has_values, shown

_SAMPLE = 300


@dataclass
class Layout:
    header: list[str]
    rows: Numbered
    notes: list[str]
    days: list[int] = field(default_factory=list)
    """These columns hold dates."""
    left_out: Numbered = field(default_factory=list)
    """These rows are totals, balances or notes by their words or their place."""
    above: Numbered = field(default_factory=list)
    """These rows stand above the header."""
    doubtful: Numbered = field(default_factory=list)
    """These rows are counted, though their words or their place suggest a total."""
    texts: tuple[str, ...] = ()
    """The columns of these names stay text, whatever they hold."""
    summed: Numbered = field(default_factory=list)
    """These of its rows were taken out of the columns, since the others add up to them."""


def find(grid: Grid) -> Layout:
    width = max(map(len, grid.rows), default=0)
    rows = [(n, row) for n, row in enumerate(grid.rows, start=1) if not _is_empty(row)]
    for _, row in rows:
        row += [""] * (width - len(row))
    if grid.is_exact or not rows:
        return Layout(list(map(str, rows[0][1])) if rows else [], rows[1:], [], texts=grid.texts)
    sample = [row for _, row in rows[:_SAMPLE]]
    day = _column_of(sample, cells.moment)
    packed = _packed_columns(sample)
    amount = _column_of(sample, cells.number)
    if day is None and packed:
        top, has_header = _top(sample, packed[0], cells.packed_moment)
    elif day is None:
        top, has_header = _top(sample, amount, cells.number)
    else:
        top, has_header = _top(sample, day, cells.moment)
    if not has_header and _is_summary(sample[top:]):
        top += 1
    header: Row = rows[top][1] if has_header else [""] * width
    body = rows[top + 1 :] if has_header else rows[top:]
    body = [pair for pair in body if pair[1] != header]
    notes = [] if has_header else ["It has no header, so the columns are numbered."]
    if top:
        notes.append("Above the table: " + " / ".join(shown(row) for _, row in rows[:top][:12]))
    # Beside real dates, eight digits are more likely the number of an invoice.
    days = packed if day is None else [day]
    days += [at for at in _named_days(header, body) if at not in days]
    if days and any(row[days[0]] == "" for _, row in body):
        body, count = _with_second_lines(body, days[0])
        if count:
            notes.append(
                f"Rows with no date that go on from the row above are joined to it ({count})."
            )
    names = [" ".join(str(name).split()) for name in header]
    kept, left_out, doubtful = totals.without(body, days[0] if days else None, names)
    notes += totals.listed("Left out as totals, balances or notes", left_out)
    return Layout(names, kept, notes, days, left_out, rows[:top], doubtful)


def _is_empty(row: Row) -> bool:
    """A row of dashes is only a rule. The first test spares a long table the slower one."""
    if row and (not isinstance(row[0], str) or row[0][:1].isalnum()):
        return False
    return all(map(cells.is_blank, row))


def _packed_columns(sample: list[Row]) -> list[int]:
    """Finds the columns in which each run of digits is a date such as 20260203."""
    found = []
    for at, column in enumerate(zip(*sample, strict=True)):
        digits = [cell for cell in column if str(cell)[:8].isdigit() or cells.number(cell)]
        odd = sum(not cells.packed_moment(cell) for cell in digits)
        if digits and odd * 10 < len(digits):
            found.append(at)
    return found


def _named_days(header: Row, body: Numbered) -> list[int]:
    found = []
    for at, name in enumerate(header):
        filled = (row[at] for _, row in body[:_SAMPLE] if re.search(r"\d", str(row[at])))
        if cells.DATE_NAME.search(str(name)):
            readings = list(map(cells.named_moment, filled))
            if readings and sum(map(bool, readings)) > len(readings) * 0.9:
                found.append(at)
    return found


def _with_second_lines(body: Numbered, day: int) -> tuple[Numbered, int]:
    """Joins each row that only goes on with a dated one to that, and counts them."""
    dated = [row for _, row in body[:_SAMPLE] if cells.named_moment(row[day])]
    texts = set()
    for at, column in enumerate(zip(*dated, strict=True)):
        filled = [cell for cell in column if cell != ""]
        if at != day and sum(has_values([cell]) for cell in filled) * 2 < len(filled):
            texts.add(at)
    joined = Numbered()
    last = 0
    last_dated = next((n for n, row in reversed(body) if cells.named_moment(row[day])), 0)
    for count, (number, row) in enumerate(body):
        # After an empty line at the end stands a footnote, unless other rows have gone on too.
        is_near = number == last + 1 or (
            number == last + 2 and (number < last_dated or count > len(joined))
        )
        if row[day] == "" and joined and is_near and _goes_on(joined[-1][1], row, day, texts):
            above = joined[-1][1]
            for at, cell in enumerate(row):
                if cell != "":
                    above[at] = cell if above[at] == "" else f"{above[at]} {cell}"
        else:
            joined.append((number, row))
        last = number
    return joined, len(body) - len(joined)


def _goes_on(above: Row, row: Row, day: int, texts: set[int]) -> bool:
    """Of a payment's lines, only one has its figures. `texts` are the columns of words."""

    def has_figures(line: Row) -> bool:
        return any(cells.number(cell) for at, cell in enumerate(line) if at not in {day, *texts})

    if above[day] == "" and not has_figures(above):
        return False
    if has_figures(row):
        return not has_figures(above) and not totals.names_a_total(row)
    return all(cell == "" or at in texts or above[at] == "" for at, cell in enumerate(row))


def _column_of(sample: list[Row], read: Callable[[Cell], object]) -> int | None:
    """Finds the column that most often holds such a value, if a fair share of the rows have one."""
    counts = Counter(
        at for row in sample for at, cell in enumerate(row) if cell != "" and read(cell)
    )
    best = max(counts, key=lambda at: (counts[at], -at), default=None)
    widest = max(map(_filled, sample))
    wide = sum(_filled(row) > widest * 0.7 for row in sample)
    return best if best is not None and counts[best] * 3 >= wide else None


def _top(sample: list[Row], key: int | None, read: Callable[[Cell], object]) -> tuple[int, bool]:
    """Returns the table's first row, and whether that is a header.

    The rows of data are those in which `read` can read the column `key`.
    """
    is_data = [key is not None and bool(read(row[key])) for row in sample]
    runs = [list(run) for yes, run in groupby(range(len(sample)), is_data.__getitem__) if yes]
    body = max(runs, key=lambda run: sum(_filled(sample[at]) ** 2 for at in run), default=[])
    typical = statistics.median_high(_filled(sample[at]) for at in body or range(len(sample)))
    if body and _is_periods(sample, body[0]):
        return body[0], True
    above = range(body[0]) if body else range(len(sample))
    wide = [at for at in above if _filled(sample[at]) >= max(typical * 0.6, min(typical, 2))]
    labels = [at for at in wide if not has_values(sample[at]) or _is_periods(sample, at)]
    if labels:
        # Of the widest, the last before the data: a title comes before it, and a subtotal after.
        start = next((at for at in wide if is_data[at] and _filled(sample[at]) >= typical), None)
        before = [at for at in labels if start is None or at < start] or labels
        order = reversed(before) if body else before
        return max(order, key=lambda at: min(_filled(sample[at]), typical)), True
    first = next((at for at in wide if is_data[at]), body[0] if body else 0)
    return first, False


def _is_summary(sample: list[Row]) -> bool:
    """Says whether the first row has its numbers and dates in other places than all that follow."""
    kinds = [
        [(bool(cells.number(c)), bool(cells.moment(c))) if c != "" else None for c in row]
        for row in sample[:20]
    ]
    columns = zip(*kinds, strict=True)
    return (
        len(sample) > 2
        and sum(first is not None and first not in rest and any(rest) for first, *rest in columns)
        > 1
    )


def _is_periods(sample: list[Row], at: int) -> bool:
    """Says whether a row is a header such as `Item, 2025, 2026`, or one of months as dates.

    Under a header stand values of another kind. Under a row of data stand more dates or years.
    """
    row = sample[at]
    below = sample[at + 1 : at + 4]
    places = [n for n, cell in enumerate(row) if cells.moment(cell)]
    if len(places) > 2 and not any(map(cells.number, row)):
        under = [line[n] for line in below for n in places]
        return any(map(cells.number, under)) and not any(map(cells.moment, under))
    places = [n for n, cell in enumerate(row) if _is_year(cell)]
    years = [int(str(row[n])) for n in places]
    steps = {abs(b - a) for a, b in pairwise(years)}
    others = [cell for cell in row if not _is_year(cell)]
    has_years_below = all(_is_year(line[n]) for line in below for n in places)
    return steps == {1} and not has_values(others) and not has_years_below


def _is_year(cell: Cell) -> bool:
    return bool(re.fullmatch(r"(19|20)\d\d", str(cell)))


def _filled(row: Row) -> int:
    return len(row) - row.count("")
