"""The day's events, warnings and clashes. Code writes them, so they cost no model call."""

import asyncio
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, time, timedelta
from functools import partial
from typing import NamedTuple

from bot.core.announcer import ASKS_NOTHING, Announcer
from bot.core.edits import Editor
from bot.core.messenger import Messenger
from bot.core.pages import Item, Panel, Query
from bot.core.personas import Personas
from bot.core.scheduler import Due
from bot.core.sections import BRIEF_RANG, Line, Section
from bot.core.topics import Topics
from bot.features.calendar import sources
from bot.features.calendar.events import CalendarError, Event, clashes, midnight, span
from bot.features.calendar.settings import Calendar
from bot.home.home import Home
from bot.memory.audience import SHARED
from bot.support.clock import Clock
from bot.support.languages import phrase, retold, tr
from bot.support.markup import plain
from channels.base import ChatId
from state.stems import main_stems
from workspaces.persona import Persona
from workspaces.schedule import Agenda, Heartbeat
from workspaces.text import FileError, fold

_BEFORE_QUIET = timedelta(hours=1)
_JUST_NOW = 600
_READ_EVERY = 300
# Less than the time for which a notice is remembered, so that no clash is told twice.
_AHEAD = timedelta(days=6)
_UNREAD = phrase(
    "In the calendar {name}, I cannot read these, and will not remind you of them: {events}"
)
_CLASH = phrase("⚠️ These overlap:")


class _Day(NamedTuple):
    events: list[tuple[Event, str]]
    """Each has its owner."""
    problems: list[Line]


@dataclass(eq=False, repr=False)
class Agendas:
    home: Home
    editor: Editor
    clock: Clock
    messenger: Messenger
    personas: Personas
    topics: Topics
    announcer: Announcer
    _read: dict[str, tuple[float, object, list[Event]]] = field(default_factory=dict)
    _looked: dict[str, float] = field(default_factory=dict)
    _today: dict[str, "asyncio.Task[_Day]"] = field(default_factory=dict)

    def plan(self) -> Iterator[Due]:
        main = self.topics.channels.main_chat()
        if main is None:
            return
        now = self.clock.now()
        for name, heartbeat in self.home.heartbeats(partial(self.messenger.report_broken, main)):
            agenda = heartbeat.calendar
            if agenda is None:
                continue
            with suppress(FileError):  # Its next message or `rada check` says why.
                calendars = self._calendars(self.home.persona(name))
                if calendars and agenda.brief:
                    yield Due(now, partial(self._move_brief, name, agenda.brief))
                if calendars and heartbeat.is_its_day(now):
                    at = datetime.fromtimestamp(self._next_look(name, agenda, calendars), UTC)
                    yield Due(
                        at, partial(self._look, self.topics.chat_for(main, name), name, agenda)
                    )

    def _move_brief(self, name: str, at: time) -> None:
        """There is one morning brief, so a persona's own time for one goes to rada.yaml."""
        if not self.home.settings.briefs.has_morning:
            self.editor.set({"briefs.morning": f"{at:%H:%M}"})
        self.editor.set_in(name, "HEARTBEAT.md", {"calendar.brief": None})

    def _next_look(self, name: str, agenda: Agenda, calendars: list[Calendar]) -> float:
        """Returns the time of the next reading, or of a warning that comes before that."""
        now = self.clock.time()
        read_at, version, events = self._read.get(name, (0, None, []))
        if version != _version(calendars) or read_at > now:
            return now
        lead = agenda.warn.total_seconds() if agenda.warn else 0
        warnings = (event.start.timestamp() - lead for event in events)
        return min(
            [read_at + _READ_EVERY, *(at for at in warnings if at > self._looked.get(name, 0))]
        )

    async def _look(self, chat: ChatId, name: str, agenda: Agenda) -> None:
        persona = self.personas.get(name)
        events = await self._events(chat, persona)
        self._looked[name] = self.clock.time()
        self._announce(chat, persona, agenda, events)

    def _calendars(self, persona: Persona) -> list[Calendar]:
        return sources.of(self.home, persona) if persona.boundaries.grants("read_calendar") else []

    def _owners(self) -> dict[Calendar, str]:
        """Returns the home's calendars, and those in the folders of personas that watch theirs."""
        owners = dict.fromkeys(sources.listed(self.home), SHARED)
        for name, _, calendars in self._watchers():
            for calendar in calendars:
                owners.setdefault(calendar, f"own:{name}")
        return owners

    def _watchers(self) -> Iterator[tuple[str, Heartbeat, list[Calendar]]]:
        """Yields each persona that watches calendars and may read some."""
        for name, heartbeat in self.home.heartbeats(lambda error: None):
            with suppress(FileError):
                if heartbeat.calendar and (calendars := self._calendars(self.home.persona(name))):
                    yield name, heartbeat, calendars

    async def panels(self, query: Query) -> list[Panel]:
        """A page does not wait for a slow calendar: it shows the last reading."""
        if not (calendars := sources.listed(self.home)):
            return []
        period = self.clock.time() // _READ_EVERY
        version = ascii((_version(calendars), self.clock.now().date(), period))
        if version not in self._today:
            for old in list(self._today)[:-1]:
                del self._today[old]
            self._today[version] = asyncio.create_task(self._day())
            await asyncio.wait([self._today[version]], timeout=1 if len(self._today) == 1 else 0.02)
        ready = [task.result() for task in self._today.values() if task.done()]
        if not ready:
            return [Panel(tr("Events"), [Item(tr("Still reading your calendars."))])]
        rows = [_row(event, self.clock.now().date()) for event, _ in ready[-1].events]
        return [Panel(tr("Events"), [*rows, *(Item(one.text) for one in ready[-1].problems)])]

    async def today(self) -> Section:
        events, problems = await self._day()
        now = self.clock.now()
        warned = self._with_warnings(now)
        begun = now - timedelta(seconds=_JUST_NOW)

        def is_quiet(event: Event) -> bool:
            """An event of several days makes a sound only on its first."""
            if event.is_all_day:
                return event.start.date() < now.date()
            return event.start < begun or event.identity in warned

        lines = [
            Line(
                plain(event.in_todays_list(now.date())),
                owner,
                is_untrusted=True,
                is_quiet=is_quiet(event),
            )
            for event, owner in events
        ]
        return Section(tr("Events"), [*lines, *problems])

    def _with_warnings(self, now: datetime) -> set[str]:
        """Names the events that have a warning of their own today, outside the quiet hours.

        One that was told last night counts if it is about to begin, as a ring would be too late.
        """
        quiet = self.home.settings.quiet_hours
        found = set()
        for name, heartbeat, _calendars in self._watchers():
            warn = heartbeat.calendar and heartbeat.calendar.warn
            if warn and heartbeat.is_its_day(now):
                _, _, events = self._read.get(name, (0, None, []))
                for event in events:
                    at = (event.start - warn).astimezone(now.tzinfo)
                    is_warned = quiet is None or at not in quiet or self._is_too_late(name, event)
                    if is_warned and not self._is_anothers(event):
                        found.add(event.identity)
        return found

    def _is_too_late(self, name: str, event: Event) -> bool:
        is_near = event.start.timestamp() - self.clock.time() <= _JUST_NOW
        return is_near and self.announcer.was_sent(name, ASKS_NOTHING + _early_key(event))

    async def _day(self) -> _Day:
        now = self.clock.now()
        events = []
        problems = []
        for calendar, owner in self._owners().items():
            try:
                found = await sources.read(self.home, calendar, now, midnight(now) + timedelta(1))
                events += [(event, owner) for event in found.events]
                texts = [_UNREAD(name=calendar.name, events=plain(one)) for one in found.unread[:3]]
            except CalendarError as error:
                texts = [tr("I cannot read a calendar: {problem}", problem=plain(retold(error)))]
            problems += [Line(text, owner, is_minor=True, is_untrusted=True) for text in texts]
        events.sort(key=lambda pair: pair[0].order())
        return _Day(events, problems)

    async def _events(self, chat: ChatId, persona: Persona) -> list[Event]:
        now = self.clock.now()
        calendars = self._calendars(persona)
        version = _version(calendars)
        at, known, events = self._read.get(persona.name, (0, None, []))
        if known == version and abs(now.timestamp() - at) < _READ_EVERY:
            return events
        fresh = []
        for calendar in calendars:
            try:
                found = await sources.read(self.home, calendar, midnight(now), now + _AHEAD)
                fresh += found.events
                if found.unread:
                    text = _UNREAD(name=calendar.name, events=plain("; ".join(found.unread[:5])))
                    self.messenger.say_once(chat, f"unread:{calendar.name}", text, persona)
                self.messenger.forget_said(f"calendar:{calendar.name}")
            except CalendarError as error:
                fresh += [event for event in events if event.calendar == calendar.name]
                text = tr("I cannot read a calendar: {problem}", problem=plain(retold(error)))
                self.messenger.say_once(
                    chat, f"calendar:{calendar.name}", text, persona, version="failed"
                )
        self._read[persona.name] = (now.timestamp(), version, sorted(fresh, key=Event.order))
        return self._read[persona.name][2]

    def _announce(
        self, chat: ChatId, persona: Persona, agenda: Agenda, events: list[Event]
    ) -> None:
        now = self.clock.now()

        def is_new(key: str) -> bool:
            return not self.announcer.was_sent(persona.name, ASKS_NOTHING + key)

        def once(key: str, text: str, quiet: bool = False) -> None:
            if is_new(key):
                self.announcer.send(chat, persona, text, ASKS_NOTHING + key, True, quiet=quiet)

        ahead = [event for event in events if event.end.timestamp() > now.timestamp()]
        found = {f"clash {a.identity} {b.identity}": (a, b) for a, b in clashes(ahead)}
        if new := list(filter(is_new, found))[:10]:
            # One message for all, and a key for each.
            once(
                new[0], "\n\n".join(_listed(_CLASH(), list(found[key]), now.date()) for key in new)
            )
            for key in new[1:]:
                once(key, "")
        for event in ahead:
            left = event.start.timestamp() - now.timestamp()
            if agenda.warn and not event.is_all_day and 0 < left <= agenda.warn.total_seconds():
                once(
                    f"warn {event.identity}",
                    _listed(
                        tr("In {minutes} minutes:", minutes=round(left / 60)), [event], now.date()
                    ),
                    quiet=self._has_brief_just_rung() or self._is_anothers(event),
                )
            elif agenda.warn and not event.is_all_day and self._is_last_chance(event, agenda.warn):
                title = tr("Your quiet hours come before this, so I tell you now:")
                text = _listed(title, [event], now.date())
                once(_early_key(event), text, quiet=self._is_anothers(event))

    def _is_anothers(self, event: Event) -> bool:
        """Somebody else has put it in the household's calendar, and has not named the person."""
        me = self.home.household.name_of(self.home.member) if event.authors else ""
        return bool(event.authors) and me not in event.authors and not _names(event.title, me)

    def _has_brief_just_rung(self) -> bool:
        """The brief lists the day's events."""
        rang = self.messenger.store.notes.get(BRIEF_RANG) or 0
        return 0 <= self.clock.time() - rang <= _JUST_NOW

    def _is_last_chance(self, event: Event, warn: timedelta) -> bool:
        """Says whether the quiet hours are about to begin, and would hold back its warning."""
        quiet = self.home.settings.quiet_hours
        now = self.clock.now()
        warning = (event.start - warn).astimezone(now.tzinfo)
        if quiet is None or now + _BEFORE_QUIET not in quiet or warning not in quiet:
            return False
        length = timedelta(minutes=(quiet.end - quiet.start) % (24 * 60))
        return now < warning < now + _BEFORE_QUIET + length


def _names(title: str, person: str) -> bool:
    """A name may be inflected, as Eva is in "s Evou". In doubt, the warning rings."""
    start = fold(person).partition(" ")[0].rstrip("aeiouy")
    has_start = any(word.startswith(start) for word in re.findall(r"\w+", fold(title)))
    return has_start or not main_stems(person).isdisjoint(main_stems(title))


def _early_key(event: Event) -> str:
    return f"early {event.identity}"


def _version(calendars: list[Calendar]) -> object:
    return [(calendar, sources.file_stamp(calendar)) for calendar in calendars]


def _listed(title: str, events: list[Event], today: date) -> str:
    return "\n".join([title, *(f"- {plain(event.in_todays_list(today))}" for event in events)])


def _row(event: Event, today: date) -> Item:
    """One that needs more said of its time keeps its whole line."""
    last = event.end - timedelta(days=1) if event.is_all_day else event.end
    if event.is_todo or event.unknown_zone or not event.start.date() == last.date() == today:
        return Item(plain(event.in_todays_list(today)))
    when = tr("All day") if event.is_all_day else span(event.start, event.end, False, lambda _: "")
    return Item(plain(event.title), note=event.place, value=when.strip())
