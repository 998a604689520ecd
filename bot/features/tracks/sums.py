"""The recent sums of a flow, for advisors, so that none of them has to add."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date, timedelta
from decimal import Decimal

from bot.features.tracks import units
from bot.features.tracks.series import Entry, plain_number

_MOST_NOTES = 8


def recent(entries: Sequence[Entry], today: date) -> str:
    """Returns "" if there is no entry of this month or the last seven days."""
    week = today - timedelta(days=6)
    starts = {
        "today": today,
        "since Monday": today - timedelta(days=today.weekday()),
        "last 7 days": week,
        "this month": today.replace(day=1),
    }
    unit = entries[-1].unit
    first = str(min(starts.values()))
    lately = [one for one in entries if first <= one.day <= str(today)]
    lately = [one for one in lately if not one.unit or units.is_same(one.unit, unit)]
    parts = []
    for period, start in starts.items():
        own = [one for one in lately if one.day >= str(start)]
        total = plain_number(sum((one.number for one in own), Decimal()))
        parts.append(f"{period} {total}{_by_note(own) if period == 'last 7 days' else ''}")
    return f"Sums: {', '.join(parts)}" if lately else ""


def _by_note(entries: Sequence[Entry]) -> str:
    sums = defaultdict[str, Decimal](Decimal)
    for one in entries:
        sums[one.note] += one.number
    largest = sorted(sums, key=lambda note: -sums[note])
    parts = [f"{note[:40] or 'no note'} {plain_number(sums[note])}" for note in largest]
    more = ", and others" if parts[_MOST_NOTES:] else ""
    return f" ({', '.join(parts[:_MOST_NOTES])}{more})" if any(sums) else ""
