"""Finds the table in a grid: its header under any title, and its rows above any total."""

import re
import statistics
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from itertools import groupby, pairwise

from bot.documents import cells, totals
from bot.documents.cells import Cell
from bot.documents.grids import Grid, Row
from bot.documents.totals import Numbered, has_values, shown

_SAMPLE = 300


@dataclass
class Layout:
    header: list[str]
    rows: Numbered
    notes: list[str]


def find(grid: Grid) -> Layout:
    width = max(map(len, grid.rows), default=0)
    rows = [(n, row) for n, row in enumerate(grid.rows, start=1) if row.count("") < len(row)]
    for _, row in rows:
        row += [""] * (width - len(row))
    if grid.is_exact or not rows:
        return Layout(list(map(str, rows[0][1])) if rows else [], rows[1:], [])
    sample = [row for _, row in rows[:_SAMPLE]]
    day = _column_of(sample, cells.moment)
    amount = _column_of(sample, cells.number)
    top, has_header = _top(sample, day, amount)
    if not has_header and _is_summary(sample[top:]):
        top += 1
    header = rows[top][1] if has_header else [""] * width
    body = rows[top + 1 :] if has_header else rows[top:]
    notes = [] if has_header else ["It has no header, so the columns are numbered."]
    if top:
        notes.append("Above the table: " + " / ".join(shown(row) for _, row in rows[:top][:12]))
    if day is None and body:
        named = (at for at, name in enumerate(header) if cells.DATE_NAME.search(str(name)))
        day = next((at for at in named if cells.packed_moment(body[0][1][at])), None)
    kept, remarks = totals.without([pair for pair in body if pair[1] != header], day)
    notes += remarks
    return Layout([" ".join(str(name).split()) for name in header], kept, notes)


def _column_of(sample: list[Row], read: Callable[[Cell], object]) -> int | None:
    """Finds the column that most often holds such a value, if a fair share of the rows have one."""
    counts = Counter(
        at for row in sample for at, cell in enumerate(row) if cell != "" and read(cell)
    )
    best = max(counts, key=lambda at: (counts[at], -at), default=None)
    widest = max(map(_filled, sample))
    wide = sum(_filled(row) > widest * 0.7 for row in sample)
    return best if best is not None and counts[best] * 3 >= wide else None


def _top(sample: list[Row], day: int | None, amount: int | None) -> tuple[int, bool]:
    """Returns the table's first row, and whether that is a header."""
    key, read = (day, cells.moment) if day is not None else (amount, cells.number)
    is_data = [key is not None and bool(read(row[key])) for row in sample]
    runs = [list(run) for yes, run in groupby(range(len(sample)), is_data.__getitem__) if yes]
    body = max(runs, key=lambda run: sum(_filled(sample[at]) ** 2 for at in run), default=[])
    typical = statistics.median_high(_filled(sample[at]) for at in body or range(len(sample)))
    if body and _is_years(sample[body[0]]):
        return body[0], True
    above = range(body[0]) if body else range(len(sample))
    wide = [at for at in above if _filled(sample[at]) >= max(typical * 0.6, min(typical, 2))]
    if labels := [at for at in wide if not has_values(sample[at]) or _is_years(sample[at])]:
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


def _is_years(row: Row) -> bool:
    """Says whether the row is a header such as `Item, 2025, 2026`, or one of months as dates."""
    if sum(bool(cells.moment(cell)) for cell in row) > 2 and not any(map(cells.number, row)):
        return True
    years = [int(str(cell)) for cell in row if re.fullmatch(r"(19|20)\d\d", str(cell))]
    others = [cell for cell in row if not re.fullmatch(r"(19|20)\d\d", str(cell))]
    steps = {abs(b - a) for a, b in pairwise(years)}
    return steps == {1} and not has_values(others)


def _filled(row: Row) -> int:
    return len(row) - row.count("")
