"""The reminders in state/reminders.md.

One that has rung stays open until the person answers it. A repeating one always waits for its
next time, and each time that it rings gets a row of its own.
"""

import math
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta

from bot.core import time_words, times
from bot.core.records.book import Book, Change, Collection
from bot.core.records.rows import Row, Status, TaskList
from bot.core.times import MORNING
from bot.support.clock import Clock
from bot.support.languages import tr
from state.notes import Note, Notes

REMINDERS = Collection("reminders", "state/reminders.md", TaskList("Reminders"))
SNOOZED = "snoozed"
_RANG = "rang "
_FROM = "from "
_CHAT = Note("reminder-chat", str)
_LATE = Note("reminder-late", date)


@dataclass(eq=False, repr=False)
class Reminders:
    book: Book[Row]
    notes: Notes
    clock: Clock

    def moment(self, reminder: Row) -> datetime | None:
        return reminder.moment(self.clock.now().tzinfo, MORNING)

    def waiting(self, rows: list[Row] | None = None) -> list[Row]:
        """Returns those that are still to ring, the earliest first."""
        rows = self.book.all() if rows is None else rows
        return sorted((one for one in rows if one.is_open and not has_rung(one)), key=self._order)

    def unanswered(self, rows: list[Row] | None = None) -> list[Row]:
        """Returns those that have rung and are still open, the earliest first."""
        rows = self.book.all() if rows is None else rows
        return sorted((one for one in rows if one.is_open and has_rung(one)), key=self._order)

    def ringings_of(self, series: Row) -> list[Row]:
        """Returns that repeating one's rings that are still open."""
        return [one for one in self.unanswered() if series_mark(series) in one.marks]

    def add(self, reminder: Row, chat: str) -> list[Change]:
        self.set_chat(reminder, chat)
        return self.book.put(reminder)

    def close(self, reminder: Row, status: Status) -> list[Change]:
        """It stays in the file for a while, so that its end wins in a merge."""
        return self.book.put(replace(reminder, status=status, closed=self.clock.now().date()))

    def chat_of(self, reminder: Row) -> str:
        """Returns the chat in which it was set, if that was on this machine."""
        return self.notes.get(_CHAT, reminder.id) or ""

    def set_chat(self, reminder: Row, chat: str) -> None:
        self.notes.set(_CHAT, chat, reminder.id)

    def as_set(self, reminder: Row) -> datetime | None:
        """For one that was set by another clock, returns that time by the clock here.

        After a flight to the east that may have passed, and the next morning stands for it.
        """
        now = self.clock.now()
        here = replace(reminder, zone="").moment(now.tzinfo, MORNING)
        moment = self.moment(reminder)
        if reminder.rule or reminder.zone in ("", "UTC") or not (here and moment) or here == moment:
            return None
        day = moment.date() + timedelta(days=moment.time() > MORNING)
        return here if here > now else datetime.combine(day, MORNING, now.tzinfo)

    def rang_late_on(self, reminder: Row) -> date | None:
        return self.notes.get(_LATE, reminder.id)

    def set_rang_late(self, reminder: Row, day: date | None) -> None:
        self.notes.set(_LATE, day, reminder.id)

    def in_words(self, reminder: Row) -> str:
        """Says when it rings, for the person."""
        moment = self.moment(reminder)
        if moment is None:
            return tr("no date")
        return time_words.schedule(moment, reminder.rule, self.clock.now().date())

    def describe(self, reminder: Row) -> str:
        """Says exactly when it rings, for a model."""
        moment = self.moment(reminder)
        if moment is None or moment.tzinfo is None:
            return tr("no date")
        return times.describe(moment.timestamp(), reminder.rule, moment.tzinfo)

    def _order(self, reminder: Row) -> float:
        moment = self.moment(reminder)
        return moment.timestamp() if moment else math.inf


def scheduled(reminder: Row, due: times.When) -> Row:
    """A single one rings at that instant, and a repeating one by the clock where the person is."""
    return replace(reminder, rule=due.rule, marks=()).due_next(due.first)


def has_rung(reminder: Row) -> bool:
    """The mark names the time, so a row that is moved by hand rings again."""
    return _RANG + reminder.due in reminder.marks


def as_rung(reminder: Row) -> Row:
    return replace(reminder, rule="", marks=(_RANG + reminder.due, *series_of(reminder)))


def series_mark(reminder: Row) -> str:
    """Marks each ringing of that repeating one."""
    return _FROM + reminder.id


def series_of(reminder: Row) -> list[str]:
    """Returns the mark of the repeating one that it came from, which a snooze keeps."""
    return [mark for mark in reminder.marks if mark.startswith(_FROM)]


def is_from_a_repeat(reminder: Row) -> bool:
    return bool(series_of(reminder))
