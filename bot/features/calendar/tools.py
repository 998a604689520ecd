"""Reading calendars, and creating or changing an event, which always asks."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import replace
from datetime import date, datetime, timedelta
from functools import partial
from typing import Any

from bot.core.buttons import ButtonKind
from bot.core.common import Common
from bot.core.messenger import Messenger
from bot.core.periods import local, moment_of, period_of
from bot.core.time_words import full_date
from bot.core.tools import (
    Action,
    Failed,
    Tool,
    ToolContext,
    ToolError,
    Trace,
    Uncertain,
    not_granted,
)
from bot.features.calendar import sources
from bot.features.calendar.caldav import Collection
from bot.features.calendar.events import CalendarError, Change, Event, NoAnswer, clashes, span
from bot.features.calendar.settings import Calendar
from bot.gate.rules import Effects
from bot.home.home import Home
from bot.support.languages import tr
from bot.support.markup import code
from bot.support.wording import listed
from common.text import Text, text_of
from workspaces.boundaries import Level

_SOURCE = "a calendar"
_SEEN = ButtonKind("event", Event)
"""An event is kept as it was read, so that a card can show it and a change cannot hit another."""


def read_calendar(
    common: Common, messenger: Messenger, context: ToolContext, start: str, end: str = ""
) -> Action:
    """List calendar events and clashes. start, end: local dates or times; end is not included."""
    home = common.home
    calendars = _calendars(home, context)
    owner = f"event:{context.persona.name}"
    first, last = period_of(context, start, end, timedelta(days=1))
    if last - first > timedelta(days=370):
        raise ToolError("Ask for a year at most.")

    trace = Trace()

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
            tags = [f", {common.seen(one.tag)}" if one.tag else "" for one in events]
        lines = [
            f"{one} [{_label(one.calendar, one.collection)}, id {key}{tag}]"
            + (f"\n  {one.details}" if one.details else "")
            for one, key, tag in zip(events, keys, tags, strict=True)
        ]
        lines += [
            f"Clash: {one} / {other} {one.tag} {other.tag}".strip()
            for one, other in clashes(events)
        ][:20]
        # A free day has no stranger's words, and so makes nothing later need a tap.
        trace.source = _SOURCE if problems or lines else ""
        return "\n".join([*problems, *lines]) or "No events."

    return Action(Effects(Level.READ), tr("read your calendar"), run, trace=trace)


def create_event(
    home: Home,
    context: ToolContext,
    title: str,
    start: str,
    end: str = "",
    place: str = "",
    calendar: str = "",
) -> Action:
    """Add an event. start: a local time, or a date for whole days, whose last is `end`."""
    if not title.strip():
        raise ToolError("`title` must not be empty.")
    change = _timed(context, Change(title, place), start, end)
    label, chosen, collection = asyncio.run(_place_for(home, _calendars(home, context), calendar))
    change = _signed(home, context, chosen, change)
    return _writing(
        context,
        _for_card(home, chosen, label),
        tr("add this event"),
        change,
        None,
        lambda: sources.create(home, chosen, collection, change, context.now),
    )


async def _place_for(
    home: Home, calendars: list[Calendar], name: str
) -> tuple[str, Calendar, Collection | None]:
    """Finds the calendar of that name, or the first that can be written, with its label."""
    wanted = name.casefold()
    labels = []
    for calendar in calendars:
        if calendar.kind == "url":
            continue
        # Others read the household's, so it is never taken for want of a name.
        is_named = wanted == calendar.name.casefold() or not (wanted or calendar.is_common)
        if calendar.kind == "path":
            if is_named:
                return calendar.name, calendar, None
            labels.append(calendar.name)
            continue
        try:
            found = await sources.collections(home, calendar)
        except CalendarError as error:
            if is_named or wanted.startswith(f"{calendar.name.casefold()}/"):
                raise Failed(Text("Not done: {error}", error=error), _SOURCE) from None
            continue
        for collection in (one for one in found if one.is_writable):
            label = _label(calendar.name, collection.name if len(found) > 1 else "")
            if is_named or wanted in (label.casefold(), collection.name.casefold()):
                return label, calendar, collection
            labels.append(label)
    raise Failed(f"These calendars can be written: {', '.join(labels) or 'none'}.", _SOURCE)


def _signed(home: Home, context: ToolContext, calendar: Calendar, change: Change) -> Change:
    author = f"{home.member}/{context.conversation.id}"
    return replace(change, author=author) if calendar.is_common else change


def _for_card(home: Home, calendar: Calendar, label: str) -> str:
    others = [one for one in home.household.roster.members if one != home.member]
    if not (calendar.is_common and others):
        return label
    names = listed(map(home.household.name_of, others))
    return tr("the household's, which is also seen by {names}", names=names)


def only_for_household(whole: Tool, home: Home, messenger: Messenger, description: str) -> Tool:
    """Narrows a tool that writes events, for an advisor whose boundaries lack it."""

    def plan(context: ToolContext, arguments: dict[str, Any]) -> Action:
        names = [one.name for one in sources.listed(home) if one.is_common]
        calendar = str(arguments.get("calendar", "")).casefold()
        if whole.spec.name == change_event.__name__:
            key = str(arguments.get("event"))
            event = messenger.kept(f"event:{context.persona.name}", _SEEN, key)
            calendar = event.calendar if event else ""
        if calendar not in names:
            raise not_granted(context, whole.listed_as)
        return whole.plan(context, arguments)

    return replace(
        whole,
        spec=replace(whole.spec, description=description, is_rare=True),
        plan=plan,
        is_offered=lambda persona: home.household.roster.has_begun,
        is_narrowed=True,
    )


def _label(calendar: str, collection: str) -> str:
    return f"{calendar}/{collection}" if collection else calendar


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
    """Change or cancel one event, by its id from read_calendar. Give only what changes.

    A date as `end` is its last day.
    """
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
    change = _signed(home, context, chosen, change)
    return _writing(
        context,
        _for_card(home, chosen, _label(old.calendar, old.collection)),
        summary,
        change,
        old,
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
    if type(last) is not type(first) or last < first:
        raise ToolError("`end` must come after `start`, and both be dates or both be times.")
    if is_all_day and end:
        last += timedelta(days=1)  # A calendar names the first day that is free again.
    return replace(change, start=first, end=last)


def _writing(
    context: ToolContext,
    calendar: str,
    summary: str,
    change: Change,
    old: Event | None,
    write: Callable[[], Awaitable[None]],
) -> Action:
    async def run() -> str:
        try:
            await write()
        except NoAnswer as error:
            raise Uncertain(text_of(error)) from None
        except CalendarError as error:
            raise Failed(Text("Not done: {error}", error=error), _SOURCE) from None
        return "The calendar has it."

    def listed(before: str, when: str) -> str:
        shown = {
            tr("Now"): before,
            tr("Title"): change.title,
            tr("When"): when,
            tr("Place"): change.place,
            tr("Calendar"): calendar,
        }
        return "\n".join(f"- {label}: {code(value)}" for label, value in shown.items() if value)

    zone = context.zone
    today = context.now.date()
    exact = ""
    in_words = ""
    if change.start and change.end:
        is_all_day = not isinstance(change.start, datetime)
        times = (local(change.start, zone), local(change.end, zone), is_all_day)
        exact = f"{span(*times)} {zone}"
        in_words = span(*times, partial(full_date, today=today)).removesuffix(":")
    details = listed(str(old or ""), exact)
    wording = listed(old.in_words(today) if old else "", in_words)
    effects = Effects(
        Level.EXTERNAL, asks_because=tr("a calendar is changed only with your approval")
    )
    return Action(
        effects, summary, run, details, is_outward=True, is_once_only=True, wording=wording
    )


def _calendars(home: Home, context: ToolContext) -> list[Calendar]:
    calendars = sources.of(home, context.persona)
    if not calendars:
        raise ToolError(
            "No calendar is connected to you, so use `remind` for dates. Only if they ask for one: "
            "it goes under `calendars` in rada.yaml, and the word `calendars` in your `network`."
        )
    return calendars
