"""The morning brief, warnings and clashes. Code writes them, so they cost no model call."""

from datetime import datetime, time, timedelta

from bot import notices
from bot.calendars import sources
from bot.calendars.events import CalendarError, Event, clashes
from bot.chat import topics
from bot.proactive import announcing
from bot.proactive.announcing import ASKS_NOTHING
from bot.proactive.heartbeat import heartbeats
from bot.services import Services
from channels.base import ChatId
from workspaces.persona import Persona
from workspaces.schedule import Agenda
from workspaces.text import FileError

_READ_EVERY = 300
# Less than the time for which a notice is remembered, so that no clash is told twice.
_AHEAD = timedelta(days=6)


class Agendas:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._read: dict[str, tuple[float, object, list[Event]]] = {}

    async def look(self, chat: ChatId | None) -> None:
        services = self._services
        if chat is None or services.is_quiet() or not services.home.is_server:
            return
        for name, heartbeat in list(heartbeats(services, chat)):
            if heartbeat.agenda:
                try:
                    persona = services.persona(name)
                except FileError:
                    continue  # Its next message or `rada check` says why.
                own = topics.chat_for(services, chat, name)
                if events := await self._events(own, persona):
                    self._announce(own, persona, heartbeat.agenda, events)

    async def _events(self, chat: ChatId, persona: Persona) -> list[Event]:
        services, now = self._services, self._services.now()
        calendars = (
            sources.of(services.home, persona) if persona.boundaries.grants("read_calendar") else []
        )
        version = [(calendar, sources.file_stamp(calendar)) for calendar in calendars]
        at, known, events = self._read.get(persona.name, (0, None, []))
        if known == version and abs(now.timestamp() - at) < _READ_EVERY:
            return events
        fresh = []
        for calendar in calendars:
            try:
                fresh += await sources.read(services.home, calendar, _midnight(now), now + _AHEAD)
                services.forget_said(f"calendar:{calendar.name}")
            except CalendarError as error:
                fresh += [event for event in events if event.calendar == calendar.name]
                text = notices.CALENDAR_FAILED(problem=notices.plain(str(error)))
                services.say_once(
                    chat, f"calendar:{calendar.name}", text, persona, version="failed"
                )
        self._read[persona.name] = (now.timestamp(), version, sorted(fresh, key=Event.order))
        return self._read[persona.name][2]

    def _announce(
        self, chat: ChatId, persona: Persona, agenda: Agenda, events: list[Event]
    ) -> None:
        services, now = self._services, self._services.now()

        def is_new(key: str) -> bool:
            return not announcing.was_sent(services, persona.name, ASKS_NOTHING + key)

        def once(key: str, text: str) -> None:
            if is_new(key):
                announcing.send(services, chat, persona, text, ASKS_NOTHING + key, True)

        ahead = [event for event in events if event.end.timestamp() > now.timestamp()]
        today = [event for event in ahead if event.start.date() <= now.date()]
        is_morning = agenda.brief is not None and now.time() >= agenda.brief
        if (
            is_morning
            and services.store.db.set_note(f"brief:{persona.name}", f"{now:%F}")
            and today
        ):
            once(f"brief {now:%F}", _listed(notices.BRIEF(), today))
        found = {f"clash {a.identity} {b.identity}": (a, b) for a, b in clashes(ahead)}
        if new := list(filter(is_new, found))[:10]:
            # One message for all, and a key for each.
            once(new[0], "\n\n".join(_listed(notices.CLASH(), list(found[key])) for key in new))
            for key in new[1:]:
                services.store.notices.add("", persona.name, now, "", ASKS_NOTHING + key, True)
        for event in ahead:
            left = event.start.timestamp() - now.timestamp()
            if agenda.warn and not event.is_all_day and 0 < left <= agenda.warn.total_seconds():
                once(
                    f"warn {event.identity}",
                    _listed(notices.SOON(minutes=round(left / 60)), [event]),
                )


def _listed(title: str, events: list[Event]) -> str:
    return "\n".join([title, *(f"- {notices.plain(str(event))}" for event in events)])


def _midnight(now: datetime) -> datetime:
    return datetime.combine(now.date(), time(), now.tzinfo)
