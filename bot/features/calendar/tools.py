"""Reading calendars, and creating or changing an event, which always asks."""

from collections.abc import Awaitable, Callable
from dataclasses import replace
from datetime import date, datetime, timedelta

from bot.core.buttons import ButtonKind
from bot.core.messenger import Messenger
from bot.core.periods import local, moment_of, period_of
from bot.core.tools import Action, ToolContext, ToolError, Uncertain
from bot.features.calendar import sources
from bot.features.calendar.events import CalendarError, Change, Event, clashes, span
from bot.features.calendar.settings import Calendar
from bot.gate.rules import Effects
from bot.home.home import Home
from bot.support.languages import tr
from bot.support.markup import code
from common.text import Text, text_of
from workspaces.boundaries import Level

_SEEN = ButtonKind("event", Event)
"""An event is kept as it was read, so that a card can show it and a change cannot hit another."""


def read_calendar(
    home: Home, messenger: Messenger, context: ToolContext, start: str, end: str = ""
) -> Action:
    """List calendar events and clashes. start, end: local dates or times; end is not included."""
    calendars = _calendars(home, context)
    owner = f"event:{context.persona.name}"
    first, last = period_of(context, start, end, timedelta(days=1))
    if last - first > timedelta(days=370):
        raise ToolError("Ask for a year at most.")

    async def run() -> str:
        events = []
        problems = []
        for calendar in calendars:
            try:
                found = await sources.read(home, calendar, first, last)
                events += found.events
                if found.unread:
                    named = (
                        f"{len(found.unread)} in {calendar.name}: {'; '.join(found.unread[:10])}"
                    )
                    problems.append(f"Events that could not be read, so tell the person: {named}")
            except CalendarError as error:
                problems.append(f"Could not be read: {error}")
        events.sort(key=Event.order)
        with messenger.store.db.transaction():
            keys = [messenger.keep(owner, _SEEN, event) for event in events]
        lines = [
            f"{one} [{one.calendar}, id {key}]" + (f"\n  {one.details}" if one.details else "")
            for one, key in zip(events, keys, strict=True)
        ]
        lines += [f"Clash: {one} / {other}" for one, other in clashes(events)][:20]
        return "\n".join([*problems, *lines]) or "No events."

    return Action(Effects(Level.READ), tr("read your calendar"), run, source="a calendar")


def create_event(
    home: Home,
    context: ToolContext,
    title: str,
    start: str,
    end: str = "",
    place: str = "",
    calendar: str = "",
) -> Action:
    """Add an event. start: a local time, or a date for a whole day."""
    writable = [one for one in _calendars(home, context) if one.kind != "url"]
    chosen = next(
        (one for one in writable if calendar.casefold() in ("", one.name.casefold())), None
    )
    if chosen is None:
        raise ToolError(
            f"These calendars can be written: {', '.join(c.name for c in writable) or 'none'}."
        )
    if not title.strip():
        raise ToolError("`title` must not be empty.")
    change = _timed(context, Change(title, place), start, end)
    return _writing(
        context,
        chosen,
        tr("add this event"),
        change,
        "",
        lambda: sources.create(home, chosen, change, context.now),
    )


def change_event(
    home: Home,
    messenger: Messenger,
    context: ToolContext,
    event: str,
    title: str = "",
    start: str = "",
    end: str = "",
    place: str = "",
    cancel: bool = False,
) -> Action:
    """Change or cancel one event, by its id from read_calendar. Give only what changes."""
    seen = messenger.kept(f"event:{context.persona.name}", _SEEN, event)
    if seen is None:
        raise ToolError("There is no such id. `read_calendar` gives each event's.")
    if seen.is_todo:
        raise ToolError("That is a to-do, which only the person's own app can change.")
    old = replace(
        seen, start=seen.start.astimezone(context.zone), end=seen.end.astimezone(context.zone)
    )
    chosen = next(
        (c for c in _calendars(home, context) if c.name == old.calendar and c.kind != "url"), None
    )
    if chosen is None:
        raise ToolError(f"{old.calendar} can only be read.")
    change = Change(title, place, cancels=cancel)
    if start or end:
        was = old.start.date() if old.is_all_day else old.start
        change = _timed(context, change, start or was.isoformat(), end, old)
    if change == Change():
        raise ToolError("Give what should change.")
    summary = tr("cancel this event") if cancel else tr("change this event")
    return _writing(
        context,
        chosen,
        summary,
        change,
        str(old),
        lambda: sources.update(home, chosen, old, change, context.now),
    )


def _timed(
    context: ToolContext, change: Change, start: str, end: str, old: Event | None = None
) -> Change:
    """Sets the times. With no end, an event lasts as long as it did, or an hour, or the day."""
    first = moment_of(context, start)
    is_all_day = not isinstance(first, datetime)
    length = timedelta(days=1) if is_all_day else timedelta(hours=1)
    if old and old.is_all_day == is_all_day:
        length = old.end - old.start
    last: date = moment_of(context, end) if end else first + length
    if is_all_day and last == first:
        last += timedelta(days=1)
    if type(last) is not type(first) or last < first:
        raise ToolError("`end` must come after `start`, and both be dates or both be times.")
    return replace(change, start=first, end=last)


def _writing(
    context: ToolContext,
    calendar: Calendar,
    summary: str,
    change: Change,
    old: str,
    write: Callable[[], Awaitable[None]],
) -> Action:
    async def run() -> str:
        try:
            await write()
        except sources.NoAnswer as error:
            raise Uncertain(text_of(error)) from None
        except CalendarError as error:
            raise ToolError(Text("Not done: {error}", error=error)) from None
        return "The calendar has it."

    zone = context.zone
    when = ""
    if change.start and change.end:
        is_all_day = not isinstance(change.start, datetime)
        when = f"{span(local(change.start, zone), local(change.end, zone), is_all_day)} {zone}"
    shown = {
        tr("Calendar"): calendar.name,
        tr("Now"): old,
        tr("Title"): change.title,
        tr("When"): when,
        tr("Place"): change.place,
    }
    details = "\n".join(f"- {label}: {code(value)}" for label, value in shown.items() if value)
    effects = Effects(
        Level.EXTERNAL, asks_because=tr("a calendar is changed only with your approval")
    )
    return Action(effects, summary, run, details, is_outward=True, is_once_only=True)


def _calendars(home: Home, context: ToolContext) -> list[Calendar]:
    calendars = sources.of(home, context.persona)
    if not calendars:
        raise ToolError(
            "No calendar is connected to you, so use `remind` for dates. Only if they ask for one: "
            "it goes under `calendars` in rada.yaml, and the word `calendars` in your `network`."
        )
    return calendars
