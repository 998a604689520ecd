"""Calendars: reading and changing them, and the morning brief."""

from dataclasses import replace
from datetime import timedelta
from functools import partial

from bot.api.context import Context
from bot.core.common_events import SharedAsked, Withdrawn
from bot.core.events import DayWanted, on
from bot.core.feature import Feature
from bot.core.pages import Page
from bot.core.redo import same
from bot.core.report import Report
from bot.core.scheduler import Timer
from bot.core.tools import tool
from bot.features.calendar import common, sources
from bot.features.calendar.agenda import Agendas
from bot.features.calendar.events import CalendarError
from bot.features.calendar.settings import CALENDARS, Calendar
from bot.features.calendar.tools import (
    change_event,
    create_event,
    only_for_household,
    read_calendar,
)
from common.folders import named
from common.text import Text
from workspaces.persona import Persona
from workspaces.schedule import load_heartbeat

_ADDS_IN_COMMON = (
    'Add an event to the calendar that all of the household see, with calendar="household". '
    "start: a local time, or a date for a whole day."
)


def feature(rada: Context) -> Feature:
    async def check(report: Report) -> None:
        for calendar in rada.home.setting(CALENDARS).values():
            try:
                with report.catching():
                    await _check(rada, calendar, report)
            except CalendarError as error:
                report.problem(Text("I cannot read a calendar: {problem}", problem=error))

    def check_persona(persona: Persona, report: Report) -> None:
        path = named(persona.folder, "HEARTBEAT.md")
        if load_heartbeat(path).calendar and not persona.boundaries.grants("read_calendar"):
            problem = Text(
                "{path}: calendar: needs read_calendar in `tools` in BOUNDARIES.md.", path=path
            )
            report.problem(problem)

    agendas = Agendas(
        rada.home,
        rada.editor,
        rada.clock,
        rada.messenger,
        rada.personas,
        rada.topics,
        rada.announcer,
    )
    home = rada.home
    read = tool(partial(read_calendar, rada.common, rada.messenger))
    # Its card names one of an account's calendars, so planning asks the server for them.
    create = replace(tool(partial(create_event, home), redoes=same("start")), plans_in_thread=True)
    change = tool(partial(change_event, home, rada.messenger), redoes=same("event"))
    create, change = (replace(one, has_plain_result=True) for one in (create, change))
    narrowed = partial(only_for_household, home=home, messenger=rada.messenger)
    return Feature(
        ordinary_tools=[
            replace(read, is_offered=lambda _: bool(sources.listed(home))),
            narrowed(create, description=_ADDS_IN_COMMON),
            narrowed(change, description=change.spec.description),
        ],
        tools=[read, create, change],
        timers=[Timer("agenda", agendas.plan, files=rada.home.heartbeat_files)],
        settings=[CALENDARS],
        pages=[Page("today", agendas.panels, place=15)],
        check=check,
        check_persona=check_persona,
        listeners=[
            on(DayWanted, lambda event: agendas.today()),
            on(SharedAsked, lambda event: common.shared(rada.common)),
            on(Withdrawn, partial(common.withdraw, rada.common)),
        ],
    )


async def _check(rada: Context, calendar: Calendar, report: Report) -> None:
    name = calendar.name
    now = rada.clock.now()
    found = await sources.read(rada.home, calendar, now, now + timedelta(days=7))
    inside = ""
    if calendar.kind == "caldav":
        collections = await sources.collections(rada.home, calendar)
        inside = f" ({', '.join(one.name for one in collections)})"
    report.ok(f"The calendar {name}{inside}; events in the next week: {len(found.events)}")
    for event in found.unread[:10]:
        report.note(
            Text(
                "The calendar {name} has an event that is not read: {event}", name=name, event=event
            )
        )
    if not found.owner and any(event.declined_by for event in found.events):
        note = Text(
            "The calendar {name} does not say whose it is, so it shows what you have declined. "
            "Write your address under its `me` in rada.yaml.",
            name=name,
        )
        report.note(note)
