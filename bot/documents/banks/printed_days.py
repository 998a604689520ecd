"""The dates of a printed statement's rows, which no balance can prove."""

import re
from datetime import date, timedelta
from pathlib import Path

from bot.documents import cells
from bot.documents.banks import labels
from bot.documents.banks.hints import Hints
from bot.documents.banks.printed_rows import Row
from bot.documents.statements.base import Unclear
from common.text import Text
from workspaces.text import FileError

_AHEAD = timedelta(days=20)
_BEFORE = timedelta(days=45)
"""A purchase may be dated so long before the period in which it was booked."""


def of(
    rows: list[Row], head: str, whole: str, hints: Hints, is_scan: bool, path: Path, usual: str
) -> tuple[list[date], str]:
    """Returns the days, and whether `day` or `month` is first. Raises FileError or Unclear."""
    named = labels.days_in(head) or labels.days_in(whole)
    told = hints.get("dates", "").removesuffix("_first")
    shown = {next(iter(one)) for one in named if len(one) == 1}
    ways = [told] if told else list(shown) if len(shown) == 1 else ["day", "month"]
    readings = {}
    for way in ways:
        latest = max((one[way] for one in named if way in one), default=None)
        if latest is None and (years := re.findall(r"\b20\d\d\b", head)):
            latest = date(int(max(years)), 12, 31) - _AHEAD
        readings[way] = [None if row.is_doubtful else _day(row.day, way, latest) for row in rows]
    way = min(ways, key=lambda one: (readings[one].count(None), one != usual))
    days = [day for day in readings[way] if day]
    if len(days) < len(rows):
        raise _unread(path, rows[readings[way].index(None)])
    is_one_month = len({day.replace(day=1) for day in days}) == 1 and len(set(days)) > 1
    if any(None not in other and other != days for other in readings.values()) and not is_one_month:
        raise Unclear("Its dates can be read two ways. Say dates=day_first or dates=month_first.")
    period = labels.period_in(head, way, [])
    slack = timedelta() if is_scan else _BEFORE
    ordered = sorted(days, reverse=days[0] > days[-1])
    for row, day, expected in zip(rows, days, ordered, strict=True):
        is_outside = period and not period[0] - slack <= day <= period[1] + slack
        # In a scan, a date out of order is likelier a digit that was misread.
        if is_outside or (is_scan and day != expected):
            raise _unread(path, row)
    return days, way


def _day(written: str, way: str, latest: date | None) -> date | None:
    """A date with no year is the last such day up to the newest that the statement names."""
    if whole := cells.moment(written):
        return whole.get(way)
    if latest is None:
        return None
    mark = re.fullmatch(r"\d+([./-]) ?\d+\.?", written)
    short = written.rstrip(".") + (mark[1] if mark else " ")
    years = (latest.year + 1, latest.year, latest.year - 1)
    days = (cells.moment(f"{short}{year}").get(way) for year in years)
    return next((day for day in days if day and day <= latest + _AHEAD), None)


def _unread(path: Path, row: Row) -> FileError:
    return FileError(path, Text("has a date that cannot be read on page {page}.", page=row.page))
