"""Charts, sent to the person as pictures."""

from functools import partial
from typing import Literal

from bot.core.feature import Feature
from bot.core.messenger import Messenger
from bot.core.tools import Action, ToolContext, ToolError, tool
from bot.features.charts import drawing
from bot.gate.rules import Effects
from bot.support import children
from bot.support.languages import tr
from bot.support.markup import plain
from workspaces.boundaries import Level


def feature(messenger: Messenger) -> Feature:
    return Feature(tools=[tool(partial(chart, messenger))])


def chart(
    messenger: Messenger,
    context: ToolContext,
    title: str,
    labels: list[str],
    values: list[float],
    kind: Literal["line", "bar"] = "line",
    unit: str = "",
) -> Action:
    """Send the person a chart. labels: dates or names, one for each value."""
    if not all(abs(number) < 1e15 for number in values):
        raise ToolError("`values` must be plain numbers, like 18500 or 81.5.")
    if not 0 < len(labels) == len(values) <= 1000:
        raise ToolError("Give from 1 to 1,000 `values`, and one of `labels` for each.")
    short = [label[:24] for label in labels]
    order = (title[:100], short, {"": values}, kind, unit[:30])
    picture = bytearray()

    async def draw() -> None:
        try:
            picture[:] = await children.call(drawing.draw, *order, seconds=120)
        except children.ChildError as error:
            raise ToolError(f"It could not be drawn: {error}") from None

    def run() -> str:
        messenger.attach(context.chat, context.persona, "chart.png", bytes(picture), plain(title))
        return "Sent."

    summary = tr("draw a chart")
    return Action(Effects(Level.WRITE), summary, run, is_internal=True, speaks=True, prepare=draw)
