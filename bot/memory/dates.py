"""Days and months as a question or an argument names them."""

import calendar
import re
from contextlib import suppress
from datetime import date, timedelta
from typing import NamedTuple

from bot.support import months
from workspaces.text import fold

_MAY = r"(?<=\bin )may|(?<=\bof )may|(?<=\d )may|may(?=,? \d)|"
_DAY = r"(\d\d?)(?:st|nd|rd|th|\.)?"
_NAMED = [
    re.compile(rf"(?:\b{_DAY} (?:of )?)?\b(?:{names})\b(?: {_DAY}(?!\d))?(?:,? (\d{{4}}))?")
    for names in (one.replace("may|", _MAY) for one in months.NAMES)
]
_TOLD_WITHIN = timedelta(days=7)


class Named(NamedTuple):
    first: date
    last: date
    is_any_year: bool = False

    def holds(self, day: date) -> bool:
        """With the week after it, in which people still tell of it."""
        years = (day.year, day.year - 1) if self.is_any_year else (self.first.year,)
        starts = (date(year, self.first.month, 1) + timedelta(self.first.day - 1) for year in years)
        length = self.last - self.first + _TOLD_WITHIN
        return any(timedelta() <= day - start <= length for start in starts)


def span(written: str) -> Named:
    """An ISO day, month or year. Raises ValueError."""
    found = re.fullmatch(r"(\d{4})(?:-(\d\d?)(?:-(\d\d?)(?:[T ].*)?)?)?", written.strip())
    if found is None:
        raise ValueError(written)
    year, month, day = (int(part) if part else None for part in found.groups())
    assert year is not None
    first = date(year, 1 if month is None else month, 1 if day is None else day)
    last_month = month or 12
    return Named(first, date(year, last_month, day or calendar.monthrange(year, last_month)[1]))


def named_in(question: str, today: date) -> Named | None:
    """A month with no year is the latest such."""
    text = fold(question[:500])
    with suppress(ValueError):
        if found := re.search(r"\b\d{4}-\d\d(?:-\d\d)?\b", text):
            return span(found[0])
        for month, pattern in enumerate(_NAMED, start=1):
            if found := pattern.search(text):
                year, day = found[3] or today.year - (month > today.month), found[1] or found[2]
                named = span(f"{year}-{month}-{day}" if day else f"{year}-{month}")
                return named._replace(is_any_year=not found[3])
    return None
