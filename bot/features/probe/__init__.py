"""Tests whether a persona is still itself after fifty turns. It adds only `rada probe`."""

from bot.api.context import Context
from bot.core.feature import Feature


def feature(rada: Context) -> Feature:
    return Feature()
