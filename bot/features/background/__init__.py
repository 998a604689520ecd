"""Runs each long task in a conversation and a lane of its own, so that the chat stays free."""

from collections.abc import Callable

from msgspec import structs

from bot.api.context import Context
from bot.core.events import StopAsked, WakeEnded, Woken, WordsErased, on
from bot.core.feature import Chore, Feature
from bot.core.pages import Page
from bot.core.tools import tool
from bot.features.background.runner import STOP, TASKS, Runner


def feature(rada: Context) -> Feature:
    runner = Runner(
        rada.home, rada.store, rada.messenger, rada.topics, rada.announcer, rada.opener, rada.cards
    )

    def erase(edit: Callable[[str], str]) -> None:
        tasks = [structs.replace(task, title=edit(task.title)) for task in runner.all()]
        rada.store.notes.set(TASKS, tasks or None)

    return Feature(
        tools=[tool(runner.background)],
        buttons=[STOP.handled_by(runner.on_stop)],
        chores=[Chore(runner.show_progress, 4, runner.all)],
        pages=[Page("today", runner.panels, place=10)],
        listeners=[
            on(Woken, lambda event: runner.open(event.wake)),
            on(WakeEnded, runner.settle),
            on(StopAsked, lambda event: runner.stop_all(event.chat)),
            on(WordsErased, lambda event: erase(event.edit)),
        ],
    )
