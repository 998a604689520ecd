"""The list of channels that `rada serve` runs. Each is a folder in `channels/`."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from bot.app.channel_host import HomeHost, HomeMachine
from bot.home.home import Home
from bot.support.clock import Clock
from channels.kind import ChannelKind, Connection
from channels.telegram.connection import TELEGRAM
from state.notes import Notes

KINDS: tuple[ChannelKind[Any], ...] = (
    TELEGRAM,
    # Add yours here.
)


def is_any_set_up(home: Home) -> bool:
    return any(not kind.missing(HomeMachine(home)) for kind in KINDS)


@asynccontextmanager
async def connected(
    kind: ChannelKind[Any], home: Home, notes: Notes, clock: Clock
) -> AsyncIterator[Connection | None]:
    """Gives a Connection for as long as Rada runs, or None if the home has not set it up."""
    host = HomeHost(home, notes, clock, kind)
    if kind.missing(host) or (home.host and kind.for_guest is None):
        yield None
        return
    async with kind.connect(host) as connection:
        yield connection
