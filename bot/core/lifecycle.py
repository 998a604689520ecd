"""The events of `rada serve` as a process, which may be one of several on the person's machines."""

from collections.abc import Coroutine

from bot.core.events import Event
from channels.kind import Connection


class ServeStarting(Event[None], frozen=True):
    """Awaited once, before Rada looks whether this machine is the one that serves."""


class StandingBy(Event[Connection], frozen=True):
    """Another machine serves. An answer is a connection that takes what is said on this one."""


class Serving(Event[Coroutine[object, object, None]], frozen=True):
    """The channels are connected. An answer is work that runs for as long as they are."""
