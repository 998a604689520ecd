"""A printed list of payments that has no balances. It is read only if nothing needs a guess."""

import re
from collections.abc import Callable
from decimal import Decimal

from bot.documents.banks import labels
from bot.documents.banks.printed_lines import Figure, Line
from bot.documents.banks.printed_rows import TOTAL, Printed
from workspaces.text import fold

_PAGE_OF = re.compile(r"\b(?:page|strana|stranka|strona|seite) (\d+) ?(?:of|z|ze|von|/) ?(\d+)\b")
_LIKE_MONEY = re.compile(r"\d[.,]\d\d(?![\d.,/])")


def amounts(
    lines: list[Line], printed: Printed, side_of: Callable[[Figure], int]
) -> list[Decimal] | None:
    """Returns each row's amount, or None unless every date and every figure is accounted for.

    `side_of` says whether a figure stands under a heading for money out or in.
    """
    rows = printed.rows
    if not rows or printed.opening is not None or printed.closing is not None:
        return None
    body = lines[len(printed.head) - 1 :]
    totals = [line for line in body if not line.day and TOTAL.search(line.label)]
    dated = [line for line in body if line.day]
    figures = [one for line in lines if line not in totals for one in line.figures]
    is_plain = all(len(row.figures) == 1 and row.day and not row.is_doubtful for row in rows)
    if not (is_plain and len(rows) == len(dated) == len(figures)) or _lacks_a_page(lines):
        return None
    # It may be a balance under a name that is not known, or an amount that ran into its text.
    others = (line.text for line in body if not (line.day or line in totals))
    if any(labels.BALANCE.search(fold(line.text)) for line in lines) or any(
        map(_LIKE_MONEY.search, others)
    ):
        return None
    found = _signed([row.figures[0] for row in rows], side_of)
    stated = {abs(one.value) for line in totals for one in line.figures}
    came = sum((one for one in found or () if one > 0), Decimal())
    went = sum((one for one in found or () if one < 0), Decimal())
    return found if stated <= {came, -went, abs(came + went)} else None


def _signed(figures: list[Figure], side_of: Callable[[Figure], int]) -> list[Decimal] | None:
    if len({one.currency for one in figures}) > 1:
        return None
    sides = [side_of(one) for one in figures]
    has_minus = any(one.value < 0 for one in figures)
    if all(sides) and not has_minus:
        return [one.value * side for one, side in zip(figures, sides, strict=True)]
    is_one_column = max(one.left for one in figures) < min(one.right for one in figures)
    if has_minus and (
        is_one_column or all(one.value * s > 0 for one, s in zip(figures, sides, strict=True))
    ):
        return [one.value for one in figures]
    return None


def _lacks_a_page(lines: list[Line]) -> bool:
    found = (_PAGE_OF.search(fold(" ".join(line.text.split()))) for line in lines)
    return any(int(one[2]) > lines[-1].page for one in found if one)
