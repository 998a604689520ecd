"""Counts working days: Monday to Friday, less the public holidays of the time zone's country."""

import logging
from collections.abc import Collection
from dataclasses import dataclass
from datetime import date, timedelta
from importlib.resources import files

from bot.support import children
from bot.support.clock import Clock
from bot.support.holidays import days_in
from state.notes import Note, Notes

log = logging.getLogger(__name__)
_HOLIDAYS = Note("holidays", tuple[str, list[date]])
"""These are the holidays around one year, after the zone and that year."""


def is_working(day: date, holidays: Collection[date]) -> bool:
    return day.weekday() < 5 and day not in holidays


def moved(day: date, count: int, holidays: Collection[date]) -> date:
    """Goes so many working days ahead, or back if the count is negative."""
    step = timedelta(days=1 if count > 0 else -1)
    for _ in range(abs(count)):
        day += step
        while not is_working(day, holidays):
            day += step
    return day


def public_holidays(zone: str, year: int) -> list[date]:
    """Runs in a child process, since the table is large. A zone such as UTC has none."""
    table = files("tzdata").joinpath("zoneinfo/zone.tab").read_text("utf-8")
    rows = (line.split("\t") for line in table.splitlines())
    country = next((row[0] for row in rows if row[2:3] == [zone]), "")
    return days_in(country, range(year - 1, year + 2))


@dataclass(eq=False, repr=False)
class Holidays:
    notes: Notes
    clock: Clock
    _has_failed: bool = False

    def days(self) -> frozenset[date]:
        stored = self.notes.get(_HOLIDAYS)
        return frozenset(stored[1] if stored else ())

    def are_wanted(self) -> bool:
        stored = self.notes.get(_HOLIDAYS)
        return not self._has_failed and (stored is None or stored[0] != self._wanted())

    async def look_up(self) -> None:
        now = self.clock.now()
        wanted = self._wanted()
        try:
            days = await children.call(public_holidays, str(now.tzinfo), now.year, seconds=60)
        except children.ChildError as error:
            log.warning("Public holidays count as working days until the next start: %s", error)
            self._has_failed = True
        else:
            self.notes.set(_HOLIDAYS, (wanted, days))

    def _wanted(self) -> str:
        now = self.clock.now()
        return f"{now.tzinfo} {now.year}"
