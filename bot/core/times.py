"""When something is due. Code works that out, never the model."""

import re
from datetime import date, datetime, time, timedelta, tzinfo

from msgspec import Struct

from bot.support import plain_times
from bot.support.languages import local_date, tr, trn, weekday_name
from bot.support.markup import code
from bot.support.plain_times import DAYS, NotUnderstood, Said
from workspaces import cron
from workspaces.fields import parse_duration
from workspaces.text import fold

_FORMS = (
    "write the time like 90m, 2027-01-05T08:00, tomorrow at 8:00, Friday at 5pm, Tuesdays and "
    "Fridays at 7am, every other Tuesday at 7pm, as a cron line: 0 8 * * MON, or as an RRULE: "
    "FREQ=MONTHLY;BYDAY=2TU;BYHOUR=19"
)
_CRON = re.compile(r"[\d*,/-]+ [\d*,/-]+ [\d*,/L-]+W? \S+ \S+", re.IGNORECASE)
_EVERY_FEW = re.compile(
    r"FREQ=(?P<unit>DAILY(?!.*BY)|WEEKLY);INTERVAL=(?P<count>\d+)(?:;BYDAY=(?P<days>[A-Z,]+))?"
)
_DAY_WORDS = (
    ("day after tomorrow", "day after tomorrow|pozitri|pojutrze", 2),
    ("tomorrow", "tomorrow|zitr|zejtra|jutr", 1),
    ("today", "today|dnes|dzis", 0),
)
"""Each as a tool takes it, as the person may have written it, and how many days ahead it is."""
MORNING = time(9)
"""What is due on a day, at no time of its own, is raised then."""
_MOST_FIRINGS = 1000
_EARLIEST_MORNING = time(6)
"""A bare hour before this one is as likely to be in the afternoon."""


class When(Struct, frozen=True):
    first: datetime
    rule: str = ""
    """How it repeats. A calendar rule counts from `first`."""
    is_whole_day: bool = False
    """No time was given."""


def resolve(when: str, now: datetime, old: When | None = None, usual: time | None = None) -> When:
    """What the words leave out stays as in `old`. A day alone is at `usual`. Raises ValueError."""
    when = " ".join(when.split())
    try:
        if duration := parse_duration(re.sub(r"(?i)^in (?!\d+ days?$)", "", when)):
            return When(_after(now, duration))
        if _CRON.fullmatch(when):
            return When(cron.next_firing(when, now), when)
        if cron.is_calendar_rule(when):
            return _from_rule(when, now, usual)
        if re.match(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d(?! ?[ap]m)", when, re.IGNORECASE):
            moment = datetime.fromisoformat(when.upper())
            found = When(moment if moment.tzinfo else moment.replace(tzinfo=now.tzinfo))
        else:
            found = _from_words(plain_times.read(when, now), now, old, usual)
        is_today = found.is_whole_day and found.first.date() == now.date()
        is_past = found.first.timestamp() <= now.timestamp() and not is_today
        if is_past or found.first.year > now.year + 100:
            raise ValueError(f"that is not in the years ahead; it is now {now:%Y-%m-%dT%H:%M}")
        return When(_after(found.first, timedelta(), now.tzinfo), found.rule, found.is_whole_day)
    except (NotUnderstood, OverflowError):
        raise ValueError(_FORMS) from None


def counted_from(when: str, message: str, sent: datetime, now: datetime) -> str:
    """Makes "tomorrow" a date, if it is the person's own word from a message of an earlier day."""
    if sent.date() == now.date():
        return when
    for pattern, said, days in _DAY_WORDS:
        if re.search(pattern, when, re.IGNORECASE) and re.search(said, fold(message)):
            return re.sub(pattern, str(sent.date() + timedelta(days)), when, flags=re.IGNORECASE)
    return when


def _from_words(said: Said, now: datetime, old: When | None, usual: time | None) -> When:
    if said.elapsed:
        return When(_after(now, said.elapsed))
    if said.clocks:
        clock = _chosen(said, now, old)
    elif kept := (old and old.first.time()) or usual or (said.keeps_clock and now.time()):
        clock = kept
    else:
        raise NotUnderstood
    if cron.is_calendar_rule(said.repeats):
        return _from_start(said.repeats, datetime.combine(said.day or now.date(), clock), now)
    if said.repeats:
        line = f"{clock.minute} {clock.hour} {said.repeats}"
        return When(cron.next_firing(line, now), line)
    if old and old.rule and not said.day:
        return _at_another_time(old, clock, now)
    moment = datetime.combine(said.day or (old.first if old else now).date(), clock, now.tzinfo)
    is_whole_day = not said.clocks and not old and usual is not None
    if moment <= now and not is_whole_day:
        moment += timedelta(7 if said.weekday is not None else 0 if said.day or old else 1)
    return When(moment, "", is_whole_day)


def _at_another_time(old: When, clock: time, now: datetime) -> When:
    """Moves a whole series to another time of day."""
    if cron.is_calendar_rule(old.rule):
        rule = re.sub(r";BY(HOUR|MINUTE|SECOND)=\d+(?=;|$)", "", old.rule)
        if not re.search("HOUR|MINUTE", rule):
            start = datetime.combine(old.first.date(), clock)
            return When(cron.next_firing(rule, now, start), rule)
    elif found := re.match(r"\d+ \d+ (.*)", old.rule):
        line = f"{clock.minute} {clock.hour} {found[1]}"
        return When(cron.next_firing(line, now), line)
    raise ValueError(f"it fires more than once a day, by {old.rule}. Give a cron line")


def _from_rule(written: str, now: datetime, usual: time | None) -> When:
    start, rule = cron.split_start(written)
    if start is None and re.search("FREQ=(HOUR|MINUTE)LY", rule) and "BY" not in rule:
        start = now.replace(second=0, microsecond=0)
    if start is None and re.search("FREQ=(HOUR|MINUTE)LY", rule):
        start = datetime.combine(now.date(), time())
    if start:
        return _without_count(rule, start, now)
    clock = time() if "BYHOUR" in rule else usual
    if clock is None:
        raise ValueError("the rule has no time of day. Add one, such as BYHOUR=19;BYMINUTE=30")
    return _from_start(rule, datetime.combine(now.date(), clock), now)


def _from_start(rule: str, earliest: datetime, now: datetime) -> When:
    """Every other Tuesday begins on the next Tuesday, whichever week that is in."""
    each = re.sub(r";?(INTERVAL|COUNT)=\d+", "", rule).strip(";")
    start = cron.next_firing(each, now, earliest)
    if re.fullmatch(r"FREQ=MONTHLY(;BYMONTHDAY=\d+)?", each) and start.day > 28:
        raise ValueError("name a day that every month has, or write BYMONTHDAY=-1 for the last")
    return _without_count(rule, start, now)


def _without_count(rule: str, start: datetime, now: datetime) -> When:
    """A row moves its start on at each firing, so a count has to become a last day."""
    first = cron.next_firing(rule, now, start)
    if found := re.search(r"COUNT=(\d+)", rule):
        if int(found[1]) > _MOST_FIRINGS or "UNTIL" in rule:
            raise ValueError(f"give either UNTIL, or a COUNT of up to {_MOST_FIRINGS}")
        *_, last = cron.firings(rule, now, start)
        rule = rule.replace(found[0], f"UNTIL={last:%Y%m%dT%H%M%S}")
    return When(first, rule)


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
    return f"{weekday_name(day.weekday())} {local_date(day)}"


def describe(due: float, rule: str, zone: tzinfo) -> str:
    moment = datetime.fromtimestamp(due, zone)
    first = f"{day_in_words(moment)} {moment:%H:%M} ({zone})"
    return f"{first}, {repetition(rule)}" if rule else first


def repetition(rule: str) -> str:
    """Puts the commonest rules into words, and shows any other as it is written."""
    if found := _EVERY_FEW.fullmatch(rule):
        count = int(found["count"])
        if found["unit"] == "DAILY":
            return trn("then every {count} day", "then every {count} days", count)
        words = trn("then every {count} week", "then every {count} weeks", count)
        return f"{words}: {_day_names(found['days'])}" if found["days"] else words
    head, _, last = rule.upper().rpartition(" ")
    # Cron's Sunday is both 0 and 7.
    last = re.sub(r"(?<![\d/#])[0-7](?![\d#L])", lambda n: DAYS[int(n[0]) - 1][:3].upper(), last)
    line = f"{head} {last}".replace("MON-FRI", "MON,TUE,WED,THU,FRI")
    found = re.fullmatch(r"\d+ \d+ \* \* (\*|[A-Z]{3}(?:,[A-Z]{3})*)", line)
    if found is None:
        return tr("then by {cron}", cron=code(rule))
    if found[1] == "*":
        return tr("then every day")
    return tr("then every week: {days}", days=_day_names(found[1]))


def _day_names(codes: str) -> str:
    short = [day[:2].upper() for day in DAYS]
    return ", ".join(weekday_name(short.index(one[:2]), is_short=True) for one in codes.split(","))
