"""iCalendar text as the events of a period, and changes to that text."""

import hashlib
import itertools
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta, tzinfo
from typing import Any

from bot.core.periods import local
from bot.support.languages import tr

MAX_EVENTS = 2000


class CalendarError(Exception):
    pass


@dataclass(frozen=True)
class Event:
    """One occurrence, in the home's zone."""

    calendar: str
    uid: str
    title: str
    place: str
    start: datetime
    end: datetime
    is_all_day: bool
    is_busy: bool
    href: str = ""
    version: str = ""
    """Of the text that holds it, so that a change cannot overwrite a newer one."""

    @property
    def identity(self) -> str:
        return hashlib.sha256(ascii((self.uid, self.title, self.order())).encode()).hexdigest()[:12]

    def order(self) -> tuple[float, float]:
        return self.start.timestamp(), self.end.timestamp()

    def __str__(self) -> str:
        return f"{span(self.start, self.end, self.is_all_day)} {self.title}" + (
            f" ({self.place})" if self.place else ""
        )


@dataclass(frozen=True)
class Change:
    """What is empty stays as it is. A date stands for a whole day, and an end is not included."""

    title: str = ""
    place: str = ""
    start: date | None = None
    end: date | None = None
    cancels: bool = False


def span(start: datetime, end: datetime, is_all_day: bool) -> str:
    if is_all_day:
        last = end - timedelta(days=1)
        if last.date() > start.date():
            return tr("{first} to {last}, all day:", first=_day(start), last=_day(last))
        return tr("{day}, all day:", day=_day(start))
    until = f"{_day(end)} " if end.date() != start.date() else ""
    return f"{_day(start)} {start:%H:%M}–{until}{end:%H:%M}"


def _day(day: date) -> str:
    return f"{tr(f'{day:%a}')} {day:%F}"


def between(text: str, calendar: str, start: datetime, end: datetime) -> list[Event]:
    with _reading(calendar):
        found = _occurrences(_parse(text), start, end)
        return [
            _event(one, calendar, start.tzinfo) for one in found if one.get("STATUS") != "CANCELLED"
        ]


def clashes(events: list[Event]) -> Iterator[tuple[Event, Event]]:
    """`events` are in order."""
    busy = [event for event in events if event.is_busy and not event.is_all_day]
    for number, one in enumerate(busy):
        for other in busy[number + 1 :]:
            if other.order()[0] >= one.order()[1]:
                break
            if other.identity != one.identity:
                yield one, other


def with_new(text: str, uid: str, change: Change, now: datetime) -> str:
    import icalendar

    with _reading("the calendar"):
        calendar = _parse(text or "BEGIN:VCALENDAR\nVERSION:2.0\nPRODID:Rada\nEND:VCALENDAR\n")
        if any(event.get("UID") == uid for event in calendar.walk("VEVENT")):
            raise CalendarError("That event is in the calendar already.")
        event = icalendar.Event()
        event.add("UID", uid)
        calendar.add_component(_changed(event, change, now))
        return str(calendar.to_ical().decode())


def with_change(text: str, event: Event, change: Change, now: datetime) -> str:
    """Of a series, only that one occurrence changes."""
    with _reading(event.calendar):
        calendar = _parse(text)
        around = _occurrences(calendar, event.start, event.end + timedelta(seconds=1))
        zone = event.start.tzinfo
        found = next(one for one in around if _event(one, "", zone).identity == event.identity)
        own = [one for one in calendar.walk("VEVENT") if str(one.get("UID", "")) == event.uid]
        if not any(key in one for one in own for key in ("RRULE", "RDATE", "RECURRENCE-ID")):
            _changed(own[0], change, now)
        elif moved := [
            one
            for one in own
            if "RECURRENCE-ID" in one and one["RECURRENCE-ID"].dt == found["RECURRENCE-ID"].dt
        ]:
            _changed(moved[0], change, now)
        else:
            calendar.add_component(_changed(found, change, now))
        return str(calendar.to_ical().decode())


def _changed(event: Any, change: Change, now: datetime) -> Any:
    values: dict[str, object] = {
        "SUMMARY": change.title,
        "LOCATION": change.place,
        "STATUS": "CANCELLED" if change.cancels else "",
        "DTSTAMP": now.astimezone(UTC),
        "SEQUENCE": int(event.get("SEQUENCE", 0)) + ("DTSTART" in event),
    }
    for key, moment in (("DTSTART", change.start), ("DTEND", change.end)):
        if moment:
            values[key] = moment.astimezone(UTC) if isinstance(moment, datetime) else moment
            event.pop("DURATION", None)
    for key, value in values.items():
        if value:
            event.pop(key, None)
            event.add(key, value)
    return event


def _parse(text: str) -> Any:
    import icalendar

    if re.search(r"(?i)FREQ=(SECONDLY|MINUTELY)", text):
        raise CalendarError("An event repeats every second or minute, which is not read.")
    # A space before a folded line belongs to the value. Any other at a line's end is an editor's.
    calendar = icalendar.Calendar.from_ical(
        re.sub(r"(?<![ \t])[ \t]+(?=\r?\n\S)", "", text.strip())
    )
    if calendar.name != "VCALENDAR":
        raise ValueError("it has no VCALENDAR")
    return calendar


def _occurrences(calendar: Any, start: datetime, end: datetime) -> list[Any]:
    import recurring_ical_events

    found = list(
        itertools.islice(recurring_ical_events.of(calendar).between(start, end), MAX_EVENTS + 1)
    )
    if len(found) > MAX_EVENTS:
        raise CalendarError(f"There are over {MAX_EVENTS} events. Ask for a shorter period.")
    return found


def _event(one: Any, calendar: str, zone: tzinfo | None) -> Event:
    return Event(
        calendar=calendar,
        uid=str(one.get("UID", "")),
        title=" ".join(str(one.get("SUMMARY", "(no title)")).split())[:200],
        place=" ".join(str(one.get("LOCATION", "")).split())[:100],
        start=local(one.start, zone),
        end=local(one.end, zone),
        is_all_day=not isinstance(one.start, datetime),
        is_busy=one.get("TRANSP") != "TRANSPARENT",
    )


@contextmanager
def _reading(calendar: str) -> Iterator[None]:
    try:
        yield
    except (CalendarError, MemoryError):
        raise
    # A damaged calendar makes the libraries raise nearly anything.
    except Exception as error:
        problem = f"{calendar} is not valid iCalendar ({type(error).__name__}). Export it again."
        raise CalendarError(problem) from error
