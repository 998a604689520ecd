"""The one list of what is open, gathered from all features, as the page and the brief show it."""

from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta

from bot.core.events import OpenWanted
from bot.core.open_things import OpenThing
from bot.core.pages import Item, Panel, Query, link
from bot.core.registry import Registry
from bot.core.sections import Line, Section
from bot.core.time_words import at_time, on_day
from bot.features.agenda.working_days import Holidays, moved
from bot.home.home import Home
from bot.support.clock import Clock
from bot.support.languages import phrase, tr

TITLE = phrase("Still open")
NOTHING = phrase("Nothing is open.")
FIRST_WARNING = 10
"""A deadline comes into sight so many working days ahead."""
_NEVER_NEAR = timedelta(days=40)
_ON_THE_PAGE = 30
_AHEAD = 10
_DAILY_FOR = 14
"""After so many days, what is overdue and no deadline is only in Monday's brief."""
_ROUTINE_FOR = 3
"""After so many days, a routine thing leaves the brief, and stays in /open."""


@dataclass(eq=False, repr=False)
class Agenda:
    home: Home
    registry: Registry
    clock: Clock
    holidays: Holidays

    def all(self) -> list[OpenThing]:
        """Today's come first, then what is overdue, the latest first, and then what lies ahead."""
        today = self.clock.now().date()
        things = (one for some in self.registry.emit(OpenWanted()) for one in some)
        return sorted(things, key=lambda one: _place(one, today))

    def deadlines(self) -> list[OpenThing]:
        return [one for one in self.pressing() if one.is_deadline]

    def pressing(self) -> list[OpenThing]:
        """Returns what Rada may have to raise or to show unasked, the earliest first."""
        last = self.clock.now().date() + _NEVER_NEAR
        things = (one for some in self.registry.emit(OpenWanted(True)) for one in some)
        raised = (one for one in things if one.is_deadline or one.is_unanswered or one.needs_tap)
        found = (one for one in raised if one.needs_tap or (one.day and one.day <= last))
        return sorted(found, key=lambda one: (one.day or date.max, one.key))

    def when(self, thing: OpenThing) -> str:
        today = self.clock.now().date()
        if thing.note or thing.day is None:
            return thing.note
        day = on_day(thing.day, today)
        day = at_time(day, thing.at) if thing.at else day
        if not thing.is_deadline:
            return day
        return tr("was due {when}", when=day) if thing.day < today else tr("due {when}", when=day)

    def line(self, thing: OpenThing, is_minor: bool = False) -> Line:
        text = " – ".join(filter(None, (f"{thing.sign} {thing.text}", self.when(thing))))
        return Line(text, thing.owner, is_minor, thing.is_untrusted)

    def panels(self, query: Query) -> list[Panel]:
        """What is due stands above the day's events, and what lies ahead below the goals."""
        today = self.clock.now().date()
        things = [one for one in self.all() if not one.has_own_panel]
        late = [one for one in things if one.day and one.day < today]
        later = [one for one in things if one.day is None or one.day > today]
        return [
            self._panel(tr("Overdue"), late, query),
            self._panel(tr("Today"), [one for one in things if one.day == today], query),
            replace(self._panel(tr("Coming up"), later, query, _AHEAD), place=50),
        ]

    def _panel(
        self, title: str, things: list[OpenThing], query: Query, most: int = _ON_THE_PAGE
    ) -> Panel:
        shown = things if "all" in query else things[:most]
        more = tr("and {count} more", count=len(things) - len(shown))
        links = [(more, link("today", all="1"))] if shown != things else []
        return Panel(title, [self._item(one) for one in shown], links=links)

    def _item(self, thing: OpenThing) -> Item:
        now = self.clock.now()
        due = (thing.day or date.max, thing.at or time.max)
        return Item(
            thing.text,
            note=self.when(thing),
            sign=thing.sign,
            choices=thing.choices,
            folded=thing.details,
            form=thing.form,
            key=thing.key,
            is_late=due < (now.date(), now.time()),
        )

    def for_brief(self) -> Section:
        """What is overdue stays in the brief, and is a reason for one only on the next morning."""
        today = self.clock.now().date()
        horizon = self.horizon()
        lines = []
        for one in self.all():
            late = (today - (one.day or today)).days
            is_weekly = late > _DAILY_FOR and not one.is_deadline
            is_passing = one.is_routine or one.is_passing
            is_stale = (is_passing and late > _ROUTINE_FOR) or (is_weekly and today.weekday())
            if not is_stale and one.day and one.day <= (horizon if one.is_deadline else today):
                is_minor = one.is_routine or (today - one.day).days not in (0, 1)
                # The person has heard of what is overdue, and deadlines are raised apart.
                is_quiet = one.rings_itself or one.is_deadline or one.day != today
                line = replace(self.line(one, is_minor), is_quiet=is_quiet)
                if one.day == today and not one.is_deadline:
                    clock = f"{one.at:%H:%M} " if one.at else ""
                    line = replace(line, text=f"{one.sign} {clock}{one.text}")
                lines.append(line)
        return Section(TITLE(), lines)

    def for_review(self, since: datetime) -> Section:
        """It has what was already overdue at the last review."""
        late = (one for one in self.all() if one.day and one.day <= since.date())
        return Section(TITLE(), [self.line(one, is_minor=True) for one in late])

    def horizon(self) -> date:
        """Returns the last day whose deadlines have had their first warning."""
        beyond = moved(self.clock.now().date(), FIRST_WARNING + 1, self.holidays.days())
        return beyond - timedelta(days=1)


def _place(thing: OpenThing, today: date) -> tuple[int, int, time, str]:
    if thing.day is None:
        return 3, 0, time(), thing.key
    ahead = (thing.day - today).days
    group = 0 if ahead == 0 else 1 if ahead < 0 else 2
    return group, abs(ahead), thing.at or time.max, thing.key
