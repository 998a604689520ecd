"""Calendars: reading and changing them, and the morning brief."""

from datetime import timedelta
from functools import partial

from bot.core.announcer import Announcer
from bot.core.feature import Chore, Feature
from bot.core.messenger import Messenger
from bot.core.pages import Page
from bot.core.personas import Personas
from bot.core.redoing import same
from bot.core.report import Report
from bot.core.tools import tool
from bot.core.topics import Topics
from bot.features.calendar import sources
from bot.features.calendar.agenda import Agendas
from bot.features.calendar.events import CalendarError
from bot.features.calendar.settings import CALENDARS
from bot.features.calendar.tools import change_event, create_event, read_calendar
from bot.home.home import Home
from bot.support.clock import Clock
from state.store import Store
from workspaces.folders import named
from workspaces.persona import Persona
from workspaces.schedule import load_heartbeat


def feature(
    home: Home,
    store: Store,
    clock: Clock,
    messenger: Messenger,
    personas: Personas,
    topics: Topics,
    announcer: Announcer,
) -> Feature:
    async def check(report: Report) -> None:
        for calendar in home.setting(CALENDARS).values():
            with report.catching(CalendarError):
                found = await sources.read(
                    home, calendar, clock.now(), clock.now() + timedelta(days=7)
                )
                report.ok(
                    f"The calendar {calendar.name}; events in the next week: {len(found.events)}"
                )
                for event in found.unread[:10]:
                    report.note(
                        f"The calendar {calendar.name} has an event that is not read: {event}"
                    )

    def check_persona(persona: Persona, report: Report) -> None:
        path = named(persona.folder, "HEARTBEAT.md")
        if load_heartbeat(path).calendar and not persona.boundaries.grants("read_calendar"):
            report.problem(f"{path}: calendar: needs read_calendar in `tools` in BOUNDARIES.md.")

    agendas = Agendas(home, store.notes, clock, messenger, personas, topics, announcer)
    return Feature(
        tools=[
            tool(partial(read_calendar, home, messenger)),
            tool(partial(create_event, home), redoes=same("title", "start")),
            tool(partial(change_event, home, messenger), redoes=same("event")),
        ],
        chores=[Chore(agendas.look, 5, per_persona=True)],
        settings=[CALENDARS],
        pages=[Page("today", agendas.panels, place=15)],
        today=agendas.today,
        check=check,
        check_persona=check_persona,
    )
