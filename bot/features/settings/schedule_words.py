"""Tells in sentences what a change to HEARTBEAT.md would have an advisor do."""

from datetime import datetime, timedelta

from msgspec import structs

from bot.core import time_words
from bot.support.languages import tr
from bot.support.markup import plain
from bot.support.wording import changes, paragraphs
from workspaces.cron import following
from workspaces.schedule import Heartbeat, Job


def in_words(old: Heartbeat, new: Heartbeat, now: datetime) -> str:
    """What stays as it is goes unsaid, unless the whole schedule has been paused until now."""
    lines = []
    has_work = bool(new.checklist or new.jobs)
    if new.paused or not (has_work or new.calendar):
        lines.append(tr("I will not write first."))
    for job in () if new.paused else new.jobs:
        if job not in old.jobs or old.paused:
            lines.append(
                tr("I will do this {when}: “{task}”", when=_when(job, now), task=plain(job.do))
            )
    kept = {job.name for job in new.jobs}
    for job in old.jobs:
        if job.name not in kept:
            lines.append(
                tr(
                    "I will stop doing this {when}: “{task}”",
                    when=_when(job, now),
                    task=plain(job.do),
                )
            )
    if _rhythm(new) and (_rhythm(new), new.checklist) != (_rhythm(old), old.checklist):
        lines.append(
            tr(
                "I will go through my checklist {when}, and write if something is due.",
                when=_rhythm(new),
            )
        )
    if _unsaid(old, new) != _unsaid(new, new):
        lines.append(tr("Other settings of my schedule change too. Details shows them."))
    return paragraphs("\n".join(lines), changes(old.checklist, new.checklist))


def _when(job: Job, now: datetime) -> str:
    first = following(job.cron, now.astimezone(job.zone or now.tzinfo))
    if first is None:
        return tr("never")
    words = time_words.series(first, job.cron, now.date())
    if job.zone and str(job.zone) != str(now.tzinfo):
        words += f" ({plain(str(job.zone).rpartition('/')[2].replace('_', ' '))})"
    return words


def _rhythm(beat: Heartbeat) -> str:
    if beat.paused or not (beat.checklist and beat.every):
        return ""
    parts = [time_words.every(beat.every)]
    if beat.days:
        is_daily = beat.every == timedelta(days=1)
        parts = [*([] if is_daily else parts), time_words.on_weekdays(set(beat.days))]
    words = " ".join(parts)
    return time_words.between(words, beat.hours.start, beat.hours.end) if beat.hours else words


def _unsaid(beat: Heartbeat, new: Heartbeat) -> Heartbeat:
    """Blanks the keys that have sentences of their own."""
    beat = structs.replace(beat, paused=False, checklist="")
    if not new.paused:
        beat = structs.replace(beat, jobs=())
    return structs.replace(beat, every=None, hours=None, days=()) if _rhythm(new) else beat
