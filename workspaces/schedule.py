"""HEARTBEAT.md: a checklist and when it is due, jobs, and calendar notices."""

import re
from datetime import UTC, datetime, time, timedelta, tzinfo
from pathlib import Path
from typing import Annotated, Literal

from msgspec import Struct, structs

from common.text import Text
from workspaces import cron, typed
from workspaces.fields import Fields, Hours
from workspaces.frontmatter import parse_page
from workspaces.text import read_text
from workspaces.typed import Invalid, Machine

_DAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
_NOT_AN_ITEM = re.compile(r"\s*(#.*|```\w*|([-*+•]|\d+[.)])?\s*(\[ ?\]|\[[xX]\].*)?|[-*_= ]+)\s*")


class Job(Struct, frozen=True, rename={"zone": "timezone"}):
    name: str
    cron: str
    do: str
    covers: Literal["none", "previous-day", "previous-week", "since-last-success"] = "none"
    zone: tzinfo | None = None
    """None: the home's."""
    machine: Machine = ""
    """Empty: the one that serves."""
    sources: tuple[str, ...] = ()
    """The content desk reads these: `journal`, folders and the addresses of feeds."""

    def __post_init__(self) -> None:
        try:
            cron.next_firing(self.cron, datetime(2001, 1, 1, tzinfo=UTC))
        except ValueError as error:
            problem = Text('{error}. Write it like "0 9 * * MON".', error=error)
            raise Invalid("cron", problem) from None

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


class Agenda(Struct, frozen=True):
    brief: time | None = None
    """It is moved to `briefs.morning` in rada.yaml once the persona has a calendar."""
    warn: timedelta | None = None


def _days(fields: Fields, key: str) -> tuple[int, ...]:
    days = set[int]()
    for word in fields.texts(key, "[,; ]"):
        word = {"weekdays": "mon-fri", "weekends": "sat-sun"}.get(word.lower(), word.lower())
        ends = [_DAYS.index(end[:3]) if end[:3] in _DAYS else -1 for end in re.split("[-–]", word)]
        if -1 in ends:
            problem = Text('"{word}" is not a day. Write mon-fri, or [mon, thu].', word=word)
            raise fields.error(key, problem)
        days |= {(ends[0] + n) % 7 for n in range((ends[-1] - ends[0]) % 7 + 1)}
    return tuple(sorted(days))


class _FrontMatter(Struct, frozen=True):
    every: timedelta | None = None
    max_every: timedelta = timedelta(hours=4)
    hours: Hours | None = None
    days: Annotated[tuple[int, ...], _days] = ()
    """From 0 for Monday. Empty: all."""
    paused: bool = False
    watch: tuple[Path, ...] = ()
    mail: tuple[str, ...] = ()
    """Folders in which new mail wakes it."""
    upcoming: timedelta | None = None
    """If given, it wakes only when a date on its Board has come this near."""
    jobs: tuple[Job, ...] = ()
    calendar: Agenda | None = None

    def __post_init__(self) -> None:
        if len({job.name for job in self.jobs}) < len(self.jobs):
            raise Invalid("jobs", Text("two of them have the same name. Rename one."))


class Heartbeat(_FrontMatter, frozen=True):
    checklist: str = ""
    """Empty when the file has only headings, comments, and blank or ticked boxes."""

    def is_its_day(self, now: datetime) -> bool:
        return not self.days or now.weekday() in self.days

    def is_due(self, now: datetime, last: datetime | None, silent_beats: int = 0) -> bool:
        """Each beat with nothing to say doubles the interval, up to `max_every`."""
        if not self.checklist or self.every is None or not self.is_its_day(now):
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
    fields, body = parse_page(text, path, _FrontMatter.__struct_fields__)
    has_items = any(not _NOT_AN_ITEM.fullmatch(" ".join(line.split())) for line in body.split("\n"))
    keys = structs.asdict(typed.read(fields, _FrontMatter))
    return Heartbeat(**keys, checklist=body if has_items else "")
