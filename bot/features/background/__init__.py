"""Runs each long task in a conversation and a lane of its own, so that the chat stays free."""

from bot.api.context import Context
from bot.core.events import StopAsked, WakeEnded, Woken, on
from bot.core.feature import Chore, Feature
from bot.core.pages import Page
from bot.core.tools import tool
from bot.features.background.runner import STOP, Runner


def feature(rada: Context) -> Feature:
    runner = Runner(
        rada.home, rada.store, rada.messenger, rada.topics, rada.announcer, rada.opener, rada.cards
    )

    return Feature(
        tools=[tool(runner.background)],
        buttons=[STOP.handled_by(runner.on_stop)],
        chores=[Chore(runner.show_progress, 4, runner.all)],
        pages=[Page("today", runner.panels, place=10)],
        listeners=[
            on(Woken, lambda event: runner.open(event.wake)),
            on(WakeEnded, runner.settle),
            on(StopAsked, lambda event: runner.stop_all(event.chat)),
        ],
    )
