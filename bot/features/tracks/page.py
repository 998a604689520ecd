"""Each series as a chart."""

import asyncio
from collections import defaultdict
from dataclasses import replace
from datetime import date, timedelta
from pathlib import Path
from statistics import fmean

from bot.core import phrases
from bot.core.events import GoalLineWanted
from bot.core.pages import Chart, Item, Panel, Query, link
from bot.core.registry import Registry
from bot.features.tracks import kinds, units
from bot.features.tracks.book import Tracks, shown, with_note
from bot.features.tracks.browser import NO_NUMBERS, entry_step, list_step
from bot.features.tracks.series import Entry
from bot.support.languages import tr
from workspaces.text import FileError

_MOST_POINTS = 200


async def show(tracks: Tracks, registry: Registry, query: Query) -> list[Panel]:
    is_whole = "all" in query
    files = list(tracks.files().values())
    panels = await asyncio.to_thread(lambda: [_panel(tracks, file, is_whole) for file in files])
    if not panels:
        return [Panel(empty=NO_NUMBERS())]
    panels = [_with_goal(registry, *pair) for pair in zip(files, panels, strict=True)]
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
    newest = "\n".join(f"- {one.day}: {with_note(one)}" for one in entries[:-11:-1])
    choices = [(tr("Correct"), entry_step("show", last)), (tr("All entries"), list_step(file))]
    summary = Item(f"**{shown(last)}** · {last.day}", choices=choices, folded=newest)
    chart = _chart(entries, kinds.adds_up(name, entries), is_whole)
    return Panel(name.replace("-", " ").capitalize(), [summary], chart=chart)


def _with_goal(registry: Registry, file: str, panel: Panel) -> Panel:
    if panel.chart is None:
        return panel
    lines = registry.emit(GoalLineWanted(f"track:{Path(file).stem}", panel.chart.points))
    return replace(panel, chart=replace(panel.chart, goal=next(filter(None, lines), ())))


def _chart(entries: list[Entry], adds_up: bool, is_whole: bool) -> Chart:
    unit = entries[-1].unit
    last = date.fromisoformat(entries[-1].day)
    first = "" if is_whole else str(last - timedelta(days=min(90, last.toordinal() - 1)))
    days = defaultdict[date, list[float]](list)
    for one in entries:
        if one.day >= first and (not one.unit or units.is_same(one.unit, unit)):
            days[date.fromisoformat(one.day)].append(float(one.value))
    points = [(day, sum(own) if adds_up else own[-1]) for day, own in days.items()]
    size = -(-len(points) // _MOST_POINTS)
    if size > 1:
        groups = [points[at : at + size] for at in range(0, len(points), size)]
        points = [(group[0][0], fmean(value for _, value in group)) for group in groups]
    return Chart(points, unit, adds_up and size == 1)
