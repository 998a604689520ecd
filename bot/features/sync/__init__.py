"""One home on several machines, through git. `rada serve` starts the syncing itself."""

from functools import partial

from bot.core.announcer import Announcer
from bot.core.feature import Chore, Feature
from bot.core.messenger import Messenger
from bot.core.topics import Topics
from bot.features.sync import relay
from bot.features.sync.background import EVERY
from bot.home.home import Home
from state.store import Store


def feature(
    home: Home, store: Store, messenger: Messenger, topics: Topics, announcer: Announcer
) -> Feature:
    passing_on = Chore(partial(relay.pass_on, home, store, messenger, topics, announcer))
    return Feature(chores=[passing_on], settings=[EVERY])
