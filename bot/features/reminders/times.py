"""When a reminder is due. Code works that out, never the model."""

import re
from datetime import datetime, tzinfo

from bot.support import plain_times
from bot.support.languages import tr
from bot.support.markup import code
from workspaces.cron import next_firing
from workspaces.fields import parse_duration


def resolve(when: str, now: datetime) -> tuple[datetime, str]:
    """The first firing, and the cron line if it repeats. Raises ValueError with the reason."""
    when = plain_times.formal(when.strip(), now)
    if duration := parse_duration(when.removeprefix("in ")):
        return datetime.fromtimestamp(now.timestamp() + duration.total_seconds(), now.tzinfo), ""
    if len(when.split()) == 5:
        return next_firing(when, now), when
    if not re.match(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d", when):
        raise ValueError(
            "`when` must be like 90m, tomorrow at 8:00, 2027-01-05T08:00 or 0 8 * * MON"
        )
    moment = datetime.fromisoformat(when)
    moment = moment if moment.tzinfo else moment.replace(tzinfo=now.tzinfo)
    if moment.timestamp() <= now.timestamp() or moment.year > now.year + 100:
        raise ValueError(f"that is not in the years ahead; it is now {now:%Y-%m-%dT%H:%M}")
    return datetime.fromtimestamp(moment.timestamp(), now.tzinfo), ""


def describe(due: float, cron: str, zone: tzinfo) -> str:
    moment = datetime.fromtimestamp(due, zone)
    first = f"{tr(f'{moment:%A}')} {moment:%Y-%m-%d %H:%M} ({zone})"
    return tr("{first}, then by {cron}", first=first, cron=code(cron)) if cron else first
