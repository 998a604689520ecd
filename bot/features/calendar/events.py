"""Events, and changes to them."""

import hashlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from functools import partial

from bot.core.time_words import full_date
from bot.support.languages import local_date, phrase, tr, weekday_name

_UNKNOWN_ZONE = phrase("⚠️ Its time zone, {zone}, is unknown, so the time is as it is written.")


class CalendarError(Exception):
    pass


class NoAnswer(CalendarError):
    """The request went out, and may have been carried out."""


@dataclass(frozen=True)
class Event:
    """An event is one occurrence, with its times in the home's zone."""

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
    """This is the version of the text that holds it, so that a change cannot overwrite a newer one.
    """
    details: str = ""
    """The details are its description, its link and its guests."""
    unknown_zone: str = ""
    is_todo: bool = False
    declined_by: tuple[str, ...] = ()
    """These are the addresses of the guests who have said no, in lower case."""
    collection: str = ""
    """It names the event's own calendar, where an account has several."""
    authors: tuple[str, ...] = ()
    """These people of the household have written it."""
    tag: str = ""

    @property
    def identity(self) -> str:
        return hashlib.sha256(ascii((self.uid, self.title, self.order())).encode()).hexdigest()[:12]

    def order(self) -> tuple[float, float]:
        return self.start.timestamp(), self.end.timestamp()

    def __str__(self) -> str:
        """Gives its exact days, for a model and for Details."""
        return self._told(_day)

    def in_words(self, today: date) -> str:
        return self._told(partial(full_date, today=today))

    def in_todays_list(self, today: date) -> str:
        """Leaves out a day that goes without saying."""
        is_within_today = self.start.date() == self.end.date() == today
        if self.is_todo or self.is_all_day or not is_within_today:
            return self.in_words(today)
        return self._told(lambda day: "")

    def _told(self, named: Callable[[date], str]) -> str:
        when = span(self.start, self.end, self.is_all_day, named)
        if self.is_todo:
            hour = "" if self.is_all_day else f" {self.start:%H:%M}"
            when = tr("To do by {day}:", day=named(self.start) + hour)
        doubt = _UNKNOWN_ZONE(zone=self.unknown_zone) if self.unknown_zone else ""
        place = self.place and f"({self.place})"
        authors = f"– {', '.join(self.authors)}" if self.authors else ""
        return " ".join(filter(None, (when, self.title, place, authors, doubt)))


@dataclass
class Found:
    events: list[Event]
    unread: list[str]
    """Each entry has the title of an event that could not be read, and the reason."""
    owner: frozenset[str] = frozenset()
    """These are the addresses of the calendar's owner, as far as they are known."""


@dataclass(frozen=True)
class Change:
    """What is empty stays as it is. A date stands for a whole day, and an end is not included."""

    title: str = ""
    place: str = ""
    start: date | None = None
    end: date | None = None
    cancels: bool = False
    author: str = ""
    """In the household's calendar, this is the person's key, a slash, and their conversation."""


def _day(day: date) -> str:
    return f"{weekday_name(day.weekday(), is_short=True)} {local_date(day)}"


def span(
    start: datetime, end: datetime, is_all_day: bool, named: Callable[[date], str] = _day
) -> str:
    if is_all_day:
        last = end - timedelta(days=1)
        if last.date() > start.date():
            return tr("{first} to {last}, all day:", first=named(start), last=named(last))
        return tr("{day}, all day:", day=named(start))
    until = f"{named(end)} " if end.date() != start.date() else ""
    return f"{named(start)} {start:%H:%M}–{until}{end:%H:%M}".lstrip()


def clashes(events: list[Event]) -> Iterator[tuple[Event, Event]]:
    """Yields the pairs that overlap. `events` must be in order."""
    busy = [event for event in events if event.is_busy and not event.is_all_day]
    for number, one in enumerate(busy):
        for other in busy[number + 1 :]:
            if other.order()[0] >= one.order()[1]:
                break
            if other.identity != one.identity:
                yield one, other


def midnight(moment: datetime) -> datetime:
    return datetime.combine(moment.date(), time(), moment.tzinfo)
