"""Personas that write first: on a heartbeat, and in scheduled jobs."""

from dataclasses import replace
from functools import partial

from bot.api.context import Context
from bot.core.edits import Editor
from bot.core.events import TurnStart, WakeEnded, Woken, on
from bot.core.feature import Feature
from bot.core.report import Report
from bot.core.scheduler import Manner, Timer
from bot.core.tools import rare, tool
from bot.core.unanswered import Unanswered
from bot.features.schedules.heartbeat import NOTES, Beats
from bot.features.schedules.hold import IS_HELD, HeldSchedules
from bot.features.schedules.jobs import FAILURE, STATE, TRY_AGAIN, Jobs
from bot.features.schedules.reports import git_log, read_journal
from bot.features.schedules.waker import Waker, fail_job, notify
from common.folders import named
from workspaces.persona import Persona
from workspaces.schedule import load_heartbeat


def feature(rada: Context) -> Feature:
    beats = Beats(
        rada.store, rada.clock, rada.messenger, rada.announcer, rada.spend, rada.opener.registry
    )
    jobs = Jobs(rada.store, rada.clock, rada.messenger, rada.spend)
    waker = Waker(
        rada.home,
        rada.store,
        rada.clock,
        rada.messenger,
        rada.topics,
        rada.announcer,
        rada.spend,
        rada.opener,
        beats,
        jobs,
        rada.menus,
    )
    unanswered = Unanswered(rada.store.notes, rada.clock)
    tools = (
        partial(notify, rada.messenger, rada.announcer, unanswered, rada.registry),
        partial(read_journal, rada.home, rada.store),
        git_log,
    )
    return Feature(
        tools=[*(rare(tool(plan)) for plan in tools), replace(tool(fail_job), in_jobs_only=True)],
        timers=[
            Timer("job-ran", waker.plan_jobs, Manner.BETWEEN_ANSWERS, rada.home.heartbeat_files),
            Timer("beats", waker.plan_beats, Manner.BY_DAY, rada.home.heartbeat_files),
        ],
        holds=[HeldSchedules(rada.home, rada.store.notes, Editor(rada.home, rada.store), jobs)],
        persona_notes=[*NOTES, STATE, FAILURE, IS_HELD],
        buttons=[TRY_AGAIN.handled_by(jobs.try_again)],
        check_persona=_check,
        listeners=[
            on(TurnStart, waker.already_sent),
            on(Woken, lambda event: waker.open(event.wake)),
            on(WakeEnded, waker.settle),
            *unanswered.listeners(),
        ],
    )


def _check(persona: Persona, report: Report) -> None:
    heartbeat = load_heartbeat(path := named(persona.folder, "HEARTBEAT.md"))
    if heartbeat.checklist and heartbeat.every is None and not heartbeat.jobs:
        report.problem(f"{path}: the checklist never runs. Add `every: 1h` to its front matter.")
