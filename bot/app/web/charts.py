"""Where a chart's marks stand, for an SVG that needs no script."""

import math
from itertools import pairwise

from msgspec import Struct

from bot.core.pages import Chart

# Within the 400 by 190 of the template.
LEFT = 52
_RIGHT = 392
_TOP = 10
BOTTOM = 166


class Layout(Struct, frozen=True):
    points: list[tuple[float, float]]
    lines: list[tuple[float, str]]
    """Each grid line has a height and a label."""
    zero: float
    bar: float
    first: str
    last: str
    goal: list[tuple[float, float]]


def laid_out(chart: Chart) -> Layout:
    marks = [*chart.points, *chart.goal]
    days = [day.toordinal() for day, _ in marks]
    values = [value for _, value in marks]
    # A bar begins at zero, so zero must be in view.
    in_view = [*values, 0] if chart.has_bars else values
    low = min(in_view)
    high = max(in_view)
    rough = (high - low) / 3 or abs(high) / 10 or 1
    size: float = 10 ** math.floor(math.log10(rough))
    step = next(size * n for n in (1, 2, 5, 10) if size * n >= rough)
    bottom = math.floor(low / step)
    top = max(math.ceil(high / step), bottom + 1)
    # Bars of months are as wide as those of days.
    apart = min((b - a for a, b in pairwise(sorted(set(days)))), default=1) if chart.has_bars else 1
    span = max(days) - min(days) + apart

    def height(value: float) -> float:
        return round(BOTTOM - (value / step - bottom) / (top - bottom) * (BOTTOM - _TOP), 1)

    across = (
        round(LEFT + (day - min(days) + apart / 2) / span * (_RIGHT - LEFT), 1) for day in days
    )
    places = list(zip(across, map(height, values), strict=True))
    return Layout(
        places[: len(chart.points)],
        [(height(n * step), _short(n * step)) for n in range(bottom, top + 1)],
        height(0),
        round(min((_RIGHT - LEFT) * apart / span * 0.7, 24), 1),
        str(min(marks)[0]),
        str(max(marks)[0]),
        places[len(chart.points) :],
    )


def _short(value: float) -> str:
    for size, letter in ((1e9, "G"), (1e6, "M"), (1e3, "k")):
        if abs(value) >= size * 10:
            return f"{value / size:.4g}{letter}"
    return f"{value:.6g}"
