"""The week's numbers, for the Sunday review."""

import re
from collections import defaultdict
from contextlib import suppress
from dataclasses import replace
from datetime import date, datetime
from decimal import Decimal

from bot.core.sections import Line, Section
from bot.core.time_words import date_of
from bot.features.tracks import kinds
from bot.features.tracks.book import Tracks, amount, shown, title_of
from bot.features.tracks.series import Entry
from bot.home.home import Home
from bot.memory.audience import SHARED, is_heard
from bot.support.languages import tr
from workspaces.text import FileError

_SLEEP = re.compile(r"sle(ep|pt)|span(ek|ku)|\bs(en|nu)\b")
"""Hours that nobody wants added up."""


def week(home: Home, tracks: Tracks, since: datetime) -> Section:
    lines = []
    for name, file in tracks.files().items():
        with suppress(FileError):  # `rada check` reports it.
            for (owner, _), entries in _groups(home, tracks.entries(file)).items():
                recent = [e for e in entries if f"{e.day} {e.time or '12:00'}" > f"{since:%F %R}"]
                if recent:
                    base = entries[max(len(entries) - len(recent) - 1, 0)]
                    figures = _figures(name, recent, base, kinds.adds_up(name, entries))
                    lines.append(Line(f"{title_of(file)}: {figures}", owner))
    return Section(tr("Numbers"), lines)


def _groups(home: Home, entries: list[Entry]) -> dict[tuple[str, str], list[Entry]]:
    """No figure mixes two units, or numbers that have different audiences."""
    heard = {name: is_heard(home, name) for name in {one.origin.persona for one in entries}}
    groups = defaultdict[tuple[str, str], list[Entry]](list)
    for one in entries:
        is_shared = heard[one.origin.persona] and not one.origin.is_private
        groups[SHARED if is_shared else f"own:{one.origin.persona}", one.unit].append(one)
    return groups


def _figures(name: str, recent: list[Entry], base: Entry, adds_up: bool) -> str:
    last = recent[-1].number
    unit = base.unit
    values = " · ".join(shown(replace(one, unit="")) for one in recent)
    each = f" ({values})" if 1 < len(recent) <= 7 else ""
    if adds_up and len(recent) > 1:
        total = sum((one.number for one in recent), Decimal())
        mean = amount(round(total / len(recent), 1), unit)
        if _SLEEP.search(name):
            return tr("{mean} on average", mean=mean) + each
        return tr(
            "{total} in all, {mean} on average, entries: {count}",
            total=amount(total, unit),
            mean=mean,
            count=len(recent),
        )
    # Within one week, a change from the first entry is noise, and reads as a trend.
    if base is recent[0] or adds_up or base.lower:
        return shown(recent[-1]) + each
    trend = tr(
        "{last}, {change:+f} since {day}",
        last=amount(last, unit),
        change=last - base.number,
        day=date_of(base.day, date.fromisoformat(recent[-1].day)),
    )
    return trend + each
