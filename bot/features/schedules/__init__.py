"""Personas that write first: on a heartbeat, and in scheduled jobs."""

from dataclasses import replace
from functools import partial

from bot.core.announcer import Announcer
from bot.core.edits import Editor
from bot.core.feature import Chore, Feature
from bot.core.messenger import Messenger
from bot.core.report import Report
from bot.core.tools import tool
from bot.core.topics import Topics
from bot.features.schedules.heartbeat import Beats
from bot.features.schedules.hold import HeldSchedules
from bot.features.schedules.jobs import Jobs
from bot.features.schedules.reports import git_log, read_journal
from bot.features.schedules.waking import Waker, fail_job, notify
from bot.home.home import Home
from bot.support.clock import Clock
from bot.turn.opening import Opener
from bot.turn.spend import Spend
from state.store import Store
from workspaces.folders import named
from workspaces.persona import Persona
from workspaces.schedule import load_heartbeat


def feature(
    home: Home,
    store: Store,
    clock: Clock,
    messenger: Messenger,
    topics: Topics,
    announcer: Announcer,
    spend: Spend,
    opener: Opener,
) -> Feature:
    beats = Beats(store, clock, messenger, announcer, spend, opener.registry)
    jobs = Jobs(store, clock, messenger, spend)
    waker = Waker(home, store, clock, messenger, topics, announcer, spend, opener, beats, jobs)
    tools = (
        partial(notify, messenger, announcer),
        partial(read_journal, home, store.stream),
        git_log,
    )
    return Feature(
        tools=[*(tool(plan) for plan in tools), replace(tool(fail_job), in_jobs_only=True)],
        chores=[Chore(waker.wake_due, per_persona=True)],
        holds=[HeldSchedules(home, store.notes, Editor(home, store), jobs)],
        check_persona=_check,
        on_turn_start=waker.already_sent,
        on_wake=waker.open,
        after_wake=waker.settle,
    )


def _check(persona: Persona, report: Report) -> None:
    heartbeat = load_heartbeat(path := named(persona.folder, "HEARTBEAT.md"))
    if heartbeat.checklist and heartbeat.every is None and not heartbeat.jobs:
        report.problem(f"{path}: the checklist never runs. Add `every: 1h` to its front matter.")
