"""Each series as a chart."""

import asyncio
from collections import defaultdict
from datetime import date, timedelta
from pathlib import Path
from statistics import fmean

from bot.core import phrases
from bot.core.pages import Chart, Item, Panel, Query, link
from bot.features.tracks import units
from bot.features.tracks.book import Tracks, amount
from bot.features.tracks.series import Entry
from bot.support.languages import tr
from workspaces.text import FileError

_MOST_POINTS = 200


async def show(tracks: Tracks, query: Query) -> list[Panel]:
    is_whole = "all" in query
    files = tracks.files().values()
    panels = await asyncio.to_thread(lambda: [_panel(tracks, file, is_whole) for file in files])
    if not panels:
        hint = tr("Tell an advisor a number, such as “I weighed 81 kg today”, and it shows here.")
        return [Panel(empty=hint)]
    if is_whole:
        return [Panel(links=[(tr("The last 90 days"), link("numbers"))]), *panels]
    return [Panel(links=[(tr("All time"), link("numbers", all="1"))]), *panels]


def _panel(tracks: Tracks, file: str, is_whole: bool) -> Panel:
    name = Path(file).stem
    try:
        entries = tracks.entries(file)
    except FileError as error:
        return Panel(name, [Item(phrases.file_broken(error))])
    if not entries:
        return Panel()
    last = entries[-1]
    newest = "\n".join(f"- {one.day}: {amount(one.number, one.unit)}" for one in entries[:-11:-1])
    summary = Item(f"**{amount(last.number, last.unit)}** · {last.day}", folded=newest)
    return Panel(name.replace("-", " ").capitalize(), [summary], chart=_chart(entries, is_whole))


def _chart(entries: list[Entry], is_whole: bool) -> Chart:
    unit = entries[-1].unit
    last = date.fromisoformat(entries[-1].day)
    first = "" if is_whole else str(last - timedelta(days=min(90, last.toordinal() - 1)))
    days = defaultdict[date, list[float]](list)
    for one in entries:
        if one.day >= first and (not one.unit or units.is_same(one.unit, unit)):
            days[date.fromisoformat(one.day)].append(float(one.value))
    adds_up = units.adds_up(unit)
    points = [(day, sum(own) if adds_up else fmean(own)) for day, own in days.items()]
    size = -(-len(points) // _MOST_POINTS)
    if size > 1:
        groups = [points[at : at + size] for at in range(0, len(points), size)]
        points = [(group[0][0], fmean(value for _, value in group)) for group in groups]
    return Chart(points, unit, adds_up and size == 1)
