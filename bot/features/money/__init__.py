"""Money: one set of books from the person's statements, which code proves and adds up."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from bot.api.context import Context
    from bot.core.feature import Feature


def feature(rada: "Context") -> "Feature":
    # Each query's child process imports this package, and should not wait for all of Rada.
    from bot.features.money.parts import build

    return build(rada)
