"""Goals: a level to reach by a day, or an amount for each period. Code says how each stands."""

from dataclasses import replace

from bot.api.context import Context
from bot.core.events import (
    Briefing,
    DayWanted,
    GoalLineWanted,
    OpenWanted,
    Tracked,
    TurnStart,
    WeekWanted,
    on,
)
from bot.core.feature import Command, Feature
from bot.core.open_things import OpenThing
from bot.core.pages import Page
from bot.core.scheduler import Timer
from bot.core.sections import Line, Section
from bot.core.tools import tool
from bot.features.goals import wording
from bot.features.goals.book import Goals, counts
from bot.features.goals.goal_tool import Setter
from bot.features.goals.rows import GOALS
from bot.features.goals.view import GoalView
from bot.features.goals.watcher import SPOKEN, Watcher
from bot.features.tracks.series import TRACKS
from bot.support.languages import phrase
from workspaces.persona import Persona

_TOLD = 10


def feature(rada: Context) -> Feature:
    goals = Goals(rada.book(GOALS), rada.home, rada.clock, rada.registry)
    view = GoalView(goals, rada.messenger)
    watcher = Watcher(goals, view, rada.scheduler, rada.topics, rada.announcer)
    set_goal = replace(tool(Setter(goals, rada.notebook).set_goal), is_bookkeeping=True)

    def notes(persona: Persona) -> list[str]:
        seen = [one for one in goals.open(persona) if one.series]
        lines = [wording.for_model(goals.standing(one, persona)) for one in seen[:_TOLD]]
        if seen[_TOLD:]:
            lines.append(f"/goals shows {len(seen) - _TOLD} more.")
        return lines

    def moved_by(event: Tracked) -> list[str]:
        own = [one for one in goals.open(event.persona) if counts(one, event.series, event.note)]
        return [wording.for_model(goals.standing(one, event.persona)) for one in own[:_TOLD]]

    def changes(start: TurnStart) -> list[str]:
        """A fresh conversation gets them all in its briefing."""
        lines = [] if start.is_fresh else notes(start.persona)
        return [line for line in lines if not start.is_known(line)]

    def section(event: DayWanted | WeekWanted) -> Section:
        """A goal is no reason for a brief, since it has messages of its own."""
        worded = wording.in_a_word if isinstance(event, DayWanted) else wording.in_a_line
        lines = [
            Line(worded(goals.standing(one)), one.origin.owner, is_minor=True)
            for one in goals.open()
        ]
        return Section(view.title(), lines, is_last=True)

    def ended(event: OpenWanted) -> list[OpenThing]:
        """From its last day on, a goal waits for the person to close it or move it."""
        return [
            OpenThing(
                key=f"goal:{one.id}",
                text=wording.title(one),
                sign="🎯",
                owner=one.origin.owner,
                day=one.by,
                choices=view.choices(one),
                form=view.form(one),
                is_routine=True,
            )
            for one in goals.open()
            if one.by and one.by <= rada.clock.now().date()
        ]

    about = phrase("Show how your goals stand")
    return Feature(
        books=[goals.book],
        views=[view],
        tools=[set_goal],
        ordinary_tools=[set_goal],
        commands=[Command("goals", about, lambda call: view.show(call.chat), 33)],
        pages=[
            Page("goals", view.panels, view.title, glance=view.glance),
            Page("today", view.on_today, place=40),
        ],
        timers=[
            Timer(SPOKEN, watcher.plan, files=goals.book.paths, read_ahead=rada.book(TRACKS).all)
        ],
        listeners=[
            on(Briefing, lambda event: notes(event.persona)),
            on(TurnStart, changes),
            on(Tracked, moved_by),
            on(DayWanted, section),
            on(WeekWanted, section),
            on(OpenWanted, ended),
            on(GoalLineWanted, view.line_for),
        ],
    )
