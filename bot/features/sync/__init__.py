"""One home on several machines, through git. `rada serve` starts the syncing itself."""

from functools import partial

from bot.core.announcer import Announcer
from bot.core.feature import Chore, Feature
from bot.core.registry import Registry
from bot.core.topics import Topics
from bot.features.sync import relay
from bot.features.sync.background import EVERY, sync_once


def feature(topics: Topics, announcer: Announcer, registry: Registry) -> Feature:
    home = topics.home

    async def sync() -> str:
        return await sync_once(home, registry) if home.settings.machine else ""

    pass_on = partial(relay.pass_on, home, topics.store, topics.messenger, topics, announcer)
    return Feature(chores=[Chore(pass_on)], settings=[EVERY], sync=sync)
