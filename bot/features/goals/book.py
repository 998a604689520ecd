"""The goals of one home, each with the numbers that count towards it."""

from bisect import bisect_left
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from functools import cache
from statistics import median
from typing import NamedTuple

from msgspec import Struct

from bot.core.events import SeriesWanted
from bot.core.names import name_for
from bot.core.readings import Readings
from bot.core.records.book import Book
from bot.core.registry import Registry
from bot.features.goals.rows import Goal
from bot.features.goals.standing import Amount, Level, aim_of, amount_of, level_of, silent_since
from bot.features.tracks import units
from bot.home.home import Home
from bot.memory.audience import SHARED, Audience, is_heard, is_public
from bot.support.clock import Clock
from workspaces.persona import Persona
from workspaces.text import FileError

_LOOK_BACK = timedelta(days=100)
_MANY_ENTRIES = 15


class Standing(Struct, frozen=True):
    goal: Goal
    """It has its series' unit, if it has none of its own."""
    today: date
    readings: Readings
    level: Level | None = None
    amount: Amount | None = None
    silent_since: date | None = None
    other_units: int = 0
    """So many numbers are left out, since they are in another unit."""


class _Known(NamedTuple):
    goal: Goal
    series: Readings
    day: date
    standing: Standing


@dataclass(eq=False, repr=False)
class Goals:
    book: Book[Goal]
    home: Home
    clock: Clock
    registry: Registry
    _known: dict[tuple[str, frozenset[str]], _Known] = field(default_factory=dict)
    """Each turn asks how the goals stand, and one may have years of numbers."""

    def open(self, persona: Persona | None = None) -> list[Goal]:
        """With a persona, it returns only those that it may see."""
        goals = self.book.seen_by(persona) if persona else self.book.all()
        shown = (one for one in goals if one.is_open and self.may_follow(one.series, persona))
        return sorted(shown, key=lambda one: one.by or date.max)

    def may_follow(self, series: str, persona: Persona | None) -> bool:
        """Another feature's series, such as the books' spending, may be closed as a whole."""
        if persona is None or ":" not in series:
            return True
        owner = self.readings(series, lambda owner: False, date.max).owner
        return owner == SHARED or Audience(self.home, persona).may_find(owner)

    def readings(self, series: str, may_see: Callable[[str], bool], first: date) -> Readings:
        return _seen(self._series(series), may_see, first, self.clock.now().date())

    def standing(self, goal: Goal, persona: Persona | None = None) -> Standing:
        """Uses the numbers that the persona may see, or else those of the goal's own audience."""
        today = self.clock.now().date()
        if not goal.series:
            return Standing(goal, today, Readings([]))
        may_see = Audience(self.home, persona).may_find if persona else self._audience_of(goal)
        series = self._series(goal.series)
        key = goal.id, frozenset(filter(may_see, series.owners))
        known = self._known.get(key)
        if known is None or known.series is not series or (known.goal, known.day) != (goal, today):
            standing = _standing(goal, series, may_see, today)
            known = self._known[key] = _Known(goal, series, today, standing)
        return known.standing

    def _series(self, series: str) -> Readings:
        source, colon, name = series.partition(":")
        events = [SeriesWanted(source.lower(), name)] if colon else []
        answers = (
            answer
            for event in (*events, SeriesWanted("track", series))
            for answer in self.registry.emit(event)
        )
        return next(filter(None, answers), Readings([]))

    def _audience_of(self, goal: Goal) -> Callable[[str], bool]:
        """A line about a goal has the goal's stamp, so no narrower number may be in it."""
        origin = goal.origin
        audience = None
        with suppress(FileError):
            if self.home.has_persona(origin.persona):
                audience = Audience(self.home, self.home.persona(origin.persona))
        is_private = origin.is_private or not is_heard(self.home, origin.persona)

        @cache
        def may_see(owner: str) -> bool:
            is_shared = is_public(self.home, owner)
            if audience is None:
                return is_shared
            return audience.may_find(owner) and (is_shared or is_private)

        return may_see


def _seen(found: Readings, may_see: Callable[[str], bool], first: date, today: date) -> Readings:
    recent = found.entries[bisect_left(found.entries, first, key=lambda one: one.day) :]
    return replace(found, entries=[e for e in recent if e.day <= today and may_see(e.owner)])


def _standing(
    goal: Goal, series: Readings, may_see: Callable[[str], bool], today: date
) -> Standing:
    since = today if goal.per else min(goal.since or today, today)
    found = _seen(series, may_see, max(since, date(1971, 1, 1)) - _LOOK_BACK, today)
    used = list(dict.fromkeys(one.unit for one in reversed(found.entries) if one.unit))
    goal = replace(goal, unit=goal.unit or next(iter(used), ""))
    fitting = {"", *(one for one in used if units.is_same(one, goal.unit))}
    readings = replace(found, entries=[one for one in found.entries if one.unit in fitting])
    if not goal.per:
        readings = replace(readings, kind="flow") if _is_a_total(goal, readings) else readings
        goal = replace(goal, aim=aim_of(goal, readings))
    return Standing(
        goal,
        today,
        readings,
        level=None if goal.per else level_of(goal, readings, today),
        amount=amount_of(goal, readings, today) if goal.per else None,
        silent_since=silent_since(goal, readings, today),
        other_units=len(found.entries) - len(readings.entries),
    )


def _is_a_total(goal: Goal, readings: Readings) -> bool:
    """No single run is "500 km by December". Money may well be a balance that has far to go."""
    if readings.kind or not readings.entries or units.is_money(goal.unit):
        return False
    usual = median(one.value for one in readings.entries)
    return units.adds_up(goal.unit) and 0 < usual * _MANY_ENTRIES <= goal.amount


def is_same_series(one: str, other: str) -> bool:
    return name_for(one).removeprefix("track-") == name_for(other).removeprefix("track-")


def counts(goal: Goal, series: str, note: str) -> bool:
    """Says whether an entry of that series, with that note, is one of the goal's numbers."""
    names = (series, f"{series}/{note}", note) if note else (series,)
    own = goal.series.removesuffix("s")
    return bool(own) and any(is_same_series(own, one.removesuffix("s")) for one in names)
