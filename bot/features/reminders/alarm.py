"""Rings each reminder at its time, and keeps the file short."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import date, datetime, timedelta
from functools import partial

from msgspec import Struct

from bot.core.announcer import Announcer
from bot.core.messenger import RADA, unprompted
from bot.core.records.record import id_for
from bot.core.records.rows import Row
from bot.core.scheduler import SERVER, THIS_MACHINE, Due, Scheduler
from bot.core.times import MORNING
from bot.core.topics import Topics
from bot.features.reminders.book import Reminders, as_rung, has_rung, series_mark
from bot.features.reminders.view import AT_NIGHT, RUNG, ReminderView
from bot.home.home import Home
from bot.support.languages import tr
from bot.support.markup import plain
from channels.base import ChatId, Outgoing
from state.notes import Note

RANG = "reminder-rang"
KEPT_FOR = timedelta(days=7)
WARNED = "reminder-at-night"
_WARNED_AHEAD = timedelta(hours=18)
_LATE_SECONDS = 120
_CLOCK_ERROR = 2 * 86400


class _Ringing(Struct):
    at: float
    day: date | None


_LAST = Note("reminder-last", _Ringing)
"""When a repeating one last rang by the clock of then, and the day that it had been due on."""


@dataclass(eq=False, repr=False)
class Alarm:
    home: Home
    reminders: Reminders
    view: ReminderView
    scheduler: Scheduler
    topics: Topics
    announcer: Announcer
    _sounded: dict[str, tuple[datetime, str]] = field(default_factory=dict)
    """Each chat's last sound was for this time and reminder. Others of that time need none."""

    def plan(self) -> Iterator[Due]:
        now = self.reminders.clock.now()
        for one in self.reminders.book.all():
            moment = self.reminders.moment(one)
            # The person has ticked its next time by hand, or has typed a rule with no day.
            is_ticked = one.status == "done" and not one.closed
            if one.rule and (is_ticked or (one.is_open and moment is None)):
                yield Due(now, partial(self._move_on, one))
            elif not one.is_open:
                if (one.closed or one.day or now.date()) < now.date() - KEPT_FOR:
                    yield Due(now, partial(self._remove, one))
            elif day := self._day_before_wrong_clock(one, now):
                yield Due(now, partial(self._start_again, replace(one, day=day)))
            elif moment and not has_rung(one) and (chat := self._chat_for(one)):
                yield Due(
                    moment,
                    partial(self._ring, chat, one, moment),
                    once={one.id: one.due},
                    then=partial(self._mark, one),
                    # A chat that is open here gets it too, since no sync may come before its time.
                    machine=THIS_MACHINE if self._is_chat_open(one) else SERVER,
                )

    def plan_warnings(self) -> Iterator[Due]:
        """A single reminder keeps its moment, which a flight may move into the night."""
        quiet = self.home.settings.quiet_hours
        now = self.reminders.clock.now()
        for one in self.reminders.waiting() if quiet else ():
            moment, here = self.reminders.moment(one), self.reminders.as_set(one)
            if not (quiet and moment and here and (chat := self._chat_for(one))):
                continue
            if moment > now and moment in quiet and here not in quiet:
                # One for after the way home needs no warning.
                at = moment - _WARNED_AHEAD
                yield Due(at, partial(self._warn, chat, one), {one.id: f"{moment:%F %R}"})

    def _warn(self, chat: str, reminder: Row) -> None:
        text = tr(
            "⏰ By the clock here, this rings {when}, in your quiet hours: {text}",
            when=self.reminders.in_words(reminder),
            text=plain(reminder.text),
        )
        self.view.offer(chat, Outgoing(RADA, text), [reminder], AT_NIGHT)

    def _is_chat_open(self, reminder: Row) -> bool:
        return self.topics.channels.of(self.reminders.chat_of(reminder)) is not None

    def _chat_for(self, reminder: Row) -> str | None:
        """It rings where it was set, if anything rings there, and else in the main chat."""
        channels = self.topics.channels
        main = channels.main_chat()
        chat = self.reminders.chat_of(reminder)
        if not channels.of(chat):
            return self._topic(main, reminder) if main else None
        chat = channels.to_ring(chat)
        return self._topic(main, reminder) if main and chat == main else chat

    def _topic(self, main: ChatId, reminder: Row) -> str:
        return self.topics.chat_for(main, reminder.origin.persona)

    def _ring(self, chat: str, reminder: Row, moment: datetime) -> None:
        text = f"⏰ {plain(reminder.text)}"
        is_late = self.reminders.clock.time() - moment.timestamp() > _LATE_SECONDS
        if is_late:
            when = self.reminders.in_words(replace(reminder, rule=""))
            text += tr("\n\n(Late: it was due {when}.)", when=when)
        today = self.reminders.clock.now().date()
        self.reminders.set_rang_late(reminder, today if today > moment.date() else None)
        name = reminder.origin.persona if self.home.has_persona(reminder.origin.persona) else None
        due, first = self._sounded.get(chat, (None, ""))
        is_second = not is_late and due == moment and first != reminder.id
        if not is_second:
            self._sounded[chat] = moment, reminder.id
        message = Outgoing(self.home.title(name) if name else RADA, text, quiet=is_second)
        # The person has asked for it, so it passes the quiet hours.
        token = unprompted.set(False)
        try:
            key = self.view.offer(chat, message, [_occurrence(reminder)], RUNG, name, rings=True)
        finally:
            unprompted.reset(token)
        if name:
            self.announcer.offered(chat, name, f"(a reminder) {reminder.text}", key)

    def _mark(self, reminder: Row) -> None:
        if self.reminders.book.find(reminder.id) != reminder:
            return  # Another process has done it, or the person has changed the row.
        rung = _occurrence(reminder)
        if reminder.rule:
            for older in self.reminders.ringings_of(reminder):
                if older.id != rung.id:
                    self.reminders.close(older, "dropped")  # Its message says why.
                    self._remove(older)
        self.reminders.book.put(rung)
        if reminder.rule:
            self._move_on(reminder)

    def _move_on(self, reminder: Row) -> None:
        moment = reminder.next_time(self.reminders.clock.now(), MORNING)
        if moment is None:
            self.reminders.close(reminder, "done")
            return
        last = _Ringing(self.reminders.clock.time(), reminder.day)
        self.reminders.notes.set(_LAST, last, reminder.id)
        self.reminders.book.put(replace(reminder.due_next(moment), status="open"))

    def _start_again(self, reminder: Row) -> None:
        self.scheduler.record(RANG, reminder.id, None)
        self._move_on(reminder)

    def _day_before_wrong_clock(self, reminder: Row, now: datetime) -> date | None:
        """A clock that was far ahead for a while leaves a repeating one waiting for that time."""
        last = self.reminders.notes.get(_LAST, reminder.id) if reminder.rule else None
        if last and last.day and last.at > now.timestamp() + _CLOCK_ERROR:
            return min(last.day, now.date())
        return None

    def _remove(self, reminder: Row) -> None:
        self.reminders.book.remove(reminder)
        self.reminders.set_chat(reminder, "")
        self.reminders.set_rang_late(reminder, None)
        self.reminders.notes.set(_LAST, None, reminder.id)
        self.scheduler.record(WARNED, reminder.id, None)
        self.scheduler.record(RANG, reminder.id, None)


def _occurrence(reminder: Row) -> Row:
    """Returns the row that stands for this ringing."""
    rung = as_rung(reminder)
    if not reminder.rule:
        return rung
    name = id_for(reminder.id, reminder.due)
    return replace(rung, id=name, marks=(*rung.marks, series_mark(reminder)))
