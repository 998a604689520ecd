"""The list of channels that `rada serve` runs."""

from bot.app import telegram

CHANNELS = [
    telegram.connected,
]
"""Each gives a Connection for as long as Rada runs, or None if the home has not set it up."""
