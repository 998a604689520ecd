"""Reads the dates and periods in tools' arguments."""

from datetime import date, datetime, time, timedelta, tzinfo

from bot.core.inbox_items import JobRun
from bot.core.tools import ToolContext, ToolError


def local(moment: date, zone: tzinfo | None) -> datetime:
    """A time with no zone, and a day, are the home's."""
    if not isinstance(moment, datetime):
        return datetime.combine(moment, time(), zone)
    return moment.astimezone(zone) if moment.tzinfo else moment.replace(tzinfo=zone)


def moment_of(context: ToolContext, text: str) -> date:
    """Reads a day, or a time with its zone."""
    text = text.strip()
    try:
        if len(text) <= 10:
            moment = date.fromisoformat(text)
        else:
            moment = local(datetime.fromisoformat(text), context.zone)
        if 1971 <= moment.year < 3000:
            return moment
    except (ValueError, OverflowError):
        pass
    raise ToolError(f"{text[:40]} is no date or time. Write 2027-01-05 or 2027-01-05T08:00.")


def period_of(
    context: ToolContext, start: str, end: str, length: timedelta | None = None
) -> tuple[datetime, datetime]:
    """With no start, it is the job's own period. With no end, it lasts `length`, or until now."""
    run = JobRun.load(context.conversation.job)
    now = context.now
    if not start:
        if run is None or not run.start:
            raise ToolError("`start` is missing.")
        start = run.start
        end = run.end
    first = local(moment_of(context, start), now.tzinfo)
    usual_end = first + length if length else now
    last = local(moment_of(context, end), now.tzinfo) if end else usual_end
    if last < first:
        raise ToolError("`end` must come after `start`.")
    return first, last if last > first else first + timedelta(days=1)
