"""Reminders. They fire with no model call, and pass quiet hours."""

from functools import partial

from bot.core.channels import Channels
from bot.core.feature import Chore, Command, Feature
from bot.core.messenger import Messenger
from bot.core.tools import tool
from bot.core.topics import Topics
from bot.features.reminders.reminders import CANCEL, FIRED, LOOK_EVERY, Reminding
from bot.home.home import Home
from bot.support.clock import Clock
from bot.support.languages import phrase
from state.store import Store


def feature(
    home: Home, store: Store, clock: Clock, messenger: Messenger, channels: Channels, topics: Topics
) -> Feature:
    own = Reminding(home, store.db, store.reminders, clock, messenger, channels, topics)
    return Feature(
        tools=[tool(own.remind)],
        commands=[Command("reminders", phrase("Show and cancel reminders"), own.show)],
        buttons=[FIRED.handled_by(own.on_press), CANCEL.handled_by(own.cancel)],
        chores=[
            Chore(own.fire_on_time, LOOK_EVERY, is_punctual=True),
            Chore(own.undo_clock_error, 3600),
        ],
        rebuild=partial(own.read_back, store.logs),
        erase=store.reminders.rewrite,
    )
