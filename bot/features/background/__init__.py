"""Long tasks: each in a conversation and a lane of its own, so that the chat stays free."""

from collections.abc import Callable

from msgspec import structs

from bot.core.announcer import Announcer
from bot.core.feature import Chore, Feature
from bot.core.pages import Page
from bot.core.tools import tool
from bot.core.topics import Topics
from bot.features.background.running import STOP, TASKS, Runner
from bot.turn.cards import Cards
from bot.turn.opening import Opener


def feature(topics: Topics, announcer: Announcer, opener: Opener, cards: Cards) -> Feature:
    runner = Runner(topics.home, topics.store, topics.messenger, topics, announcer, opener, cards)

    def erase(edit: Callable[[str], str]) -> None:
        tasks = [structs.replace(task, title=edit(task.title)) for task in runner.all()]
        topics.store.notes.set(TASKS, tasks or None)

    return Feature(
        tools=[tool(runner.background)],
        buttons=[STOP.handled_by(runner.on_stop)],
        chores=[Chore(runner.show_progress, 4)],
        pages=[Page("today", runner.panels, place=10)],
        on_wake=runner.open,
        after_wake=runner.settle,
        on_stop=runner.stop_all,
        erase=erase,
    )
