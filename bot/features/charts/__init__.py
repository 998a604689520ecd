"""Charts, sent to the person as pictures."""

import math
from collections.abc import Sequence
from datetime import date
from functools import partial
from typing import Literal

from msgspec import UNSET, UnsetType, structs

from bot.api.context import Context
from bot.core import table_query
from bot.core.events import GoalLineWanted
from bot.core.feature import Feature
from bot.core.messenger import Messenger
from bot.core.registry import Registry
from bot.core.table_query import Dates
from bot.core.tools import Action, ToolContext, ToolError, rare, tool
from bot.documents.query import Result, as_text
from bot.features.charts import plot
from bot.gate.rules import Effects
from bot.support import children
from bot.support.languages import tr
from bot.support.markup import plain
from channels.base import Plot
from workspaces.boundaries import Level

Points = tuple[list[str], dict[str, list[float]]]
_MOST = 1000
_PLAIN = "`values` must be plain numbers, like 18500 or 81.5."


def feature(rada: Context) -> Feature:
    return Feature(tools=[rare(tool(partial(chart, rada.messenger, rada.registry)))])


def chart(
    messenger: Messenger,
    registry: Registry,
    context: ToolContext,
    title: str,
    labels: list[str] | UnsetType = UNSET,
    values: list[float] | UnsetType = UNSET,
    kind: Literal["line", "bar"] = "line",
    unit: str = "",
    path: str = "",
    sql: str = "",
    dates: Dates = "auto",
) -> Action:
    """Send the person a chart. labels: dates or names, one for each value. Or path and sql as for
    query_table: the first column is the labels.
    """
    file = table_query.source_of(registry, context, path) if path else None
    picture = bytearray()
    plots: list[Plot] = []
    results: list[Result] = []
    if file is None:
        given = _checked(labels or [], {"": values or []})
        if any(map(math.isnan, values or [])):
            raise ToolError(_PLAIN)
    elif not sql.strip() or "query_table" not in registry.usable(context.persona):
        raise ToolError("`path` needs `sql`, and the tool query_table.")

    async def draw() -> None:
        names, series = await _queried(context, file, sql, dates, results) if file else given
        goal = _goal_line(registry, context, path, (names, series)) if file and file.table else ()
        figures = _as_plot((names, series), unit[:30], kind == "bar", goal)
        plots.append(structs.replace(figures, conversation=context.conversation.id))
        order = (title[:100], names, series, kind, unit[:30], None, goal)
        try:
            picture[:] = await children.call(plot.draw, *order, seconds=120)
        except children.ChildError as error:
            raise ToolError(f"It could not be drawn: {error}") from None

    def run() -> str:
        caption = plain(title)
        messenger.attach(
            context.chat, context.persona, "chart.png", bytes(picture), caption, plots[-1]
        )
        for result in results:
            table_query.warn(messenger, context, result)
        return "\n".join([*(note for one in results for note in one.notes), "Sent."])

    effects = Effects(Level.WRITE, reads=file.reads if file else ())
    source = file.untrusted if file else ""
    return Action(
        effects, tr("draw a chart"), run, is_internal=True, source=source, speaks=True, prepare=draw
    )


def _as_plot(drawn: Points, unit: str, has_bars: bool, goal: Sequence[tuple[date, float]]) -> Plot:
    labels, series = drawn
    columns = tuple(
        (name, tuple(None if math.isnan(value) else value for value in values))
        for name, values in series.items()
    )
    ends = tuple((str(day), value) for day, value in goal)
    return Plot(tuple(labels), columns, unit, has_bars, ends)


def _goal_line(
    registry: Registry, context: ToolContext, path: str, drawn: Points
) -> Sequence[tuple[date, float]]:
    labels, series = drawn
    try:
        days = list(map(date.fromisoformat, labels))
    except ValueError:
        return ()
    points = sorted(zip(days, next(iter(series.values())), strict=True))
    return next(filter(None, registry.emit(GoalLineWanted(path, points, context.persona))), ())


async def _queried(
    context: ToolContext, file: table_query.Source, sql: str, dates: Dates, results: list[Result]
) -> Points:
    result = await table_query.query(context, file, sql, _MOST + 1, dates, "auto")
    results.append(result)
    columns = list(zip(*result.rows, strict=True))
    try:
        series = {
            name: [math.nan if cell is None else float(cell) for cell in column]
            for name, column in zip(result.names[1:5], columns[1:5], strict=False)
        }
    except (TypeError, ValueError):
        raise ToolError("Each column after the first must hold numbers.") from None
    labels = (as_text(row[0]).removesuffix(" 00:00:00") for row in result.rows)
    return _checked(list(labels), series)


def _checked(labels: list[str], series: dict[str, list[float]]) -> Points:
    if any(abs(number) >= 1e15 for values in series.values() for number in values):
        raise ToolError(_PLAIN)
    if not 0 < len(labels) <= _MOST or {len(values) for values in series.values()} != {len(labels)}:
        raise ToolError("Give from 1 to 1,000 `values`, and one of `labels` for each.")
    return [label[:24] for label in labels], series
