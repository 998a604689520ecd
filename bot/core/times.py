"""When something is due. Code works that out, never the model."""

import re
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta, tzinfo

from bot.support import plain_times
from bot.support.languages import local_date, tr
from bot.support.markup import code
from bot.support.plain_times import DAYS, NotUnderstood, Said
from workspaces.cron import next_firing
from workspaces.fields import parse_duration

_FORMS = (
    "write the time like 90m, 2027-01-05T08:00, tomorrow at 8:00, Friday at 5pm, Tuesdays and "
    "Fridays at 7am, or as a cron line: 0 8 * * MON"
)
_CRON = re.compile(r"[\d*,/-]+ [\d*,/-]+ [\d*,/L-]+W? \S+ \S+", re.IGNORECASE)
_EARLIEST_MORNING = time(6)
"""A bare hour before this one is as likely to be in the afternoon."""


@dataclass(frozen=True)
class When:
    first: datetime
    cron: str = ""
    """If it repeats."""
    is_whole_day: bool = False
    """No time was given."""


def resolve(when: str, now: datetime, old: When | None = None, usual: time | None = None) -> When:
    """What the words leave out stays as in `old`. A day alone is at `usual`. Raises ValueError."""
    when = " ".join(when.split())
    try:
        if duration := parse_duration(re.sub(r"(?i)^in (?!\d+ days?$)", "", when)):
            return When(_after(now, duration))
        if _CRON.fullmatch(when):
            return When(next_firing(when, now), when)
        if re.match(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d(?! ?[ap]m)", when, re.IGNORECASE):
            moment = datetime.fromisoformat(when.upper())
            found = When(moment if moment.tzinfo else moment.replace(tzinfo=now.tzinfo))
        else:
            found = _from_words(plain_times.read(when, now), now, old, usual)
        is_today = found.is_whole_day and found.first.date() == now.date()
        is_past = found.first.timestamp() <= now.timestamp() and not is_today
        if is_past or found.first.year > now.year + 100:
            raise ValueError(f"that is not in the years ahead; it is now {now:%Y-%m-%dT%H:%M}")
        return When(_after(found.first, timedelta(), now.tzinfo), found.cron, found.is_whole_day)
    except (NotUnderstood, OverflowError):
        raise ValueError(_FORMS) from None


def _from_words(said: Said, now: datetime, old: When | None, usual: time | None) -> When:
    if said.elapsed:
        return When(_after(now, said.elapsed))
    if said.clocks:
        clock = _chosen(said, now, old)
    elif kept := (old and old.first.time()) or usual or (said.keeps_clock and now.time()):
        clock = kept
    else:
        raise NotUnderstood
    repeats = said.repeats or (
        old.cron.split(maxsplit=2)[2] if old and old.cron and not said.day else ""
    )
    if repeats:
        if not said.repeats and old and not re.match(r"\d+ \d+ ", old.cron):
            raise ValueError(f"it fires more than once a day, by {old.cron}. Give a cron line")
        line = f"{clock.minute} {clock.hour} {repeats}"
        return When(next_firing(line, now), line)
    moment = datetime.combine(said.day or (old.first if old else now).date(), clock, now.tzinfo)
    is_whole_day = not said.clocks and not old and usual is not None
    if moment <= now and not is_whole_day:
        moment += timedelta(7 if said.weekday is not None else 0 if said.day or old else 1)
    return When(moment, "", is_whole_day)


def _chosen(said: Said, now: datetime, old: When | None) -> time:
    """Of the readings of a bare hour, the one that a person would mean."""
    early, late = said.clocks[0], said.clocks[-1]
    if early == late:
        return early
    if old and (near := [one for one in said.clocks if abs(one.hour - old.first.hour) <= 3]):
        return near[0]
    may_be_today = not said.repeats and said.day in (None, now.date()) and said.weekday is None
    if early < _EARLIEST_MORNING or old or (may_be_today and early <= now.time() < late):
        raise ValueError(f"that may be {early:%H:%M} or {late:%H:%M}. Add am or pm")
    return early


def _after(moment: datetime, duration: timedelta, zone: tzinfo | None = None) -> datetime:
    return datetime.fromtimestamp(
        moment.timestamp() + duration.total_seconds(), zone or moment.tzinfo
    )


def day_in_words(day: date) -> str:
    return f"{tr(f'{day:%A}')} {local_date(day)}"


def describe(due: float, cron: str, zone: tzinfo) -> str:
    moment = datetime.fromtimestamp(due, zone)
    first = f"{day_in_words(moment)} {moment:%H:%M} ({zone})"
    return f"{first}, {repetition(cron)}" if cron else first


def repetition(cron: str) -> str:
    head, _, last = cron.upper().rpartition(" ")
    # Cron's Sunday is both 0 and 7.
    last = re.sub(r"(?<![\d/#])[0-7](?![\d#L])", lambda n: DAYS[int(n[0]) - 1][:3].upper(), last)
    days = f"{head} {last}".replace("MON-FRI", "MON,TUE,WED,THU,FRI")
    if not (simple := re.fullmatch(r"\d+ \d+ \* \* (\*|[A-Z]{3}(?:,[A-Z]{3})*)", days)):
        return tr("then by {cron}", cron=code(cron))
    if simple[1] == "*":
        return tr("then every day")
    return tr(
        "then every week: {days}", days=", ".join(tr(d.title()) for d in simple[1].split(","))
    )
