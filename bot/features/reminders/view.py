"""The list of reminders, and Cancel, Done and Snooze."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from datetime import date, datetime, timedelta

from bot.core import phrases, times
from bot.core.events import OpenWanted
from bot.core.messenger import Messenger
from bot.core.open_things import OpenThing
from bot.core.records.rows import Row
from bot.core.records.task_view import TaskView
from bot.core.records.view import Deed
from bot.features.reminders.book import (
    SNOOZED,
    Reminders,
    has_rung,
    is_from_a_repeat,
    scheduled,
    series_mark,
    series_of,
)
from bot.support.languages import phrase, tr

RUNG = "rung"
AT_NIGHT = "at-night"
_OPEN = "open"
_SNOOZE_SECONDS = 600
_OF_THE_MOMENT = re.compile(r"(?i)\b(to(day|night|morrow)|dnes|z[ií]tra|dzi[sś]|dzisiaj|jutro)\b")
"""A reminder with such a word was a heads-up, which is no longer true a day later."""
_RARE = timedelta(days=20)
"""If a repeat's next time is further off, one that is missed matters as a single reminder does."""


class ReminderView(TaskView):
    def __init__(self, reminders: Reminders, messenger: Messenger) -> None:
        empty = phrase("There are no reminders.")
        super().__init__(reminders.book, messenger, phrase("Reminders"), empty)
        self._reminders = reminders

    def listed(self) -> list[Row]:
        return self._reminders.waiting()

    def when(self, record: Row) -> str:
        return self._reminders.in_words(record)

    def open_things(self, event: OpenWanted) -> Iterator[OpenThing]:
        today = self._reminders.clock.now().date()
        rows = [one for one in self.book.all() if one.is_open]
        due_today = {series_mark(one) for one in rows if one.rule and self._day(one) == today}
        following = {series_mark(one): one.day for one in rows if one.rule}
        for one in rows:
            is_routine = is_from_a_repeat(one) and not _is_rare(one, following)
            is_unanswered = has_rung(one) and not is_routine
            if event.only_deadlines and not is_unanswered:
                continue
            moment = self._reminders.moment(one)
            # Last week's ring would only stand beside today's, and say the same.
            is_due_again = not due_today.isdisjoint(series_of(one))
            if is_due_again and moment and (today - moment.date()).days > 1:
                continue
            is_heads_up = has_rung(one) and bool(_OF_THE_MOMENT.search(one.text))
            yield OpenThing(
                key=f"reminder:{one.id}",
                text=self.item(one).text,
                sign="⏰",
                owner=one.origin.owner,
                day=moment.date() if moment else None,
                at=moment.time() if moment else None,
                note=self.when(one) if one.rule else "",
                choices=self.choices(one, RUNG if has_rung(one) else _OPEN),
                is_unanswered=is_unanswered,
                noted=self._reminders.rang_late_on(one) if is_unanswered else None,
                form=self.form(one),
                rings_itself=True,
                is_routine=bool(one.rule) or is_routine,
                is_passing=is_heads_up,
            )

    def _day(self, record: Row) -> date | None:
        moment = self._reminders.moment(record)
        return moment.date() if moment else None

    def actions(self, record: Row, mode: str) -> dict[str, str]:
        if not record.is_open:
            return {}
        if mode == AT_NIGHT:
            here = None if has_rung(record) else self._reminders.as_set(record)
            return {"move": tr("Ring at {time} here", time=f"{here:%H:%M}")} if here else {}
        if mode == RUNG:
            return {"done": phrases.DONE(), "snooze": tr("💤 Snooze")} if has_rung(record) else {}
        if mode == _OPEN and not record.rule:
            return {"done": phrases.DONE()}  # Under "Is this done?", Cancel would read as no.
        return {} if has_rung(record) else {"cancel": tr("Cancel")}

    def version(self, record: Row) -> str:
        """A ring is no change, so that Done from before it still holds."""
        return replace(record, marks=tuple(series_of(record))).version

    def perform(self, deed: Deed[Row]) -> str:
        reminders = self._reminders
        if deed.verb == "snooze":
            now = reminders.clock.now()
            later = datetime.fromtimestamp(now.timestamp() + _SNOOZE_SECONDS, now.tzinfo)
            marks = (SNOOZED, *series_of(deed.record))
            snoozed = replace(scheduled(deed.record, times.When(later)), marks=marks)
            reminders.add(snoozed, deed.chat)
            return tr("💤 Again in 10 minutes.")
        if deed.verb == "move" and (here := reminders.as_set(deed.record)):
            moved = scheduled(deed.record, times.When(here))
            self.book.put(moved)
            return self.standing(moved)
        return super().perform(deed)

    def standing(self, record: Row) -> str:
        if record.status == "dropped" and is_from_a_repeat(record) and has_rung(record):
            return tr("It has rung again since.")
        if not record.is_open:
            return phrases.DONE() if record.status == "done" else tr("Cancelled.")
        if has_rung(record):
            return tr("⏰ It has rung.")
        return f"⏰ {self._reminders.in_words(record)}"


def _is_rare(ringing: Row, following: Mapping[str, date | None]) -> bool:
    """`following` has the next day of each repeat, by its mark."""
    days = (following.get(mark) for mark in series_of(ringing))
    return any(day and ringing.day and day - ringing.day > _RARE for day in days)
