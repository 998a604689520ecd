"""Finds the table in a grid: its header under any title, and its rows above any total."""

import re
import statistics
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from itertools import groupby, pairwise

from bot.documents import cells
from bot.documents.cells import Cell
from bot.documents.grids import Grid, Row
from workspaces.text import fold

_SAMPLE, _NAMED = 300, 5
_TOTAL = re.compile(
    r"(grand |sub-?)?totals?|sum|celkem|(mezi)?soucet|suma|razem|[lł]acznie|ogolem|summe|gesamt"
    r"|итого|всего|合计|合計"
)
_BALANCE = re.compile(
    r"(opening|closing|starting|beginning|ending|final|previous|new) balance( as of.*)?"
    r"|balance (brought|carried) forward|(pocatecni|konecny) zustatek|saldo (poczatkowe|koncowe)"
    r"|anfangssaldo|endsaldo|(входящии|исходящии) остаток"
)
# Looked for first, since folding every cell of a long table would take seconds.
_HINT = re.compile(r"(?i)tot|sum|celk|sou[čc]|raz|cznie|og[óo]|ges|итог|всег|合|bal|stat|sald|оста")
Numbered = list[tuple[int, Row]]
"""Each row with its number in the file."""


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
    day, amount = _column_of(sample, cells.moment), _column_of(sample, cells.number)
    top, has_header = _top(sample, day, amount)
    header, body = rows[top][1] if has_header else [""] * width, rows[top + has_header :]
    notes = [] if has_header else ["It has no header, so the columns are numbered."]
    if top:
        notes.append("Above the table: " + " / ".join(_shown(row) for _, row in rows[:top][:12]))
    if day is None and body:
        named = (at for at, name in enumerate(header) if cells.DATE_NAME.search(str(name)))
        day = next((at for at in named if cells.packed_moment(body[0][1][at])), None)
    kept, left_out = _without_totals([pair for pair in body if pair[1] != header], day)
    if left_out:
        listed = "; ".join(f"row {n} ({_shown(row)})" for n, row in left_out[-_NAMED:])
        notes.append(f"Left out as totals, balances or notes ({len(left_out)}): {listed}.")
    return Layout([" ".join(str(name).split()) for name in header], kept, notes)


def _column_of(sample: list[Row], read: Callable[[Cell], object]) -> int | None:
    """The one that most often holds such a value, if that is in a fair share of the rows."""
    counts = Counter(
        at for row in sample for at, cell in enumerate(row) if cell != "" and read(cell)
    )
    best = max(counts, key=lambda at: (counts[at], -at), default=None)
    widest = max(map(_filled, sample))
    wide = sum(_filled(row) > widest * 0.7 for row in sample)
    return best if best is not None and counts[best] * 3 >= wide else None


def _top(sample: list[Row], day: int | None, amount: int | None) -> tuple[int, bool]:
    """The table's first row, and whether that is a header."""
    key, read = (day, cells.moment) if day is not None else (amount, cells.number)
    is_data = [key is not None and bool(read(row[key])) for row in sample]
    runs = [list(run) for yes, run in groupby(range(len(sample)), is_data.__getitem__) if yes]
    body = max(runs, key=lambda run: sum(_filled(sample[at]) ** 2 for at in run), default=[])
    typical = statistics.median_high(_filled(sample[at]) for at in body or range(len(sample)))
    if body and _is_years(sample[body[0]]):
        return body[0], True
    above = range(body[0]) if body else range(len(sample))
    wide = [at for at in above if _filled(sample[at]) >= max(typical * 0.6, min(typical, 2))]
    if labels := [at for at in wide if not _has_values(sample[at]) or _is_years(sample[at])]:
        # Of the widest, the last before the data: a title comes before it, and a subtotal after.
        start = next((at for at in wide if is_data[at] and _filled(sample[at]) >= typical), None)
        before = [at for at in labels if start is None or at < start] or labels
        order = reversed(before) if body else before
        return max(order, key=lambda at: min(_filled(sample[at]), typical + bool(body))), True
    first = next((at for at in wide if is_data[at]), body[0] if body else 0)
    return first, False


def _without_totals(rows: Numbered, day: int | None) -> tuple[Numbered, Numbered]:
    def is_dated(row: Row) -> bool:
        return day is not None and bool(cells.packed_moment(row[day]))

    last_dated = next((n for n, row in reversed(rows) if is_dated(row)), 0)
    kept, left_out = Numbered(), Numbered()
    # Columns of amounts have a value for each row, and would take long to look through.
    columns = zip(*(row for _, row in rows), strict=True)
    worded = (column for column in columns if not all(map(cells.number, column[:50])))
    texts = [cell for column in worded for cell in set(column) if isinstance(cell, str)]
    hinted = set(filter(_HINT.search, texts))
    for number, row in rows:
        is_inside = number < (last_dated or rows[-1][0])
        if is_inside and (not hinted or hinted.isdisjoint(row)) and (day is None or row[day] != ""):
            kept.append((number, row))
            continue
        is_foot = 0 < last_dated < number
        if is_dated(row):
            # A shop may be called Total, so a dated total has to add up.
            is_out = _says(row, _BALANCE.fullmatch) or (
                number == last_dated and _says(row, _TOTAL.fullmatch) and _is_sum(row, kept)
            )
        elif day is not None:
            is_out = _says(row, _TOTAL.match) or _says(row, _BALANCE.match)
            is_prose = is_foot and (not _has_values(row) or _is_label(row[day]))
            is_out = is_out or is_prose or (is_foot and _is_sum(row, kept))
        else:
            is_unnamed = "" in row and all(cells.number(cell) for cell in row if cell != "")
            may_be_sum = number == rows[-1][0] and (is_unnamed or _says(row, _TOTAL.match))
            is_named = _says(row, _TOTAL.fullmatch) and _has_values(row)
            is_out = is_named or (may_be_sum and _is_sum(row, kept))
        (left_out if is_out else kept).append((number, row))
    return kept, left_out


def _is_label(cell: Cell) -> bool:
    """Where the date should be. A payment that is still pending is no label."""
    return bool(re.search(r"(?i)[:：]|balance|z[ůu]statek|saldo|count|po[čc]et|liczba", str(cell)))


def _says(row: Row, match: Callable[[str], object]) -> bool:
    return any(
        _label(cell, match)
        for cell in row
        if isinstance(cell, str) and 2 <= len(cell) < 50 and not cell[0].isdigit()
    )


def _label(cell: str, match: Callable[[str], object]) -> bool:
    text = fold(cell).strip(" :*")
    found = match(text)
    return isinstance(found, re.Match) and not text[found.end() :][:1].isalpha()


def _is_sum(row: Row, above: Numbered) -> bool:
    for at, cell in enumerate(row):
        for mark, total in found.readings.items() if (found := cells.number(cell)) else ():
            numbers = [one for _, other in above if (one := cells.number(other[at]))]
            values = [Decimal(one.readings.get(mark, "0")) for one in numbers]
            if len(values) > 1 and sum(values) == Decimal(total) != 0:
                return True
    return False


def _is_years(row: Row) -> bool:
    """A header such as `Item, 2025, 2026`."""
    years = [int(str(cell)) for cell in row if re.fullmatch(r"(19|20)\d\d", str(cell))]
    others = [cell for cell in row if not re.fullmatch(r"(19|20)\d\d", str(cell))]
    steps = {abs(b - a) for a, b in pairwise(years)}
    return steps == {1} and not _has_values(others)


def _has_values(row: Row) -> bool:
    return any(cells.number(cell) or cells.moment(cell) for cell in row if cell != "")


def _filled(row: Row) -> int:
    return len(row) - row.count("")


def _shown(row: Row) -> str:
    return " ".join(" ".join(map(str, row)).split())[:120]
