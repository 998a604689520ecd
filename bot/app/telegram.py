"""Names that `rada serve`, the tests' harness and the benchmarks take from the Telegram channel."""

from functools import partial

from bot.app import channels
from channels.telegram.connection import TELEGRAM
from channels.telegram.settings import NO_TOKEN

__all__ = ["NO_TOKEN", "connected"]

connected = partial(channels.connected, TELEGRAM)
