"""Tasks: a Markdown file each, which one persona can hand to another."""

from functools import partial

from bot.core.colleagues import Colleagues
from bot.core.feature import Chore, Command, Feature
from bot.core.messenger import Messenger
from bot.core.tools import tool
from bot.features.tasks.handing_over import handoff
from bot.features.tasks.tasks import Tasks
from bot.home.home import Home
from bot.support.languages import phrase
from state.store import Store


def feature(home: Home, store: Store, messenger: Messenger, colleagues: Colleagues) -> Feature:
    own = Tasks(home, store, messenger)
    return Feature(
        tools=[tool(partial(handoff, home, messenger, colleagues))],
        commands=[Command("tasks", phrase("Show the open tasks"), own.show, 35)],
        chores=[Chore(own.check_all, 30, per_persona=True)],
        today=own.today,
        on_turn_start=own.handed_over,
    )
