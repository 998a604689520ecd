"""Reading calendars, and creating or changing an event, which always asks."""

from collections.abc import Awaitable, Callable
from dataclasses import asdict, replace
from datetime import date, datetime, timedelta

from bot.actions.gate import Effects
from bot.calendars import sources
from bot.calendars.events import CalendarError, Change, Event, clashes, local, span
from bot.languages import tr
from bot.notices import code
from bot.settings.tools import Calendar
from bot.tools.base import FLAG, TEXT, Action, Scene, ToolError, Uncertain, tool
from bot.tools.periods import moment_of, period_of
from workspaces.boundaries import Level

_SEEN = "event"


@tool(
    "List calendar events and clashes. start, end: local dates or times; end is not included.",
    ("end",),
    start=TEXT,
    end=TEXT,
)
def read_calendar(scene: Scene, start: str, end: str = "") -> Action:
    services, calendars = scene.services, _calendars(scene)
    first, last = period_of(scene, start, end, timedelta(days=1))
    if last - first > timedelta(days=370):
        raise ToolError("Ask for a year at most.")

    async def run() -> str:
        events, problems = [], []
        for calendar in calendars:
            try:
                events += await sources.read(services.home, calendar, first, last)
            except CalendarError as error:
                problems.append(f"Could not be read: {error}")
        events.sort(key=Event.order)
        with services.store.db.transaction():
            lines = [f"{event} [{event.calendar}, id {_kept(scene, event)}]" for event in events]
        lines += [f"Clash: {one} / {other}" for one, other in clashes(events)][:20]
        return "\n".join([*problems, *(lines or ["No events."])])

    return Action(Effects(Level.READ), tr("read your calendar"), run, source="a calendar")


@tool(
    "Add an event. start: a local time, or a date for a whole day.",
    ("end", "place", "calendar"),
    title=TEXT,
    start=TEXT,
    end=TEXT,
    place=TEXT,
    calendar=TEXT,
)
def create_event(
    scene: Scene, title: str, start: str, end: str = "", place: str = "", calendar: str = ""
) -> Action:
    writable = [one for one in _calendars(scene) if one.kind != "url"]
    chosen = next(
        (one for one in writable if calendar.casefold() in ("", one.name.casefold())), None
    )
    if chosen is None:
        raise ToolError(
            f"These calendars can be written: {', '.join(c.name for c in writable) or 'none'}."
        )
    if not title.strip():
        raise ToolError("`title` must not be empty.")
    change = _timed(scene, Change(title, place), start, end)
    services = scene.services
    return _writing(
        scene,
        chosen,
        tr("add this event"),
        change,
        "",
        lambda: sources.create(services.home, chosen, change, services.now()),
    )


@tool(
    "Change or cancel one event, by its id from read_calendar. Give only what changes.",
    ("title", "start", "end", "place", "cancel"),
    event=TEXT,
    title=TEXT,
    start=TEXT,
    end=TEXT,
    place=TEXT,
    cancel=FLAG,
)
def change_event(
    scene: Scene,
    event: str,
    title: str = "",
    start: str = "",
    end: str = "",
    place: str = "",
    cancel: bool = False,
) -> Action:
    services = scene.services
    seen = services.store.offers.get(f"{_SEEN}:{scene.persona.name}", event)
    if seen is None:
        raise ToolError("There is no such id. `read_calendar` gives each event's.")
    times = {
        key: datetime.fromisoformat(seen.facts[key]).astimezone(services.now().tzinfo)
        for key in ("start", "end")
    }
    old = Event(**{**seen.facts, **times})
    chosen = next(
        (c for c in _calendars(scene) if c.name == old.calendar and c.kind != "url"), None
    )
    if chosen is None:
        raise ToolError(f"{old.calendar} can only be read.")
    change = Change(title, place, cancels=cancel)
    if start or end:
        was = old.start.date() if old.is_all_day else old.start
        change = _timed(scene, change, start or was.isoformat(), end, old)
    if change == Change():
        raise ToolError("Give what should change.")
    summary = tr("cancel this event") if cancel else tr("change this event")
    return _writing(
        scene,
        chosen,
        summary,
        change,
        str(old),
        lambda: sources.update(services.home, chosen, old, change, services.now()),
    )


def _timed(scene: Scene, change: Change, start: str, end: str, old: Event | None = None) -> Change:
    """With no end, it lasts as long as it did, or an hour, or the day."""
    first = moment_of(scene, start)
    is_all_day = not isinstance(first, datetime)
    length = timedelta(days=1) if is_all_day else timedelta(hours=1)
    if old and old.is_all_day == is_all_day:
        length = old.end - old.start
    last: date = moment_of(scene, end) if end else first + length
    if is_all_day and last == first:
        last += timedelta(days=1)
    if type(last) is not type(first) or last < first:
        raise ToolError("`end` must come after `start`, and both be dates or both be times.")
    return replace(change, start=first, end=last)


def _writing(
    scene: Scene,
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
            raise Uncertain(str(error)) from None
        except CalendarError as error:
            raise ToolError(f"Not done: {error}") from None
        return "The calendar has it."

    zone, when = scene.services.home.settings.timezone, ""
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


def _calendars(scene: Scene) -> list[Calendar]:
    if not (calendars := sources.of(scene.services.home, scene.persona)):
        raise ToolError(
            "You have no calendar. The person can add one under `calendars` in rada.yaml, "
            "and the word `calendars` to your `network`."
        )
    return calendars


def _kept(scene: Scene, event: Event) -> str:
    """As it was read, so that a card can show it and a change cannot hit another."""
    facts = {**asdict(event), "start": event.start.isoformat(), "end": event.end.isoformat()}
    return scene.services.store.offers.add(
        f"{_SEEN}:{scene.persona.name}", _SEEN, scene.services.now(), **facts
    )
