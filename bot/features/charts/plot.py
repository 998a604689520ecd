"""Line and bar charts as PNG, sized for a phone."""

import io
import logging
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import date
from itertools import cycle
from typing import Any, Literal

_LABELS_SHOWN = 12
# Dashes and hollow markers let a line show through another that has the same values.
_STROKES = ("o-", "s--", "^-.", "x:")


def draw(
    title: str,
    labels: Sequence[str],
    series: Mapping[str, Sequence[float]],
    kind: Literal["line", "bar"] = "line",
    unit: str = "",
    limits: tuple[float, float] | None = None,
    goal: Sequence[tuple[date, float]] = (),
) -> bytes:
    """On a line, labels that are all dates or all numbers stand at their true distances."""
    logging.getLogger("matplotlib").setLevel(logging.ERROR)
    from matplotlib.dates import AutoDateLocator, DateFormatter
    from matplotlib.figure import Figure

    figure = Figure(figsize=(6, 4.5), dpi=180, layout="constrained")
    axes = figure.subplots()
    places = (kind == "line" and _scaled(labels)) or list(range(len(labels)))
    for (name, values), stroke in zip(series.items(), cycle(_STROKES)):
        if kind == "bar":
            width = 0.8 / len(series)
            number = list(series).index(name)
            beside = [place - 0.4 + width * (number + 0.5) for place in places]
            bars = axes.bar(beside, values, width, label=_literal(name))
            if len(labels) * len(series) <= 8:
                # To half the world, a comma between thousands is a decimal one.
                axes.bar_label(bars, fmt=lambda value: f"{value:,.10g}".replace(",", " "))
        else:
            points = sorted(zip(places, values, strict=True))
            axes.plot(*zip(*points, strict=True), stroke, fillstyle="none", label=_literal(name))
    if goal and isinstance(places[0], date):
        axes.plot(*zip(*goal, strict=True), "--", color="gray")
    elif goal and goal[0][1] == goal[-1][1]:
        axes.axhline(goal[0][1], linestyle="--", color="gray")
    if isinstance(places[0], date):
        axes.xaxis.set_major_locator(AutoDateLocator(minticks=1, maxticks=7))  # type: ignore[no-untyped-call]
        axes.xaxis.set_major_formatter(DateFormatter("%Y-%m-%d"))  # type: ignore[no-untyped-call]
    else:
        every = -(-len(labels) // (_LABELS_SHOWN * 2 if kind == "bar" else _LABELS_SHOWN))
        axes.set_xticks(places[::every], [_literal(label) for label in labels[::every]])
    if sum(map(len, labels[:_LABELS_SHOWN])) > 36 or isinstance(places[0], date):
        figure.autofmt_xdate(bottom=None, rotation=35)  # type: ignore[arg-type]
    axes.ticklabel_format(axis="y", style="plain", useOffset=False)
    axes.set_title(_literal(title), wrap=True)
    axes.set(ylabel=_literal(unit), ylim=limits, axisbelow=True)
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(axis="y", alpha=0.3)
    if len(series) > 1:
        axes.legend()
    picture = io.BytesIO()
    figure.savefig(picture, format="png")
    return picture.getvalue()


def _scaled(labels: Sequence[str]) -> list[Any]:
    for read in (int, date.fromisoformat):
        with suppress(ValueError):
            return list(map(read, labels))
    return []


def _literal(text: str) -> str:
    """Matplotlib reads what stands between two dollar signs as a formula."""
    return text.replace("$", r"\$")
