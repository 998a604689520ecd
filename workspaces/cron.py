"""Cron lines in a time zone. A time that the clocks skip or repeat fires exactly once."""

from collections.abc import Iterator
from datetime import datetime


def firings(line: str, after: datetime) -> Iterator[datetime]:
    """In the zone of `after`. Raises ValueError for a line that is not valid."""
    from cronsim import CronSim, CronSimError

    if len(line.split()) != 5:
        raise ValueError("it needs five fields")
    try:
        # In the hour that the clocks repeat, the next firing by the wall clock may be past.
        yield from (at for at in CronSim(line, after) if at.timestamp() > after.timestamp())
    except CronSimError as error:
        raise ValueError(str(error).lower()) from None


def next_firing(line: str, after: datetime) -> datetime:
    if (at := next(firings(line, after), None)) is None:
        raise ValueError("it never fires")
    return at


def last_firing(line: str, until: datetime) -> datetime:
    """`until` itself counts."""
    from cronsim import CronSim

    start = datetime.fromtimestamp(until.timestamp() + 1, until.tzinfo)
    return next(
        at for at in CronSim(line, start, reverse=True) if at.timestamp() <= until.timestamp()
    )
