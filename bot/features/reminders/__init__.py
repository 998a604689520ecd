"""Reminders. They ring with no model call, and pass quiet hours."""

from dataclasses import replace
from functools import partial

from bot.api.context import Context
from bot.core.events import Briefing, MarkedDone, OpenWanted, TurnStart, on
from bot.core.feature import Command, Feature, Migration
from bot.core.scheduler import Manner, Timer
from bot.core.tools import tool
from bot.features.reminders import notes
from bot.features.reminders.alarm import RANG, WARNED, Alarm
from bot.features.reminders.book import REMINDERS, Reminders
from bot.features.reminders.migrations import Mover
from bot.features.reminders.tools import Setter
from bot.features.reminders.view import ReminderView
from bot.support.languages import phrase


def feature(rada: Context) -> Feature:
    reminders = Reminders(rada.book(REMINDERS), rada.store.notes, rada.clock)
    view = ReminderView(reminders, rada.messenger)
    view.on_done = lambda deed: rada.registry.emit(MarkedDone.of(deed.chat, deed.record))
    setter = Setter(reminders, rada.notebook)
    alarm = Alarm(rada.home, reminders, view, rada.scheduler, rada.topics, rada.announcer)
    mover = Mover(rada.home, reminders, view, rada.notebook)
    remind = replace(tool(setter.remind), is_bookkeeping=True)
    change = replace(tool(setter.change_reminder), is_bookkeeping=True)
    about = phrase("Show and cancel reminders")
    return Feature(
        books=[reminders.book],
        views=[view],
        tools=[remind, change],
        ordinary_tools=[change],
        commands=[Command("reminders", about, lambda call: view.show(call.chat))],
        timers=[
            Timer(RANG, alarm.plan, Manner.AT_ONCE, reminders.book.paths),
            Timer(WARNED, alarm.plan_warnings),
        ],
        migrations=[Migration("reminders:file", mover.run)],
        persona_notes=[notes.ANSWERS_TOLD],
        listeners=[
            on(OpenWanted, view.open_things),
            on(TurnStart, partial(notes.answers, reminders)),
            on(Briefing, lambda event: notes.briefing(reminders, event.persona)),
        ],
    )
