"""One home on several machines, through git. `rada serve` starts the syncing itself."""

from functools import partial

from bot.api.context import Context
from bot.core.events import SyncWanted, on
from bot.core.feature import Chore, Feature
from bot.features.sync import relay
from bot.features.sync.background import EVERY, sync_once


def feature(rada: Context) -> Feature:
    home = rada.home

    async def sync() -> str:
        return await sync_once(home, rada.registry) if home.settings.machine else ""

    pass_on = partial(relay.pass_on, home, rada.store, rada.messenger, rada.topics, rada.announcer)
    return Feature(
        chores=[Chore(pass_on)],
        settings=[EVERY],
        listeners=[on(SyncWanted, lambda event: sync())],
    )
