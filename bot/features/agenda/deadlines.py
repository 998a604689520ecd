"""Raises each deadline early enough to act, and what has rung unanswered. No model is called."""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from functools import partial

from bot.core.channels import Channels
from bot.core.events import DateNear, MatterRaised, TakenOver
from bot.core.open_things import LAST_CALL, OpenThing
from bot.core.records.rows import TaskList
from bot.core.scheduler import Due, Scheduler
from bot.core.sections import BRIEF_RANG
from bot.core.times import MORNING
from bot.features.agenda.matters import asks_for, is_reminder_of, is_same_matter, is_same_task
from bot.features.agenda.messages import MOST, Lister
from bot.features.agenda.questions import PAIRED
from bot.features.agenda.things import FIRST_WARNING, TITLE, Agenda
from bot.features.agenda.working_days import moved
from bot.support.languages import tr
from state.notes import Note
from state.stems import main_stems

RAISED = "deadline-raised"
_IN_HAND = Note("in-anothers-hands", dict[str, date])
"""For the key of a deadline, it holds the day on which somebody else has agreed to see to it."""
_TIME_TO_ACT = time(11)
"""A deadline before this time of day has to be met on the day before."""
_CLOCK = re.compile(r"(?<![\d:])([01]?\d|2[0-3]):([0-5]\d)(?![\d:]| ?[pP]\.?[mM])")
_WARNINGS = (0, 3, FIRST_WARNING)
"""These count the working days before the last one on which the person can act."""
_EARLY = [f"-{count}" for count in _WARNINGS[1:]]
_DAY = timedelta(days=1)
_PAUSE = timedelta(days=2)
"""Neither an offer nor an early warning follows sooner on the last word about it."""
_RETURNS_FOR = 30
_RINGS_FOR = 10
"""What has been overdue for more days still comes back, but without a sound."""


@dataclass(eq=False, repr=False)
class Raiser:
    agenda: Agenda
    lister: Lister
    scheduler: Scheduler
    channels: Channels

    def will_ring(self, event: MatterRaised) -> bool:
        """Says whether Rada itself is still going to ring for that matter, and early enough."""
        today = self.agenda.clock.now().date()
        if event.last_day and event.last_day <= today + _DAY:
            return False
        last = event.last_day or today + _DAY
        return any(
            is_same_matter(event.text, one.text)
            for one in self.agenda.all()
            if (one.is_deadline or one.rings_itself) and not (one.is_routine or one.is_unanswered)
            if one.day and today <= one.day <= last
        )

    def has_deadline(self, event: DateNear) -> bool:
        """One that the person has closed counts too, since they have dealt with it."""
        books = (
            one for one in self.agenda.registry.shared_books if isinstance(one.layout, TaskList)
        )
        closed = (row for book in books for row in book.all() if not row.is_open)
        texts = (one.text for one in (*self.agenda.deadlines(), *closed) if one.day == event.day)
        return any(is_same_task(event.text, text) for text in texts) or self._has_reminder(event)

    def _has_reminder(self, event: DateNear) -> bool:
        """The reminder for an appointment is for its day or the evening before."""
        days = (event.day, event.day - _DAY) if event.day else ()
        coming = (o for o in self.agenda.all() if o.rings_itself and not o.is_routine)
        language = self.agenda.home.settings.language
        return any(is_reminder_of(o.text, event.text, language) for o in coming if o.day in days)

    def on_taken_over(self, event: TakenOver) -> None:
        """Its last warning still rings, since the other person may forget it."""
        notes = self.lister.messenger.store.notes
        if event.day:
            met = {one.key: event.day for one in self.agenda.all() if _is_met_by(one, event)}
            notes.set(_IN_HAND, self._in_hand() | met or None)

    def _in_hand(self) -> dict[str, date]:
        """Once its day has passed, they may have dropped it."""
        today = self.agenda.clock.now().date()
        agreed = self.lister.messenger.store.notes.get(_IN_HAND) or {}
        return {key: day for key, day in agreed.items() if day >= today}

    def plan(self) -> Iterator[Due]:
        """All that a morning brings comes as one message."""
        chat = self.channels.main_chat()
        pressing = self.agenda.pressing() if chat else []
        if not (chat and pressing):
            return
        now = self.agenda.clock.now()
        holidays = self.agenda.holidays.days()
        once: dict[str, str] = {}
        for one in pressing:
            occasion = self._occasion(one, now.date(), holidays)
            # After a flight to the west, tomorrow's may have been raised already.
            said = (occasion, self._occasion(one, now.date() + _DAY, holidays))
            if occasion and len(once) < MOST and self.scheduler.last(RAISED, one.key) not in said:
                once[one.key] = occasion
        if once:
            things = [one for one in pressing if one.key in once]
            title = tr("Deadlines") if all(one.is_deadline for one in things) else TITLE()
            at = datetime.combine(now.date(), MORNING, now.tzinfo)
            yield Due(at, partial(self._raise, chat, title, things, once), once)

    def _raise(
        self, chat: str, title: str, things: list[OpenThing], occasions: dict[str, str]
    ) -> None:
        now = self.agenda.clock.now()
        today = now.date()
        notes = self.lister.messenger.store.notes
        called = notes.get(LAST_CALL) or {}
        rang = notes.get(BRIEF_RANG) or 0
        is_in_brief = datetime.fromtimestamp(rang, now.tzinfo).date() == today
        days = (today, today - _DAY)
        every = self.agenda.all()
        paired = notes.get(PAIRED) or ()
        in_hand = self._in_hand()
        ringing = [one for one in every if one.rings_itself and one.day in days]

        def needs_no_sound(thing: OpenThing) -> bool:
            """The first warning leaves time, and for the second something else may have rung."""
            warning = occasions[thing.key].rpartition(" ")[2]
            words = main_stems(thing.text)
            has_rung = is_in_brief or any(len(words & main_stems(o.text)) > 1 for o in ringing)
            is_early = warning == f"-{FIRST_WARNING}" or (warning in _EARLY and has_rung)
            is_called = warning == "+0" and called.get(thing.key) == thing.day
            seems_over = thing.has_moved or (thing.key in paired and not _has_twin(thing, every))
            if (seems_over or thing.key in in_hand) and _is_not_last(thing, warning, called):
                return True
            return is_early or is_called or thing.is_unanswered or _is_long_overdue(thing, today)

        is_quiet = all(map(needs_no_sound, things))
        last = {
            one.key: one.day for one in things if one.day and occasions[one.key].endswith(" -0")
        }
        if last:
            notes.set(LAST_CALL, {o.key: called[o.key] for o in every if o.key in called} | last)
        self.lister.send(chat, title, things, quiet=is_quiet)

    def _occasion(self, thing: OpenThing, today: date, holidays: Collection[date]) -> str:
        """Names the newest reason to raise it, if there is one."""
        if thing.is_unanswered:
            is_in_brief = self.agenda.home.settings.briefs.morning is not None
            return "" if is_in_brief else str(_last_return(thing, today) or "")
        if not thing.is_deadline:
            return ""
        is_early = (thing.at or _time_in(thing.text)) < _TIME_TO_ACT
        warning = last_warning(thing.day, today, holidays, is_early) if thing.day else None
        if warning is None or (thing.noted and warning[0] <= thing.noted):
            return ""
        is_fresh = thing.noted is not None and warning[0] < thing.noted + _PAUSE
        if is_fresh and ((thing.is_offered and not is_early) or warning[1] in _EARLY):
            return ""
        if thing.is_offered and (warning[1] not in ("-3", "-0") or today > (thing.day or today)):
            return ""
        return f"{thing.day} {warning[1]}"


def _time_in(text: str) -> time:
    """A letter or a notice has its hour only in its words. Two would be opening hours."""
    found = _CLOCK.findall(text)
    return time(int(found[0][0]), int(found[0][1])) if len(found) == 1 else time.max


def _is_met_by(deadline: OpenThing, request: TakenOver) -> bool:
    is_in_time = bool(deadline.day and request.day and request.day <= deadline.day)
    return is_in_time and asks_for(request.text, deadline.text)


def _has_twin(deadline: OpenThing, things: list[OpenThing]) -> bool:
    """The one whose closing made it seem met may be open again, after Undo."""
    others = (one for one in things if not (one.is_deadline or one.is_offered))
    return any(is_same_matter(one.text, deadline.text) for one in others)


def _is_not_last(thing: OpenThing, warning: str, called: Mapping[str, date]) -> bool:
    """Says whether its last warning is still to come, or has rung."""
    return warning in _EARLY or called.get(thing.key) == thing.day


def _is_long_overdue(thing: OpenThing, today: date) -> bool:
    return (today - (thing.day or today)).days > _RINGS_FOR


def _last_return(thing: OpenThing, today: date) -> date | None:
    """What is unanswered comes back the next morning, and then on the Mondays of four weeks.

    What soon stops mattering has only that morning.
    """
    rang = thing.noted or thing.day
    if not (thing.is_unanswered and rang and 0 < (today - rang).days <= _RETURNS_FOR):
        return None
    monday = today - timedelta(days=today.weekday())
    return monday if (monday - rang).days > 2 and not thing.is_passing else rang + _DAY


def last_warning(
    due: date, today: date, holidays: Collection[date], is_early: bool = False
) -> tuple[date, str] | None:
    """Returns the day of the newest warning up to today, and a name for it."""
    if due.year < 1971:
        return None
    first_late = moved(due, 1, holidays)
    if today >= first_late:
        weeks = (today - first_late).days // 7
        return first_late + timedelta(weeks=weeks), f"+{weeks}"
    last_chance = moved(due if is_early else due + _DAY, -1, holidays)
    days = ((moved(last_chance, -count, holidays), f"-{count}") for count in _WARNINGS)
    return next((one for one in days if one[0] <= today), None)
