"""Sorts the lines of a printed statement into dates, words and amounts."""

import re
import statistics
from dataclasses import dataclass, field, replace
from decimal import Decimal

from bot.documents import cells
from bot.documents.base import Word
from bot.support import dates
from workspaces.text import fold

_SAME_CELL = 0.75
"""Words are one cell if the gap between them is under this share of their height."""
_CENTS = re.compile(r"\d([.,])\d\d(?![\d.,/])")
_LAST_AMOUNT = re.compile(
    r"(?<!\S)([-+−]?[$€£]?(?:\d{1,3}(?: \d{3})+|\d[\d.,']*)[.,]\d\d(?: ?(?:[A-Z]{2,3}|Kč|zł|€))?)$"
)
_FAR = 100_000
_MARK = re.compile(r"(?i)cr|dr|db|[-+−–]")
_NUMBERED = r"(?:\d{1,4}\.? {2})?"
_DATE = re.compile(
    r"(?:\d{4}-\d\d-\d\d|\d\d?[./-] ?\d\d?(?:[./-] ?\d{4}|[./-]\d\d|\.)?"
    r"|\d\d?\.?[ -](?P<after>[^\W\d]{3,})\.?(?:[ -](?:19|20)\d\d|[ -]\d\d(?= {2}|$))?"
    r"|(?P<before>[^\W\d]{3,})\.? \d\d?(?:,? \d{4})?)(?: \d\d:\d\d(?::\d\d)?)?(?: +|$)"
)


@dataclass(frozen=True)
class Figure:
    value: Decimal
    side: str
    """It is CR, DR or +, if the amount is marked so."""
    left: float
    right: float
    currency: str = ""


@dataclass
class Line:
    page: int
    cells: list[Word]
    top: float
    height: float
    day: str = ""
    """This date begins the line."""
    words: list[str] = field(default_factory=list)
    """These are its other cells that are no amounts."""
    figures: list[Figure] = field(default_factory=list)

    @property
    def text(self) -> str:
        return "  ".join(cell.text for cell in self.cells)

    @property
    def label(self) -> str:
        return fold(" ".join(self.words))


def line_of(page: int, words: list[Word]) -> Line:
    height = statistics.median_high(word.height for word in words)
    line = Line(page, _cells(words, height), min(word.top for word in words), height)
    others = []
    for at, cell in enumerate(line.cells):
        is_day = at == 0 and len(line.cells) > 2 and re.fullmatch(r"\d\d\.\d\d", cell.text)
        figure = None if is_day else figure_in(cell)
        if figure:
            line.figures.append(figure)
        elif not cells.is_currency(cell.text):
            others.append(cell.text)
    rest = "  ".join(others)
    line.day, after = _leading_date(re.sub(f"^{_NUMBERED}", "", rest))
    if line.day:
        # The day on which it took effect often stands beside the day of booking.
        rest = _leading_date(after)[1]
    line.words = [cell for cell in rest.split("  ") if cell.strip()]
    return line


def run_on_line_of(page: int, words: list[Word]) -> Line:
    """Reads a line that has no columns. Its last amounts get places by their order."""
    words = sorted(words, key=lambda word: word.left)
    text = " ".join(word.text for word in words)
    first = words[0]
    amounts: list[Word] = []
    while found := _LAST_AMOUNT.search(text):
        place = _FAR - 1000 * len(amounts)
        amounts.append(replace(first, text=found[1], left=place, right=place + 1))
        text = text[: found.start()].rstrip(" |")
    rest = [replace(first, text=text.replace(" | ", " "), right=first.left)] if text else []
    return line_of(page, [*rest, *amounts])


def figure_in(cell: Word) -> Figure | None:
    cents = _CENTS.search(cell.text)
    text = f"+{cell.text[:-1].strip()}" if cell.text.endswith("+") else cell.text
    number = cells.number(text) if cents else None
    if not (cents and number) or cents[1] not in number.readings or number.currency == "%":
        return None
    value = Decimal(number.readings[cents[1]])
    return Figure(value, number.side, cell.left, cell.right, number.currency)


def _cells(words: list[Word], height: float) -> list[Word]:
    joined: list[Word] = []
    for word in sorted(words, key=lambda word: word.left):
        last = joined[-1] if joined else None
        gap = (word.left - last.right) / height if last else 0
        is_after_figure = last is not None and figure_in(last) is not None
        is_mark = (
            is_after_figure and _MARK.fullmatch(word.text) and gap < (4 if word.text[1:] else 1)
        )
        is_next_figure = is_after_figure and re.search(r"\d", word.text)
        if last and (is_mark or (gap < _SAME_CELL and not is_next_figure)):
            # A mark stands in the margin, and would make the column seem wider.
            right = last.right if is_mark else word.right
            joined[-1] = replace(last, text=f"{last.text} {word.text}", right=right)
        else:
            joined.append(word)
    return joined


def _leading_date(text: str) -> tuple[str, str]:
    found = _DATE.match(text)
    month = found and (found["after"] or found["before"])
    if not found or (month and not dates.month_named(month)):
        return "", text
    return re.sub(r" \d\d:.*", "", found[0].strip()), text[found.end() :]
