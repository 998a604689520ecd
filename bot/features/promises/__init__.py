"""Promises: what the person said they would do comes back on its day, once, in their words."""

from dataclasses import replace
from datetime import datetime, timedelta
from functools import partial

from bot.api.context import Context
from bot.core.events import ActPlanned, MarkedDone, OpenWanted, TakenBack, TurnStart, WeekWanted, on
from bot.core.feature import Command, Feature, Migration, Question
from bot.core.records.task_view import when
from bot.core.scheduler import Timer
from bot.core.sections import Line, Section
from bot.core.tools import tool
from bot.core.unanswered import Unanswered
from bot.features.promises.book import MISSED, PROMISES, Promises
from bot.features.promises.follow_up import ASKED, Follower
from bot.features.promises.migrations import adopt_buttons
from bot.features.promises.promise_tool import TOLD, Maker
from bot.features.promises.view import PromiseView
from bot.support.languages import phrase, tr
from bot.support.markup import plain

_SIGNS = {"done": "✅", "dropped": "🗑", "open": "⏳"}
_WEEK = timedelta(days=7)


def feature(rada: Context) -> Feature:
    unanswered = Unanswered(rada.store.notes, rada.clock)
    promises = Promises(rada.book(PROMISES), rada.clock, rada.journal, unanswered)
    view = PromiseView(promises, rada.messenger)
    view.on_done = lambda deed: rada.registry.emit(MarkedDone.of(deed.chat, deed.record))
    maker = Maker(promises, rada.notebook)
    follower = Follower(rada.home, promises, view, rada.scheduler, rada.topics, rada.announcer)
    about = phrase("Show what you said you would do")
    return Feature(
        books=[promises.book],
        views=[view],
        tools=[replace(tool(maker.promise), at_closing=True, is_bookkeeping=True)],
        commands=[Command("promises", about, lambda call: view.show(call.chat), 32)],
        questions=[Question(view.kind.name, view.is_answer, view.on_answer)],
        timers=[Timer(ASKED, follower.plan, files=promises.book.paths)],
        migrations=[Migration("promises:buttons", partial(adopt_buttons, view, rada.notebook))],
        persona_notes=[TOLD],
        listeners=[
            on(TakenBack, promises.follow_undo),
            on(OpenWanted, view.open_things),
            on(ActPlanned, lambda event: promises.has_act(event.text)),
            on(WeekWanted, lambda event: _week(promises, event.since)),
            on(TurnStart, maker.notes_for),
            *unanswered.listeners(),
        ],
    )


def _week(promises: Promises, since: datetime) -> Section:
    today = promises.clock.now().date()
    lines = []
    for one in promises.all():
        day = one.closed or one.day
        if day and since.date() < day <= today:
            sign = "▫️" if MISSED in one.marks else _SIGNS[one.status]
            lines.append(Line(f"{sign} {plain(one.text)}", one.origin.owner))
    for one in promises.open():
        if one.day and today < one.day <= today + _WEEK:
            text = f"🔜 {when(one, today)}: {plain(one.text)}"
            lines.append(Line(text, one.origin.owner, is_minor=True))
    return Section(tr("Promises"), lines)
