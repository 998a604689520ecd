"""The numbers of a series, as a feature supplies them to `SeriesWanted`."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from functools import cached_property
from typing import Literal

from msgspec import Struct

from bot.memory.audience import SHARED

Kind = Literal["level", "flow"]


class Reading(Struct, frozen=True):
    day: date
    value: Decimal
    """Spending is positive, and a refund is negative."""
    owner: str = SHARED
    """The owner tells `Audience.may_find` who may see it."""
    unit: str = ""
    """Only the readings in a goal's own unit, or in none, count towards it."""


@dataclass(frozen=True)
class Readings:
    entries: Sequence[Reading]
    """The oldest comes first. There may be none yet."""
    known_until: date | None = None
    """Numbers that come in batches, as statements do, are complete up to this day."""
    kind: Kind | None = "flow"
    """A flow's entries add up, and a level's do not. With None, the goal's own kind decides."""
    owner: str = SHARED
    """Whoever may not see this is told of no goal on the series, which would seem to stand at 0."""

    @cached_property
    def owners(self) -> set[str]:
        return {one.owner for one in self.entries}
