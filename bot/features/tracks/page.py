"""Each series as a chart."""

import asyncio
from collections import defaultdict
from datetime import date, timedelta
from pathlib import Path
from statistics import fmean

from bot.core import phrases
from bot.core.pages import Chart, Item, Panel, Query, link
from bot.features.tracks import units
from bot.features.tracks.tracker import Tracker, amount, read
from bot.support.languages import tr
from workspaces.text import FileError

_MOST_POINTS = 200


async def show(tracker: Tracker, query: Query) -> list[Panel]:
    is_whole = "all" in query
    panels = await asyncio.to_thread(
        lambda: [_panel(path, is_whole) for path in tracker.paths().values()]
    )
    if not panels:
        return [
            Panel(
                empty=tr(
                    "Tell an advisor a number, such as “I weighed 81 kg today”, and it shows here."
                )
            )
        ]
    other = (
        (tr("The last 90 days"), link("numbers"))
        if is_whole
        else (tr("All time"), link("numbers", all="1"))
    )
    return [Panel(links=[other]), *panels]


def _panel(path: Path, is_whole: bool) -> Panel:
    try:
        entries = [one for one in read(path) if not one.problem]
    except FileError as error:
        return Panel(path.stem, [Item(phrases.file_broken(error))])
    if not entries:
        return Panel()
    unit, last = entries[-1]["unit"], date.fromisoformat(entries[-1]["date"])
    first = "" if is_whole else str(last - timedelta(days=min(90, last.toordinal() - 1)))
    days = defaultdict[str, list[float]](list)
    for one in entries:
        if one["date"] >= first and (one["unit"] in ("", unit) or units.is_same(one["unit"], unit)):
            days[one["date"]].append(float(one["value"]))
    adds_up = units.adds_up(unit)
    points = [
        (date.fromisoformat(day), sum(own) if adds_up else fmean(own)) for day, own in days.items()
    ]
    if (size := -(-len(points) // _MOST_POINTS)) > 1:
        groups = [points[at : at + size] for at in range(0, len(points), size)]
        points = [(group[0][0], fmean(value for _, value in group)) for group in groups]
    newest = "\n".join(
        f"- {one['date']}: {amount(one.value, one['unit'])}" for one in entries[:-11:-1]
    )
    summary = Item(f"**{amount(entries[-1].value, unit)}** · {last}", folded=newest)
    return Panel(
        path.stem.replace("-", " ").capitalize(),
        [summary],
        chart=Chart(points, unit, adds_up and size == 1),
    )
