"""Promises: what the person said they would do comes back on its day, once, in their words."""

from dataclasses import replace
from datetime import datetime, timedelta
from functools import partial

from bot.core.announcer import Announcer
from bot.core.feature import Chore, Command, Feature, Line, Question, Section
from bot.core.journal import Journal
from bot.core.pages import Page
from bot.core.tools import tool
from bot.core.topics import Topics
from bot.features.promises.asking import FOLLOW_UP, Follower
from bot.features.promises.book import Book, when
from bot.features.promises.making import MADE, Maker
from bot.features.promises.rows import FORMAT
from bot.support.languages import phrase, tr
from bot.support.markup import plain

_SIGNS = {"done": "✅", "dropped": "🗑", "open": "⏳"}


def feature(topics: Topics, announcer: Announcer, journal: Journal) -> Feature:
    home, store, messenger = topics.home, topics.store, topics.messenger
    book = Book(store.markdown, topics.clock, journal)
    maker = Maker(home, book, messenger)
    follower = Follower(home, store, book, messenger, topics, announcer)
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
        today=partial(_today, book),
        week=partial(_week, book),
        on_turn_start=maker.notes_for,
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
