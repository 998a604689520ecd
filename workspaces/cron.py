"""Rules by which things repeat: calendar rules (RFC 5545), and cron lines.

A rule goes by the wall clock. A time that the clocks skip or repeat fires exactly once.
"""

import re
from collections.abc import Iterator
from datetime import UTC, datetime, tzinfo
from functools import lru_cache
from itertools import takewhile

from common.text import Text

_CALENDAR_RULE = re.compile(
    r"(?:DTSTART[:=](?P<start>\d{8}T\d{6})[\s;]+)?(?:RRULE:)?(?P<parts>[A-Z]+=[\w,;=+-]+)"
)
_UNTIL = re.compile(r";?UNTIL=(\d{8})(T\d{6})?(Z?)")
_HOURLY = re.compile(r"\S+ \*(/\d+)? |.*FREQ=(HOURLY|MINUTELY)")
_CYCLE = 400
"""The calendar repeats after so many years."""


def is_calendar_rule(rule: str) -> bool:
    return "FREQ=" in rule.upper()


def is_hourly(rule: str) -> bool:
    """Says whether it fires by the hour or the minute, and so has no time of day."""
    return bool(_HOURLY.match(rule.upper()))


def split_start(rule: str) -> tuple[datetime | None, str]:
    """Returns a calendar rule's DTSTART, with no zone, and its other parts."""
    found = _CALENDAR_RULE.fullmatch(rule.strip().upper())
    if found is None:
        raise ValueError(Text("a calendar rule has a local DTSTART, an RRULE and nothing else"))
    start = datetime.fromisoformat(found["start"]) if found["start"] else None
    return start, found["parts"].strip(";")


def firings(rule: str, after: datetime, start: datetime | None = None) -> Iterator[datetime]:
    """Yields them in the zone of `after`. Raises ValueError for a rule that is not valid.

    `start` stands for DTSTART, in a calendar rule that has none.
    """
    moments = _by_calendar(rule, after, start) if is_calendar_rule(rule) else _by_cron(rule, after)
    # In the hour that the clocks repeat, the next firing by the wall clock may be past.
    return (at for at in moments if at.timestamp() > after.timestamp())


def next_firing(rule: str, after: datetime, start: datetime | None = None) -> datetime:
    at = following(rule, after, start)
    if at is None:
        raise ValueError(Text("it never fires"))
    return at


def following(rule: str, after: datetime, start: datetime | None = None) -> datetime | None:
    """Works like `next_firing`, and returns None once the rule has ended."""
    return _following(rule, after.timestamp(), after.tzinfo, start and start.replace(tzinfo=None))


@lru_cache(maxsize=256)
def _following(rule: str, after: float, zone: tzinfo, start: datetime | None) -> datetime | None:
    return next(firings(rule, datetime.fromtimestamp(after, zone), start), None)


def last_firing(rule: str, until: datetime) -> datetime:
    """Returns the last one up to and including `until`, or else `until`."""
    if is_calendar_rule(rule):
        moments = list(takewhile(lambda at: at <= until, _by_calendar(rule, until, None)))
        return moments[-1] if moments else until
    from cronsim import CronSim

    start = datetime.fromtimestamp(until.timestamp() + 1, until.tzinfo)
    earlier = CronSim(rule, start, reverse=True)
    return next(at for at in earlier if at.timestamp() <= until.timestamp())


def carried_over(rule: str, moment: datetime, zone: tzinfo | None) -> datetime:
    """Returns the moment from which the rule goes on in `zone`, if it had got as far as `moment`.

    That is the same time on the wall clock, so that a flight neither skips a day's firing nor
    repeats it. A rule that fires every hour has no such time, and goes on from the same instant.
    """
    instant = moment.astimezone(zone)
    if instant.utcoffset() == moment.utcoffset() or is_hourly(rule):
        return instant
    return moment.replace(tzinfo=zone)


def _by_cron(line: str, after: datetime) -> Iterator[datetime]:
    from cronsim import CronSim, CronSimError

    if len(line.split()) != 5:
        raise ValueError(Text("it needs five fields"))
    try:
        yield from CronSim(line, after)
    except CronSimError as error:
        raise ValueError(str(error).lower()) from None


def _by_calendar(rule: str, after: datetime, start: datetime | None) -> Iterator[datetime]:
    from dateutil.rrule import rrulestr

    own_start, parts = split_start(rule)
    start = own_start or start
    if start is None:
        raise ValueError(Text("a calendar rule needs its start, such as DTSTART:20270105T090000"))
    is_by_position = "BYSETPOS" in parts and not re.search("FREQ=(MONTH|YEAR)LY", parts)
    if is_by_position or re.search(r"SECONDLY|BYEASTER|(INTERVAL|COUNT)=(0|-)", parts):
        raise ValueError(Text("Rada cannot follow that calendar rule"))
    until = end_of(parts, after.tzinfo)
    # The library searches until the year 9999 for a day that never comes, such as 30 February.
    shift = (9900 - start.year) // _CYCLE * _CYCLE
    late_start = start.replace(year=start.year + shift, tzinfo=None)
    try:
        for late in rrulestr(_UNTIL.sub("", parts).strip(";"), dtstart=late_start):
            at = late.replace(year=late.year - shift, tzinfo=after.tzinfo)
            if until and at > until:
                return
            yield at
    except (ValueError, TypeError, LookupError, OverflowError):
        raise ValueError(Text("Rada cannot follow that calendar rule")) from None


def end_of(parts: str, zone: tzinfo | None) -> datetime | None:
    """Returns a calendar rule's UNTIL."""
    found = _UNTIL.search(parts)
    if found is None:
        return None
    day, clock, is_utc = found.groups()
    moment = datetime.fromisoformat(day + (clock or "T235959"))
    return moment.replace(tzinfo=UTC if is_utc else zone)
