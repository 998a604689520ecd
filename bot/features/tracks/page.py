"""Each series as a chart."""

import asyncio
from collections.abc import Iterator
from dataclasses import replace
from datetime import date, timedelta
from pathlib import Path
from statistics import fmean

from bot.core import phrases
from bot.core.events import GoalLineWanted
from bot.core.names import name_for
from bot.core.pages import Chart, Field, Form, Item, Panel, Query, link
from bot.core.registry import Registry
from bot.core.time_words import date_of
from bot.features.tracks import kinds, units
from bot.features.tracks.book import Tracks, shown
from bot.features.tracks.browser import MENU, NO_NUMBERS, entry_step
from bot.features.tracks.series import Entry
from bot.support.languages import local_number, tr
from workspaces.text import FileError

_MOST_POINTS = 120
_ENTRIES = 30
_NEW = "new:"


async def show(tracks: Tracks, registry: Registry, today: date, query: Query) -> list[Panel]:
    is_whole = "all" in query
    files = tracks.files()
    name = query.get("name", "")
    own = {"name": name} if name in files else {}
    chosen = [files[name]] if own else list(files.values())
    panels = await asyncio.to_thread(
        lambda: [_panel(tracks, one, is_whole, today) for one in chosen]
    )
    panels = [_with_goal(registry, *pair) for pair in zip(chosen, panels, strict=True)]
    if not any(one.has_content for one in panels):
        return [Panel(empty=NO_NUMBERS())]
    tabs = [
        (tr("The last 90 days"), link("numbers", **own) if is_whole else ""),
        (tr("All time"), "" if is_whole else link("numbers", **own, all="1")),
    ]
    if not own or panels[0].chart is None:
        return [Panel(tabs=tabs), *panels]
    start = query.get("from", "")
    entries = _entries(tracks, name, int(start[:9]) if start.isdecimal() else 0, today)
    new = [one for one in panels[0].items if one.key.startswith(_NEW)]
    chart = Panel(items=new, chart=panels[0].chart, heading=panels[0].title, tabs=tabs)
    return [chart, entries]


async def glance(tracks: Tracks) -> str:
    def lines() -> Iterator[str]:
        for file in list(tracks.files().values())[:2]:
            for last in tracks.entries(file)[-1:]:
                yield f"{_title(file)}: {_plainly(last)}"

    return await asyncio.to_thread(lambda: "\n".join(lines()))


def _panel(tracks: Tracks, file: str, is_whole: bool, today: date) -> Panel:
    name = Path(file).stem
    try:
        entries = tracks.entries(file)
    except FileError as error:
        return Panel(name, [Item(phrases.file_broken(error))])
    if not entries:
        return Panel()
    chart = _chart(entries, kinds.adds_up(name, entries), is_whole)
    address = link("numbers", name=name_for(name))
    last = entries[-1]
    items = [_row(last, today), _new(last, today), Item(tr("All entries"), address=address)]
    return Panel(_title(file), items, chart=chart)


def _entries(tracks: Tracks, name: str, skipped: int, today: date) -> Panel:
    newest = tracks.entries(tracks.file_of(name))[::-1][skipped:]
    older = link("numbers", **{"name": name, "from": str(skipped + _ENTRIES)})
    links = [(tr("Older"), older)] if newest[_ENTRIES:] else []
    return Panel(tr("All entries"), [_row(one, today) for one in newest[:_ENTRIES]], links=links)


def _row(entry: Entry, today: date) -> Item:
    # With no marks between thousands, which another language would read as a decimal one.
    figures = entry.figures if entry.lower else local_number(entry.value)
    return Item(
        date_of(entry.day, today),
        note=entry.note,
        value=_plainly(entry),
        form=Form(entry_step("set", entry), _fields(entry, figures, entry.day)),
        choices=[(tr("Remove"), entry_step("remove", entry))],
        key=f"{entry.file}:{entry.id}",
    )


def _new(last: Entry, today: date) -> Item:
    form = Form((MENU, "add", last.file), _fields(last, "", str(today)), tr("Add"))
    return Item(tr("New entry"), form=form, key=_NEW + last.file)


def _fields(like: Entry, figures: str, day: str) -> list[Field]:
    return [
        Field(like.unit or tr("Number"), figures, "text" if like.lower else "number"),
        Field(tr("Day"), day, "date"),
    ]


def _plainly(entry: Entry) -> str:
    return shown(entry).replace("\\", "")


def _title(file: str) -> str:
    return Path(file).stem.replace("-", " ").capitalize()


def _with_goal(registry: Registry, file: str, panel: Panel) -> Panel:
    if panel.chart is None:
        return panel
    lines = registry.emit(GoalLineWanted(f"track:{Path(file).stem}", panel.chart.points))
    return replace(panel, chart=replace(panel.chart, goal=next(filter(None, lines), ())))


def _chart(entries: list[Entry], adds_up: bool, is_whole: bool) -> Chart:
    unit = entries[-1].unit
    last = date.fromisoformat(entries[-1].day)
    first = "" if is_whole else str(last - timedelta(days=min(90, last.toordinal() - 1)))
    days: dict[str, float] = {}
    same = {own for own in {one.unit for one in entries} if not own or units.is_same(own, unit)}
    for one in entries:
        if one.day >= first and one.unit in same:
            days[one.day] = float(one.value) + (days.get(one.day, 0) if adds_up else 0)
    names, values = list(days), list(days.values())
    size = -(-len(days) // _MOST_POINTS)
    points = [
        (date.fromisoformat(names[at]), fmean(values[at : at + size]))
        for at in range(0, len(days), size)
    ]
    return Chart(points, unit, adds_up and size == 1)
