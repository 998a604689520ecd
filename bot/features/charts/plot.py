"""Line and bar charts as PNG, sized for a phone."""

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import date
from itertools import groupby, pairwise
from typing import Literal

from msgspec import Struct

from bot.features.charts import scales
from bot.features.charts.scales import Span
from bot.features.charts.sheet import SLANT, TEXT, Point, Sheet, shortened, width_of, wrapped

Series = Mapping[str, Sequence[float]]
Ticks = dict[float, str]

_WIDTH, _HEIGHT = 1080, 810
_MARGIN = 16
_TITLE = 30
_ROW = 36
_TICK = 9
_SAMPLE = 56
_LABELS_SHOWN = 12
_MOST_WITH_VALUES = 8
_COLOURS = ("#1f77b4", "#ff7f0e", "#2ca02c", "#d62728", "#9467bd", "#8c564b", "#e377c2")
_DASHED = (14, 6)
_CIRCLE = [(8 * math.cos(n * math.pi / 8), 8 * math.sin(n * math.pi / 8)) for n in range(18)]
# Dashes and hollow marks let a line show through another that has the same values.
_STROKES: Sequence[tuple[Sequence[float], Sequence[Sequence[Point]]]] = (
    ((), [_CIRCLE]),
    (_DASHED, [[(0, -7), (7, -7), (7, 7), (-7, 7), (-7, -7), (0, -7)]]),
    ((24, 6, 4, 6), [[(0, 7), (8, 7), (0, -8), (-8, 7), (0, 7)]]),
    ((4, 6), [[(-7, -7), (7, 7)], [(-7, 7), (7, -7)]]),
)


class _Frame(Struct, frozen=True):
    """The part of the sheet between the axes, and what they span."""

    left: float
    top: float
    right: float
    bottom: float
    places: Span
    values: Span

    def x(self, place: float) -> float:
        first, last = self.places
        return self.left + (place - first) / (last - first) * (self.right - self.left)

    def y(self, value: float) -> float:
        low, high = self.values
        return self.bottom - (value - low) / (high - low) * (self.bottom - self.top)


def draw(
    title: str,
    labels: Sequence[str],
    series: Series,
    kind: Literal["line", "bar"] = "line",
    unit: str = "",
    limits: Span | None = None,
    goal: Sequence[tuple[date, float]] = (),
) -> bytes:
    """On a line, labels that are all dates or all numbers stand at their true distances."""
    has_bars = kind == "bar"
    places, are_days = (range(len(labels)), False) if has_bars else _places(labels)
    # Without days, only a level goal has a place.
    aim = [(day.toordinal(), value) for day, value in goal if are_days or goal[0][1] == goal[-1][1]]
    if are_days:
        days = [*places, *(day for day, _ in aim)]
        across = scales.span_of(day - days[0] for day in days)
        across = across[0] + days[0], across[1] + days[0]
        ends = map(date.fromordinal, (min(days), max(days)))
        ticks: Ticks = {day.toordinal(): str(day) for day in scales.round_days(*ends)}
    else:
        across = (-0.6, len(labels) - 0.4) if has_bars else scales.span_of(places)
        every = -(-len(labels) // (_LABELS_SHOWN * 2 if has_bars else _LABELS_SHOWN))
        ticks = dict(zip(places[::every], labels[::every], strict=True))
    values = [*(one for own in series.values() for one in own), *(value for _, value in aim)]

    sheet = Sheet(_WIDTH, _HEIGHT)
    top = _heading(sheet, title, list(series), has_bars)
    frame = _axes(sheet, top, across, limits or scales.span_of(values, has_bars), ticks, unit)
    (_bars if has_bars else _lines)(sheet, frame, places, series)
    if aim:
        xs = [frame.x(day) for day, _ in aim] if are_days else [frame.left, frame.right]
        ys = [frame.y(value) for _, value in (aim if are_days else (aim[0], aim[-1]))]
        sheet.line(list(zip(xs, ys, strict=True)), "gray", 3.5, _DASHED)
    return sheet.as_png()


def _places(labels: Sequence[str]) -> tuple[Sequence[int], bool]:
    """Returns where each label stands, and whether those places are days."""
    with suppress(ValueError):
        numbers = list(map(int, labels))
        return [number - numbers[0] for number in numbers], False
    with suppress(ValueError):
        return [date.fromisoformat(label).toordinal() for label in labels], True
    return range(len(labels)), False


def _heading(sheet: Sheet, title: str, names: list[str], has_bars: bool) -> float:
    """Writes the title, and the legend of several series. Returns where they end."""
    room = _WIDTH - 2 * _MARGIN
    y = _MARGIN + _ROW / 2
    for line in wrapped(title, room, _TITLE):
        sheet.text((_WIDTH / 2, y), line, "mm", _TITLE)
        y += _ROW
    rows: list[list[tuple[int, str, float]]] = []
    for number, whole in enumerate(names if len(names) > 1 else ()):
        name = shortened(whole, room - _SAMPLE - 2 * _MARGIN)
        width = _SAMPLE + width_of(name) + 2 * _MARGIN
        if not rows or sum(taken for *_, taken in rows[-1]) + width > room:
            rows.append([])
        rows[-1].append((number, name, width))
    for row in rows:
        x = (_WIDTH - sum(width for *_, width in row)) / 2 + _MARGIN
        for number, name, width in row:
            end = x + _SAMPLE - 10
            if has_bars:
                sheet.box((x, y - 9), (end, y + 9), _colour(number))
            else:
                _stroke(sheet, number, [(x, y), (end, y)], [((x + end) / 2, y)])
            sheet.text((x + _SAMPLE, y), name, "lm")
            x += width
        y += _ROW
    return y


def _axes(sheet: Sheet, top: float, places: Span, values: Span, ticks: Ticks, unit: str) -> _Frame:
    numbers = scales.round_numbers(*values)
    left = _MARGIN + (_ROW if unit else 0) + max(map(width_of, numbers.values())) + 2 * _TICK
    frame = _Frame(left, top, _WIDTH - _MARGIN, _HEIGHT - _MARGIN - _ROW, places, values)
    is_slanted = not _fit_level(frame, ticks)
    if is_slanted:
        frame = _with_room_to_slant(frame, ticks)
    for value, text in numbers.items():
        y = frame.y(value)
        sheet.line([(frame.left, y), (frame.right, y)], "#e7e7e7", 2)
        sheet.line([(frame.left - _TICK, y), (frame.left, y)], "black", 2)
        sheet.text((frame.left - 2 * _TICK, y), text, "rm")
    written = -math.inf
    for place, text in sorted(ticks.items()):
        x = frame.x(place)
        if is_slanted and x - written < TEXT * 1.2:
            continue
        written = x
        sheet.line([(x, frame.bottom), (x, frame.bottom + _TICK)], "black", 2)
        if is_slanted:
            sheet.turned_text((x, frame.bottom + TEXT), text, SLANT)
        else:
            sheet.text((x, frame.bottom + _TICK + 4), text, "ma")
    corner = frame.left, frame.bottom
    sheet.line([(frame.left, top), corner, (frame.right, frame.bottom)], "black", 2)
    unit = shortened(unit, frame.bottom - top)
    end = _MARGIN + TEXT / 2, (top + frame.bottom - width_of(unit)) / 2
    sheet.turned_text(end, unit, math.pi / 2)
    return frame


def _fit_level(frame: _Frame, ticks: Ticks) -> bool:
    halves = sorted((frame.x(place), width_of(text) / 2 + 6) for place, text in ticks.items())
    edges = [(0, 0), *halves, (_WIDTH, 0)]
    return all(x + half <= next_x - next_half for (x, half), (next_x, next_half) in pairwise(edges))


def _with_room_to_slant(frame: _Frame, ticks: Ticks) -> _Frame:
    """A slanted label reaches down and to the left, and must stay on the sheet."""
    left = frame.left
    for place, text in ticks.items():
        share = (frame.x(place) - frame.left) / (frame.right - frame.left)
        reach = _MARGIN + width_of(text) * math.cos(SLANT)
        left = max(left, (reach - share * frame.right) / (1 - share))
    bottom = frame.bottom - max(map(width_of, ticks.values())) * math.sin(SLANT)
    return _Frame(left, frame.top, frame.right, bottom, frame.places, frame.values)


def _bars(sheet: Sheet, frame: _Frame, places: Sequence[int], series: Series) -> None:
    width = 0.8 / len(series)
    bars = [
        (place - 0.4 + width * number, value, _colour(number))
        for number, values in enumerate(series.values())
        for place, value in zip(places, values, strict=True)
        if not math.isnan(value)
    ]
    for start, value, colour in bars:
        if value:
            sheet.box(
                (frame.x(start), frame.y(0)), (frame.x(start + width), frame.y(value)), colour
            )
    if not bars or len(places) * len(series) > _MOST_WITH_VALUES:
        return
    texts = [scales.spaced(f"{value:,.10g}") for _, value, _ in bars]
    room = frame.x(width if len(series) > 1 else 0.95) - frame.x(0)
    size = TEXT * min(1, room / max(map(width_of, texts)))
    for (start, value, _), text in zip(bars, texts, strict=True):
        at = frame.x(start + width / 2), frame.y(value)
        sheet.text(at, text, "ma" if value < 0 else "md", size)


def _lines(sheet: Sheet, frame: _Frame, places: Sequence[int], series: Series) -> None:
    for number, values in enumerate(series.values()):
        points = sorted(zip(places, values, strict=True))
        # A missing value breaks the line.
        for is_missing, run in groupby(points, lambda point: math.isnan(point[1])):
            if not is_missing:
                path = [(frame.x(place), frame.y(value)) for place, value in run]
                _stroke(sheet, number, path, path)


def _stroke(sheet: Sheet, number: int, path: list[Point], marked: list[Point]) -> None:
    dashes, mark = _STROKES[number % len(_STROKES)]
    sheet.line(path, _colour(number), 3.75, dashes)
    for x, y in marked:
        for part in mark:
            sheet.line([(x + right, y + down) for right, down in part], _colour(number), 2.5)


def _colour(number: int) -> str:
    return _COLOURS[number % len(_COLOURS)]
