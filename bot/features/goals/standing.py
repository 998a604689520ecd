"""Works out where a goal stands. It is all arithmetic, on the readings that it is given."""

import math
from collections import defaultdict
from collections.abc import Sequence
from datetime import date, timedelta
from decimal import Decimal
from itertools import accumulate, pairwise
from statistics import linear_regression, median

from msgspec import Struct

from bot.core.readings import Readings
from bot.features.goals.rows import AT_MOST, DOWN, UP, Goal

Point = tuple[date, Decimal]

START_WITHIN = timedelta(days=14)
"""A number from so shortly before a goal was set is where its line begins."""
_PACE_OVER = timedelta(days=28)
_SLACK = Decimal("0.15")
"""A level may be behind its line by this share of the whole way, since scales waver."""
_FURTHEST = 3650
_PATIENCE = {"": 7, "day": 3, "week": 10, "month": 14}
"""After so many days with no number, or twice the usual gap, the numbers have stopped."""
_PATIENCE_AT_FIRST = 14
_PATIENCE_FOR_BATCHES = 45
_MISSED_DAYS = 3


class Level(Struct, frozen=True):
    """A level on its way to a target. For a flow, that is its total since the goal was set."""

    points: Sequence[Point]
    """There is one for each day, and the line begins at the first."""
    line_today: Decimal
    behind: Decimal
    """The newest number is so far behind the line of its own day. Ahead is negative."""
    is_behind: bool
    """That is more than a scale wavers."""
    arrives: date | None
    """The present pace gets there on this day, if there is one that leads there."""
    has_pace: bool
    is_total: bool
    reached_on: date | None
    """This is the first day on which it got there."""
    is_reached: bool
    drifts_since: date | None
    """It has drifted from this day on, and has not been back on its line since."""


class Amount(Struct, frozen=True):
    """The sums of a goal's periods, each under its first day."""

    sums: dict[date, Decimal]
    start: date
    """The present period begins on this day."""
    last_week: Decimal
    """This is the sum of the last seven days."""
    drifts_since: date | None
    reached_on: date | None

    @property
    def total(self) -> Decimal:
        return self.sums.get(self.start, Decimal())


def level_of(goal: Goal, readings: Readings, today: date) -> Level | None:
    """Returns None while there is no number to begin from."""
    points = _points(goal, readings, today)
    if not points:
        return None
    start = points[0][1]
    is_down = goal.aim == DOWN or (goal.aim != UP and goal.amount < start)
    way = -1 if is_down else 1
    gaps = [way * (line_at(goal, points[0], day) - value) for day, value in points]
    there = [day for day, value in points if way * (value - goal.amount) >= 0]
    day, newest = points[-1]
    slack = abs(goal.amount - start) * _SLACK
    pace = _pace(points)
    days = float(goal.amount - newest) / pace if pace else -1
    return Level(
        points=points,
        line_today=line_at(goal, points[0], today),
        behind=gaps[-1],
        is_behind=gaps[-1] > slack / 2,
        arrives=day + timedelta(math.ceil(round(days, 6))) if 0 < days < _FURTHEST else None,
        has_pace=pace is not None,
        is_total=readings.kind == "flow",
        reached_on=there[0] if there else None,
        is_reached=day in there,
        drifts_since=_drift(points, gaps, slack),
    )


def aim_of(goal: Goal, readings: Readings) -> str:
    """An advisor's goal took its way from a number, which the person may have corrected since."""
    if not (goal.quote and goal.since and goal.aim in (DOWN, UP)) or readings.kind == "flow":
        return goal.aim
    near = [one for one in readings.entries if goal.since - START_WITHIN <= one.day <= goal.since]
    ways = {DOWN if goal.amount < one.value else UP for one in near}
    return ways.pop() if len(ways) == 1 else goal.aim


def line_at(goal: Goal, start: Point, day: date) -> Decimal:
    """Returns where the straight line from the first number to the target is on that day."""
    first, value = start
    length = ((goal.by or first) - first).days
    share = Decimal(min(max((day - first).days, 0), length)) / length if length > 0 else Decimal(1)
    return value + (goal.amount - value) * share


def amount_of(goal: Goal, readings: Readings, today: date) -> Amount:
    sums = defaultdict[date, Decimal](Decimal)
    for one in readings.entries:
        period = period_start(goal.per, one.day)
        sums[period] = one.value + (0 if readings.kind == "level" else sums[period])
    start = period_start(goal.per, today)
    first = period_start(goal.per, goal.since or today)
    own = {day: total for day, total in sums.items() if day >= first}
    lately = (one.value for one in readings.entries if (today - one.day).days < 7)
    if goal.aim == AT_MOST:
        drift = _over_since(goal, own, start, readings.known_until)
        return Amount(dict(sums), start, sum(lately, Decimal()), drift, None)
    met = [day for day, total in own.items() if is_met(goal, total)]
    # A daily goal is worth a word the first time, and not every day.
    is_news = start in (met[:1] if goal.per == "day" else met)
    drift = _short_since(goal, own, start, today)
    return Amount(dict(sums), start, sum(lately, Decimal()), drift, start if is_news else None)


def is_met(goal: Goal, total: Decimal) -> bool:
    return total <= goal.amount if goal.aim == AT_MOST else total >= goal.amount


def period_start(per: str, day: date) -> date:
    """A week begins on Monday."""
    if per == "month":
        return day.replace(day=1)
    return day - timedelta(days=day.weekday()) if per == "week" else day


def period_before(per: str, start: date) -> date:
    return period_start(per, start - timedelta(days=1))


def silent_since(goal: Goal, readings: Readings, today: date) -> date | None:
    """Returns the day of the last number, or of the goal, if the next is overdue."""
    since = goal.since or today
    if readings.known_until:
        last = max(readings.known_until, since)
        return last if (today - last).days > _PATIENCE_FOR_BATCHES else None
    days = sorted({one.day for one in readings.entries})[-8:]
    gaps = [(later - earlier).days for earlier, later in pairwise(days)]
    patience = _PATIENCE[goal.per]
    if gaps:
        patience = max(patience, 2 * int(median(gaps)))
    elif not goal.per:
        patience = _PATIENCE_AT_FIRST
    last = max([since, *days])
    return last if (today - last).days > patience else None


def _points(goal: Goal, readings: Readings, today: date) -> list[Point]:
    since = goal.since or today
    own = [one for one in readings.entries if one.day >= since]
    if readings.kind == "flow":
        totals = zip((one.day for one in own), accumulate(one.value for one in own), strict=True)
        return [(since, Decimal()), *dict(totals).items()]
    before = [one for one in readings.entries if since - START_WITHIN <= one.day < since]
    if before and not (own and own[0].day == since):
        first = (since, before[-1].value)
    elif own:
        first = (own[0].day, own[0].value)
    else:
        return []
    # Of two numbers on one day the later counts, and the line still begins at the very first.
    return list(dict.fromkeys([first, *{one.day: one.value for one in own}.items()]))


def _pace(points: Sequence[Point]) -> float | None:
    """Fits a line through the last four weeks, or else through the last two numbers."""
    daily = list(dict(points).items())
    recent = [one for one in daily if daily[-1][0] - one[0] <= _PACE_OVER]
    recent = recent if len(recent) > 1 else daily[-2:]
    if (recent[-1][0] - recent[0][0]).days < 3:
        return None
    days = [(day - recent[0][0]).days for day, _ in recent]
    return linear_regression(days, [float(value) for _, value in recent]).slope


def _drift(points: Sequence[Point], gaps: Sequence[Decimal], slack: Decimal) -> date | None:
    """One number has to be far behind. Less will do if the one before it was behind too."""
    since = None
    for (day, _), (before, gap) in zip(points[1:], pairwise(gaps), strict=True):
        if gap <= 0:
            since = None
        elif since is None and (gap > 2 * slack or (gap > slack and before > slack / 2)):
            since = day
    return since


def _over_since(
    goal: Goal, sums: dict[date, Decimal], start: date, known_until: date | None
) -> date | None:
    """Each week or month over its limit counts, and a run of such days counts once."""
    # A statement may show last month's excess only now.
    is_late = known_until is not None and start not in sums
    period = period_before(goal.per, start) if is_late else start
    if is_met(goal, sums.get(period, Decimal())):
        return None
    for earlier in sorted((day for day in sums if day < period), reverse=True):
        if goal.per != "day" or is_met(goal, sums[earlier]):
            break
        period = earlier
    return period


def _short_since(goal: Goal, sums: dict[date, Decimal], start: date, today: date) -> date | None:
    """Counts only whole periods that have ended and have numbers. A run of them counts once."""
    if is_met(goal, sums.get(start, Decimal())):
        return None
    missed = []
    for period in sorted(day for day in sums if (goal.since or today) <= day < start)[::-1]:
        if is_met(goal, sums[period]):
            break
        missed.append(period)
    is_enough = len(missed) >= (_MISSED_DAYS if goal.per == "day" else 1)
    return missed[-1] if is_enough and missed[0] == period_before(goal.per, start) else None
