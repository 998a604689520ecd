"""Promises: what the person said they would do comes back on its day, once, in their words."""

from dataclasses import replace
from datetime import datetime, timedelta

from bot.api.context import Context
from bot.core.events import DayWanted, TurnStart, WeekWanted, on
from bot.core.feature import Chore, Command, Feature, Question
from bot.core.pages import Page
from bot.core.sections import Line, Section
from bot.core.tools import tool
from bot.features.promises.book import Book, when
from bot.features.promises.follow_up import FOLLOW_UP, Follower
from bot.features.promises.promise_tool import MADE, Maker
from bot.features.promises.rows import FORMAT
from bot.support.languages import phrase, tr
from bot.support.markup import plain

_SIGNS = {"done": "✅", "dropped": "🗑", "open": "⏳"}


def feature(rada: Context) -> Feature:
    home, store, messenger = rada.home, rada.store, rada.messenger
    book = Book(store.markdown, rada.clock, rada.journal)
    maker = Maker(home, book, messenger)
    follower = Follower(home, store, book, messenger, rada.topics, rada.announcer)
    return Feature(
        tools=[replace(tool(maker.promise), at_closing=True)],
        commands=[
            Command("promises", phrase("Show what you said you would do"), follower.show, 32)
        ],
        buttons=[FOLLOW_UP.handled_by(follower.on_press), MADE.handled_by(maker.undo)],
        questions=[Question(FOLLOW_UP.name, follower.is_answer, follower.on_answer)],
        menus={"promise": follower.settle},
        pages=[Page("today", follower.panels, place=20)],
        formats=[FORMAT],
        chores=[Chore(follower.ask_due, 2)],
        listeners=[
            on(DayWanted, lambda event: _today(book)),
            on(WeekWanted, lambda event: _week(book, event.since)),
            on(TurnStart, maker.notes_for),
        ],
    )


def _today(book: Book) -> Section:
    due = (one for one in book.open() if one.day == book.clock.now().date())
    lines = [Line((f"{p.at:%H:%M} " if p.at else "") + plain(p.text), p.owner) for p in due]
    return Section(tr("Promises"), lines)


def _week(book: Book, since: datetime) -> Section:
    first, last = since.date(), book.clock.now().date()
    found = (p for p in book.all() if (day := p.closed or p.day) and first < day <= last)
    ahead = (p for p in book.open() if p.day and last < p.day <= last + timedelta(days=7))
    lines = [Line(f"{_SIGNS[p.status]} {plain(p.text)}", p.owner) for p in found]
    lines += [Line(f"🔜 {when(p)}: {plain(p.text)}", p.owner, is_minor=True) for p in ahead]
    return Section(tr("Promises"), lines)
