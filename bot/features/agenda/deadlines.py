"""Raises each deadline early enough to act, and again until it is closed. No model is called."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from functools import partial

from bot.core.channels import Channels
from bot.core.scheduler import Due, Scheduler
from bot.features.agenda.messages import MOST, Lister
from bot.features.agenda.things import FIRST_WARNING, Agenda
from bot.features.agenda.working_days import moved
from bot.support.languages import tr

RAISED = "deadline-raised"
_MORNING = time(9)
_WARNINGS = (0, 3, FIRST_WARNING)
"""These count the working days before the last one on which the person can act."""
_DAY = timedelta(days=1)


@dataclass(eq=False, repr=False)
class Raiser:
    agenda: Agenda
    lister: Lister
    scheduler: Scheduler
    channels: Channels

    def plan(self) -> Iterator[Due]:
        """All that a morning brings comes as one message."""
        chat = self.channels.main_chat()
        deadlines = self.agenda.deadlines() if chat else []
        if not (chat and deadlines):
            return
        now = self.agenda.clock.now()
        holidays = self.agenda.holidays.days()
        once: dict[str, str] = {}
        for one in deadlines:
            warning = last_warning(one.day, now.date(), holidays) if one.day else None
            if warning is None or (one.noted and warning[0] <= one.noted):
                continue
            occasion = f"{one.day} {warning[1]}"
            if len(once) < MOST and not self.scheduler.has_run(RAISED, one.key, occasion):
                once[one.key] = occasion
        if once:
            things = [one for one in deadlines if one.key in once]
            at = datetime.combine(now.date(), _MORNING, now.tzinfo)
            yield Due(at, partial(self.lister.send, chat, tr("Deadlines"), things), once)


def last_warning(due: date, today: date, holidays: Collection[date]) -> tuple[date, str] | None:
    """Returns the day of the newest warning up to today, and a name for it."""
    if due.year < 1971:
        return None
    first_late = moved(due, 1, holidays)
    if today >= first_late:
        weeks = (today - first_late).days // 7
        return first_late + timedelta(weeks=weeks), f"+{weeks}"
    last_chance = moved(due + _DAY, -1, holidays)
    days = ((moved(last_chance, -count, holidays), f"-{count}") for count in _WARNINGS)
    return next((one for one in days if one[0] <= today), None)
