"""HEARTBEAT.md: a checklist and when it is due, jobs, and calendar notices."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime, time, timedelta, tzinfo
from pathlib import Path

from workspaces import cron
from workspaces.fields import Fields, Hours
from workspaces.frontmatter import parse_page
from workspaces.text import read_text

_KEYS = ("every", "max_every", "hours", "watch", "jobs", "calendar")
_COVERS = ("none", "previous-day", "previous-week", "since-last-success")
_NOT_AN_ITEM = re.compile(r"\s*(#.*|```\w*|([-*+•]|\d+[.)])?\s*(\[ ?\]|\[[xX]\].*)?|[-*_= ]+)\s*")


@dataclass(frozen=True)
class Job:
    name: str
    cron: str
    do: str
    covers: str
    zone: tzinfo | None
    """None: the home's."""
    machine: str = ""
    """Empty: the one that serves."""

    def period(self, firing: datetime) -> tuple[datetime, datetime]:
        """By the calendar of the firing's zone, so a day may have 23 or 25 hours."""
        midnight = datetime.combine(firing.date(), time(), firing.tzinfo)
        if self.covers == "previous-day":
            return midnight - timedelta(days=1), midnight
        if self.covers == "previous-week":
            monday = midnight - timedelta(days=firing.weekday())
            return monday - timedelta(days=7), monday
        just_before = datetime.fromtimestamp(firing.timestamp() - 1, firing.tzinfo)
        return cron.last_firing(self.cron, just_before), firing


@dataclass(frozen=True)
class Agenda:
    brief: time | None
    warn: timedelta | None


@dataclass(frozen=True)
class Heartbeat:
    every: timedelta | None
    max_every: timedelta
    hours: Hours | None
    checklist: str
    """Empty when the file has only headings, comments, and blank or ticked boxes."""
    watch: tuple[Path, ...]
    jobs: tuple[Job, ...]
    agenda: Agenda | None

    def is_due(self, now: datetime, last: datetime | None, silent_beats: int = 0) -> bool:
        """Each beat with nothing to say doubles the interval, up to `max_every`."""
        if not self.checklist or self.every is None:
            return False
        if self.hours is not None and now not in self.hours:
            return False
        every = self.every.total_seconds()
        wait: float = min(
            every * 2 ** min(silent_beats, 30), max(every, self.max_every.total_seconds())
        )
        # abs: after the clock is set back, the last beat lies in the future.
        return last is None or abs(now.timestamp() - last.timestamp()) >= wait


def load_heartbeat(path: Path) -> Heartbeat:
    return parse_heartbeat(read_text(path), path)


def parse_heartbeat(text: str, path: Path) -> Heartbeat:
    fields, body = parse_page(text, path, _KEYS)
    fields.allow_only(_KEYS)
    has_items = any(not _NOT_AN_ITEM.fullmatch(" ".join(line.split())) for line in body.split("\n"))
    jobs = tuple(map(_job, fields.sections("jobs")))
    if len({job.name for job in jobs}) < len(jobs):
        raise fields.error("jobs", "two of them have the same name. Rename one.")
    calendar = fields.section("calendar")
    calendar.allow_only(("brief", "warn"))
    return Heartbeat(
        every=fields.duration("every"),
        max_every=fields.duration("max_every") or timedelta(hours=4),
        hours=fields.hours("hours"),
        checklist=body if has_items else "",
        watch=fields.paths("watch", path.parent),
        jobs=jobs,
        agenda=Agenda(calendar.clock("brief"), calendar.duration("warn"))
        if list(calendar)
        else None,
    )


def _job(fields: Fields) -> Job:
    fields.allow_only(("name", "cron", "do", "covers", "timezone", "machine"))
    for key in ("name", "cron", "do"):
        if not fields.text(key):
            raise fields.error(key, "is missing. A job needs `name`, `cron` and `do`.")
    try:
        cron.next_firing(line := fields.text("cron"), datetime(2001, 1, 1, tzinfo=UTC))
    except ValueError as error:
        raise fields.error("cron", f'{error}. Write it like "0 9 * * MON".') from None
    covers = fields.choice("covers", _COVERS, "none")
    zone, machine = fields.zone("timezone"), fields.machine("machine")
    return Job(fields.text("name"), line, fields.text("do"), covers, zone, machine)
