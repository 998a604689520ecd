"""Where a chart's marks stand. All places are percentages, so its words keep their size."""

import math
import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import date
from itertools import pairwise

from msgspec import Struct

from bot.core.pages import Chart
from bot.core.time_words import date_of, month_of
from bot.support.languages import local_number
from channels.base import Plot

Point = tuple[float, float]
_MOST_SIDEWAYS = 40
_WIDEST_BAR = 12
_CURRENCY = re.compile(r"[A-Z]{3}|Kč|zł|[€$£]")


class Row(Struct, frozen=True):
    label: str
    x: float
    values: list[str]
    """Each series has one, in words."""
    shares: list[float]
    """These are the lengths of its bars, where they lie sideways."""


class Layout(Struct, frozen=True):
    names: list[str]
    rows: list[Row]
    series: list[list[Point]]
    grid: list[tuple[float, str]]
    """Each line has a height and a label."""
    ticks: list[tuple[float, str]]
    zero: float
    bar: float
    """It is 0 for a line."""
    goal: list[Point]
    is_sideways: bool
    """Bars with names lie on their side, where each name has a whole line."""


def laid_out(chart: Chart | Plot, today: date) -> Layout:
    plot = chart if isinstance(chart, Plot) else _as_plot(chart)
    days = _days(plot.labels)
    places = [day.toordinal() for day in days] or _numbers(plot) or list(range(len(plot.labels)))
    goal = [(date.fromisoformat(day).toordinal(), value) for day, value in plot.goal if days]
    values = [one for _, own in plot.series for one in own if one is not None] or [0]
    # A bar begins at zero, so zero must be in view.
    in_view = [*values, *(value for _, value in goal), *([0] if plot.has_bars else [])]
    lines = _grid(min(in_view), max(in_view))
    marks = sorted({*places, *(place for place, _ in goal)})
    # Bars of months are as wide as those of days.
    apart = min((b - a for a, b in pairwise(sorted(set(places)))), default=1)
    margin = apart / 2 if plot.has_bars or len(marks) == 1 else (marks[-1] - marks[0]) / 50
    span = marks[-1] - marks[0] + 2 * margin

    def across(place: float) -> float:
        return round((place - marks[0] + margin) / span * 100, 1)

    def height(value: float) -> float:
        return round((lines[-1] - value) / (lines[-1] - lines[0]) * 100, 1)

    labels = _in_words(days, plot.has_bars, today) or plot.labels
    order = sorted(range(len(places)), key=places.__getitem__)
    largest = max(map(abs, values)) or 1
    rows = [
        Row(
            labels[at],
            across(places[at]),
            [_amount(own[at], plot.unit) for _, own in plot.series],
            [round(abs(own[at] or 0) / largest * 100, 1) for _, own in plot.series],
        )
        for at in order
    ]
    ticks = {row.x: row.label for row in (rows[0], rows[-1])}
    if goal and marks[-1] > max(places):
        ticks = {rows[0].x: rows[0].label, 100: date_of(date.fromordinal(marks[-1]), today)}
    return Layout(
        [name for name, _ in plot.series],
        rows,
        [
            [(across(places[at]), height(own[at] or 0)) for at in order if own[at] is not None]
            for _, own in plot.series
        ],
        [(height(value), _short(value, lines)) for value in lines],
        list(ticks.items()),
        height(0),
        round(min(apart / span * 70, _WIDEST_BAR) / len(plot.series), 2) if plot.has_bars else 0,
        [(across(place), height(value)) for place, value in goal],
        plot.has_bars and not days and len(rows) <= _MOST_SIDEWAYS and min(values) >= 0,
    )


def _as_plot(chart: Chart) -> Plot:
    days = tuple(str(day) for day, _ in chart.points)
    values = tuple(value for _, value in chart.points)
    goal = tuple((str(day), value) for day, value in chart.goal)
    return Plot(days, (("", values),), chart.unit, chart.has_bars, goal)


def _days(labels: Sequence[str]) -> list[date]:
    with suppress(ValueError):
        if all("-" in one for one in labels):
            return list(map(date.fromisoformat, labels))
    return []


def _numbers(plot: Plot) -> list[int]:
    is_scaled = not plot.has_bars and all(map(str.isdecimal, plot.labels))
    return list(map(int, plot.labels)) if is_scaled else []


def _in_words(days: list[date], has_bars: bool, today: date) -> list[str]:
    if has_bars and days[1:] and all(day.day == 1 for day in days):
        return [month_of(day) for day in days]
    return [date_of(day, today) for day in days]


def _grid(low: float, high: float) -> list[float]:
    rough = (high - low) / 3 or abs(high) / 10 or 1
    size: float = 10 ** math.floor(math.log10(rough))
    step = next(size * n for n in (1, 2, 5, 10, 20) if size * n >= rough)
    bottom = math.floor(low / step)
    top = max(math.ceil(high / step), bottom + 1)
    return [n * step for n in range(bottom, top + 1)]


def _amount(value: float | None, unit: str) -> str:
    if value is None:
        return "–"
    if _CURRENCY.fullmatch(unit) and abs(value) >= 1:
        number = f"{value:,.2f}".removesuffix(".00")
    elif abs(value) >= 1:
        # As in a series' rows, four digits stand together.
        number = (f"{value:,.2f}" if abs(value) >= 10_000 else f"{value:.2f}").rstrip("0")
    else:
        number = f"{value:.6g}"
    return f"{local_number(number.rstrip('.'))} {unit}".strip()


def _short(value: float, lines: list[float]) -> str:
    largest = max(map(abs, lines))
    for size, letter in ((1e9, "G"), (1e6, "M"), (1e3, "k")):
        if value and largest >= size * 10:
            return local_number(f"{value / size:.5g}") + letter
    return local_number(f"{value:.6g}")
