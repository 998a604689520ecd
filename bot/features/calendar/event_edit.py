"""Changes to a calendar's text. Only the event's own lines are written again."""

import hashlib
import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import Any

from bot.features.calendar.events import CalendarError, Change, Event
from bot.features.calendar.ics import AUTHORS, Block, Ics
from bot.support.saved_text import SavedText
from common.text import Text

EMPTY = SavedText("BEGIN:VCALENDAR\r\nVERSION:2.0\r\nPRODID:Rada\r\nEND:VCALENDAR\r\n")


def with_new(saved: SavedText, name: str, uid: str, change: Change, now: datetime) -> bytes:
    import icalendar

    Ics(saved, name)  # A file that is no calendar is not written to.
    ends = list(re.finditer(r"(?i)(?<![^\r\n])END:VCALENDAR", saved.text))
    if not ends:
        raise CalendarError(Text("{name} is cut off. Export it again.", name=name))
    event = icalendar.Event()
    event.add("UID", uid)
    return _spliced(saved, ends[-1].start(), ends[-1].start(), [_changed(event, change, now)])


def with_change(saved: SavedText, event: Event, change: Change, now: datetime) -> bytes:
    """Changes an event. In a series, only that one occurrence changes."""
    ics = Ics(saved, event.calendar)
    blocks, found = _find(ics, event)
    own = ics.parsed(blocks).subcomponents
    repeats = any(key in one for one in own for key in ("RRULE", "RDATE", "RECURRENCE-ID"))
    if len(own) > 1 and not repeats:
        problem = Text("Several events share its UID, so it is not clear which would change.")
        raise CalendarError(problem)
    moment = found["RECURRENCE-ID"].dt
    for block, one in reversed(list(zip(blocks, own, strict=True))):
        if not repeats or ("RECURRENCE-ID" in one and one["RECURRENCE-ID"].dt == moment):
            if "RECURRENCE-ID" in one and "RANGE" in one["RECURRENCE-ID"].params:
                problem = Text("That would change the later ones too. Use a calendar app.")
                raise CalendarError(problem)
            return _spliced(saved, block.start, block.end, [_changed(one, change, now)])
    if event.uid:
        return _spliced(saved, blocks[-1].end, blocks[-1].end, [_changed(found, change, now)])
    # With no UID, nothing can point to the series: the day is taken out, and stands alone.
    own[0].add("EXDATE", moment)
    del found["RECURRENCE-ID"]
    found.add("UID", hashlib.sha256(event.identity.encode()).hexdigest()[:32])
    alone = [] if change.cancels else [_changed(found, change, now)]
    return _spliced(saved, blocks[0].start, blocks[0].end, [own[0], *alone])


def _find(ics: Ics, event: Event) -> tuple[list[Block], Any]:
    end = event.end + timedelta(seconds=1)
    for blocks in ics.series:
        with suppress(Exception):  # Another event's fault.
            for one, found in ics.occurrences(blocks, event.start, end):
                if one.identity == event.identity:
                    return blocks, found
    raise CalendarError(Text("{calendar} has changed. Read it again.", calendar=event.calendar))


def _changed(event: Any, change: Change, now: datetime) -> Any:
    values: dict[str, object] = {
        "SUMMARY": change.title,
        "LOCATION": change.place,
        "STATUS": "CANCELLED" if change.cancels else "",
        "DTSTAMP": now.astimezone(UTC),
        "SEQUENCE": int(event.get("SEQUENCE", 0)) + (1 if "DTSTART" in event else 0),
    }
    if change.author and (change.title or change.place):
        values[AUTHORS] = " ".join([*str(event.get(AUTHORS, "")).split(), change.author])
    for key, moment in (("DTSTART", change.start), ("DTEND", change.end)):
        if moment:
            values[key] = moment.astimezone(UTC) if isinstance(moment, datetime) else moment
            event.pop("DURATION", None)
    for key, value in values.items():
        if value:
            event.pop(key, None)
            event.add(key, value)
    return event


def _spliced(saved: SavedText, start: int, end: int, components: list[Any]) -> bytes:
    new = "".join(one.to_ical(sorted=False).decode() for one in components)
    try:
        return saved.saved(saved.text[:start] + saved.in_its_form(new) + saved.text[end:])
    except ValueError as error:
        raise CalendarError(Text("{error}.", error=error)) from None
