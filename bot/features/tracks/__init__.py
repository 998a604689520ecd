"""Tracks: numbers over time, such as weight or spending, a CSV file each."""

import re
from collections import defaultdict
from contextlib import suppress
from datetime import datetime
from decimal import Decimal
from functools import partial

from bot.api.context import Context
from bot.core.events import Briefing, WeekWanted, on
from bot.core.feature import Feature
from bot.core.pages import Page
from bot.core.sections import Line, Section
from bot.core.tools import tool
from bot.features.tracks import page, units
from bot.features.tracks.series import FORMAT, Entry
from bot.features.tracks.tracker import TRACKED, Tracker, amount, read, title_of
from bot.support.languages import local_date, tr
from workspaces.text import FileError

_SLEEP = re.compile(r"sle(ep|pt)|span(ek|ku)|\bs(en|nu)\b")
"""Hours that nobody wants added up."""


def feature(rada: Context) -> Feature:
    tracker = Tracker(rada.home, rada.store.markdown, rada.messenger)
    return Feature(
        tools=[tool(tracker.track)],
        buttons=[TRACKED.handled_by(tracker.undo)],
        formats=[FORMAT],
        tables={"track": tracker.table},
        pages=[Page("numbers", partial(page.show, tracker))],
        listeners=[
            on(WeekWanted, lambda event: _week(tracker, event.since)),
            on(Briefing, lambda event: tracker.briefing(event.persona)),
        ],
    )


def _week(tracker: Tracker, since: datetime) -> Section:
    lines, start = [], f"{since:%F %R}"
    for name, path in tracker.paths().items():
        groups = defaultdict[tuple[str, str], list[Entry]](list)
        with suppress(FileError):  # `rada check` reports it.
            for one in (one for one in read(path) if not one.problem):
                groups[one.owner if one.owner.startswith("own:") else "", one["unit"]].append(one)
        for (_, unit), entries in groups.items():
            if week := [e for e in entries if f"{e['date']} {e['time'] or '12:00'}" > start]:
                base = entries[max(len(entries) - len(week) - 1, 0)]
                lines.append(
                    Line(f"{title_of(path)}: {_figures(name, week, base, unit)}", week[-1].owner)
                )
    return Section(tr("Numbers"), lines)


def _figures(name: str, week: list[Entry], base: Entry, unit: str) -> str:
    last, total = week[-1].value, sum((one.value for one in week), Decimal())
    values = " · ".join(amount(one.value, "").strip() for one in week)
    each = f" ({values})" if 1 < len(week) <= 7 else ""
    if units.adds_up(unit) and week[1:]:
        mean = amount(round(total / len(week), 1), unit)
        if _SLEEP.search(name):
            return tr("{mean} on average", mean=mean) + each
        return tr(
            "{total} in all, {mean} on average, entries: {count}",
            total=amount(total, unit),
            mean=mean,
            count=len(week),
        )
    # Within one week, a change from the first entry is noise, and reads as a trend.
    if base is week[0] or units.adds_up(unit):
        return amount(last, unit) + each
    return (
        tr(
            "{last}, {change:+f} since {day}",
            last=amount(last, unit),
            change=last - base.value,
            day=local_date(base["date"]),
        )
        + each
    )
