"""Chooses what an axis spans, and the round numbers and days that are written along it."""

import math
from collections.abc import Iterable, Iterator
from datetime import date

Span = tuple[float, float]
_MOST_NUMBERS = 9
_MOST_DAYS = 7


def span_of(values: Iterable[float], from_zero: bool = False) -> Span:
    """Leaves a margin around the values. Bars stand on zero, so they get none there."""
    known = [value for value in values if not math.isnan(value)]
    if from_zero or not known:
        known.append(0)
    low, high = min(known), max(known)
    if math.isclose(low, high, rel_tol=1e-13, abs_tol=1e-20):
        margin = abs(high) / 20 if abs(high) > 1e-18 else 1
        return 0 if from_zero else low - margin, high + margin
    margin = (high - low) / 14
    below, above = (0 if from_zero and end == 0 else margin for end in (low, high))
    return low - below, high + above


def round_numbers(low: float, high: float) -> dict[float, str]:
    rough = (high - low) / _MOST_NUMBERS
    power = math.floor(math.log10(rough))
    factor = next(one for one in (1, 2, 5, 10) if one * 10.0**power >= rough)
    step = factor * 10.0**power
    decimals = max(0, -power - (factor == 10))
    numbers = [n * step for n in range(math.ceil(low / step), math.floor(high / step) + 1)]
    marks = "," if max(-low, high) >= 10_000 else ""
    return {number: spaced(f"{number:{marks}.{decimals}f}") for number in numbers}


def spaced(number: str) -> str:
    """To half the world, a comma between thousands is a decimal one."""
    return number.replace(",", " ").replace("-", "−")


def round_days(first: date, last: date) -> list[date]:
    return next(days for days in _ever_sparser(first, last) if len(days) <= _MOST_DAYS)


def _ever_sparser(first: date, last: date) -> Iterator[list[date]]:
    days = range(first.toordinal(), last.toordinal() + 1)
    for step in (1, 2, 3, 7, 14):
        yield list(map(date.fromordinal, days[::step][: _MOST_DAYS + 1]))
    # A month that begins in the margin is named too.
    first = date.fromordinal(max(1, days[0] - len(days) // 20))
    months = range(first.year * 12 + first.month - (first.day == 1), last.year * 12 + last.month)
    years = (factor * 10**power for power in range(4) for factor in (1, 2, 5))
    for step in (1, 2, 3, 6, *(12 * count for count in years)):
        yield [date(month // 12, month % 12 + 1, 1) for month in months if month % step == 0]
