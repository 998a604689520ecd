"""Keeps one home on several machines, through git."""

import asyncio
from functools import partial

from bot.api.context import Context
from bot.core.events import SyncWanted, on
from bot.core.feature import Chore, Feature
from bot.core.lifecycle import ServeStarting, Serving, StandingBy
from bot.features.sync import relay
from bot.features.sync.background import EVERY, keep_synced, sync_once
from channels.kind import Connection


def feature(rada: Context) -> Feature:
    home = rada.home
    has_news = asyncio.Event()

    async def sync(event: SyncWanted | ServeStarting) -> str:
        return await sync_once(home, rada.eraser, rada.channels) if home.settings.machine else ""

    def stand_by(event: StandingBy) -> Connection:
        print(
            f"{home.settings.serve_on} serves Telegram. This machine, {home.machine}, syncs and "
            "runs the jobs that name it.\n`rada sync --serve-here` makes it the one that serves."
        )
        return relay.Relay(home, rada.clock, has_news.set).connection()

    keep = partial(keep_synced, home, rada.messenger, rada.channels, rada.eraser, has_news)
    pass_on = partial(relay.pass_on, home, rada.store, rada.messenger, rada.topics, rada.announcer)
    waiting = partial(relay.waiting, home)
    return Feature(
        chores=[Chore(pass_on, 2, waiting, waiting)],
        settings=[EVERY],
        listeners=[
            on(SyncWanted, sync),
            # Another machine may have taken over while this one was off.
            on(ServeStarting, sync),
            on(StandingBy, stand_by),
            on(Serving, lambda event: keep()),
        ],
    )
