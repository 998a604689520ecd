"""The morning brief, warnings and clashes. Code writes them, so they cost no model call."""

import asyncio
from dataclasses import dataclass, field
from datetime import timedelta
from functools import partial

from bot.core.announcer import ASKS_NOTHING, Announcer
from bot.core.messenger import Messenger
from bot.core.pages import Item, Panel, Query
from bot.core.personas import Personas
from bot.core.sections import Line, Section
from bot.core.topics import Topics
from bot.features.calendar import sources
from bot.features.calendar.events import CalendarError, Event, clashes, midnight
from bot.features.calendar.settings import CALENDARS
from bot.home.home import Home
from bot.support.clock import Clock
from bot.support.languages import phrase, retold, tr
from bot.support.markup import plain
from channels.base import ChatId
from state.notes import Note, Notes
from workspaces.persona import Persona
from workspaces.schedule import Agenda
from workspaces.text import FileError

_READ_EVERY = 300
# Less than the time for which a notice is remembered, so that no clash is told twice.
_AHEAD = timedelta(days=6)
_BRIEFED = Note("brief", str)
_BRIEF = phrase("**Today**")
_UNREAD = phrase(
    "In the calendar {name}, I cannot read these, and will not remind you of them: {events}"
)
_CLASH = phrase("⚠️ These overlap:")


@dataclass(frozen=True)
class Agendas:
    home: Home
    notes: Notes
    clock: Clock
    messenger: Messenger
    personas: Personas
    topics: Topics
    announcer: Announcer
    _read: dict[str, tuple[float, object, list[Event]]] = field(default_factory=dict)
    _today: dict[str, "asyncio.Task[Section]"] = field(default_factory=dict)

    async def look(self) -> None:
        chat = self.topics.channels.main_chat()
        if chat is None or self.messenger.is_quiet() or not self.home.is_server:
            return
        for name, heartbeat in list(
            self.home.heartbeats(partial(self.messenger.report_broken, chat))
        ):
            if heartbeat.calendar and heartbeat.is_its_day(self.clock.now()):
                try:
                    persona = self.personas.get(name)
                except FileError:
                    continue  # Its next message or `rada check` says why.
                own = self.topics.chat_for(chat, name)
                if events := await self._events(own, persona):
                    self._announce(own, persona, heartbeat.calendar, events)

    async def panels(self, query: Query) -> list[Panel]:
        """A page does not wait for a slow calendar: it shows the last reading."""
        if not (calendars := self.home.setting(CALENDARS)):
            return []
        version = ascii((calendars, self.clock.now().date(), self.clock.time() // _READ_EVERY))
        if version not in self._today:
            for old in list(self._today)[:-1]:
                del self._today[old]
            self._today[version] = asyncio.create_task(self.today())
            await asyncio.wait([self._today[version]], timeout=1 if len(self._today) == 1 else 0.02)
        ready = [task.result() for task in self._today.values() if task.done()]
        items = [Item(line.text) for line in ready[-1].lines] if ready else []
        return [
            Panel(
                tr("Events"),
                items,
                tr("No more events today.") if ready else tr("Still reading your calendars."),
            )
        ]

    async def today(self) -> Section:
        now, events, problems = self.clock.now(), list[Event](), []
        for calendar in self.home.setting(CALENDARS).values():
            try:
                found = await sources.read(self.home, calendar, now, midnight(now) + timedelta(1))
                events += found.events
                problems += [_UNREAD(name=calendar.name, events=plain(e)) for e in found.unread[:3]]
            except CalendarError as error:
                problems.append(
                    tr("I cannot read a calendar: {problem}", problem=plain(retold(error)))
                )
        lines = [Line(plain(str(event))) for event in sorted(events, key=Event.order)]
        return Section(tr("Events"), [*lines, *(Line(text, is_minor=True) for text in problems)])

    async def _events(self, chat: ChatId, persona: Persona) -> list[Event]:
        now = self.clock.now()
        calendars = (
            sources.of(self.home, persona) if persona.boundaries.grants("read_calendar") else []
        )
        version = [(calendar, sources.file_stamp(calendar)) for calendar in calendars]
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

        def once(key: str, text: str) -> None:
            if is_new(key):
                self.announcer.send(chat, persona, text, ASKS_NOTHING + key, True)

        ahead = [event for event in events if event.end.timestamp() > now.timestamp()]
        today = [event for event in ahead if event.start.date() <= now.date()]
        is_morning = agenda.brief is not None and now.time() >= agenda.brief
        is_morning &= not self.home.settings.briefs.has_morning
        if is_morning and self.notes.set(_BRIEFED, f"{now:%F}", persona.name) and today:
            once(f"brief {now:%F}", _listed(_BRIEF(), today))
        found = {f"clash {a.identity} {b.identity}": (a, b) for a, b in clashes(ahead)}
        if new := list(filter(is_new, found))[:10]:
            # One message for all, and a key for each.
            once(new[0], "\n\n".join(_listed(_CLASH(), list(found[key])) for key in new))
            for key in new[1:]:
                once(key, "")
        for event in ahead:
            left = event.start.timestamp() - now.timestamp()
            if agenda.warn and not event.is_all_day and 0 < left <= agenda.warn.total_seconds():
                once(
                    f"warn {event.identity}",
                    _listed(tr("In {minutes} minutes:", minutes=round(left / 60)), [event]),
                )


def _listed(title: str, events: list[Event]) -> str:
    return "\n".join([title, *(f"- {plain(str(event))}" for event in events)])
