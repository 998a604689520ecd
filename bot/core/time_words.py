"""Says days, times and repeats as people do. A model is told the exact forms in `times`."""

import re
from datetime import date, datetime, time, timedelta
from itertools import islice, pairwise

from bot.support.languages import current, local_date, phrase, tr, trn, weekday_name
from bot.support.wording import listed
from workspaces import cron

# Each is a phrase of its own, since the preposition and the case differ from day to day.
_ON_THE_DAY = (
    phrase("on Monday"),
    phrase("on Tuesday"),
    phrase("on Wednesday"),
    phrase("on Thursday"),
    phrase("on Friday"),
    phrase("on Saturday"),
    phrase("on Sunday"),
)
_ON_EACH = (
    phrase("on Mondays"),
    phrase("on Tuesdays"),
    phrase("on Wednesdays"),
    phrase("on Thursdays"),
    phrase("on Fridays"),
    phrase("on Saturdays"),
    phrase("on Sundays"),
)
_NEAR = {-1: phrase("yesterday"), 0: phrase("today"), 1: phrase("tomorrow")}
_CODES = ("MO", "TU", "WE", "TH", "FR", "SA", "SU")
_MOST_TIMES = 4
_EXAMPLES = 3


def date_of(day: date | str, today: date) -> str:
    """Returns "12 March", with the year if it is another. A string begins with an ISO date."""
    try:
        day = date.fromisoformat(str(day)[:10])
    except ValueError:  # A hand edit can leave a day that does not exist.
        return local_date(day)
    has_year = day.year != today.year
    if current() == "en":
        return f"{day.day} {day:%B}" + (f" {day.year}" if has_year else "")
    from babel.dates import format_date, format_skeleton

    if has_year:
        return format_date(day, "long", current())
    return format_skeleton("MMMMd", datetime.combine(day, time()), locale=current())


def full_date(day: date, today: date) -> str:
    """Returns "Friday 12 March"."""
    return f"{weekday_name(day.weekday())} {date_of(day, today)}"


def on_day(day: date, today: date) -> str:
    """Returns "tomorrow", "on Friday" for the days after that, or else "on 12 March"."""
    ahead = day.toordinal() - today.toordinal()
    if ahead in _NEAR:
        return _NEAR[ahead]()
    if 0 < ahead < 7:
        return _ON_THE_DAY[day.weekday()]()
    return tr("on {date}", date=date_of(day, today))


def at_time(day: str, *clocks: time) -> str:
    times = listed(f"{clock.hour}:{clock.minute:02}" for clock in clocks)
    return tr("{day} at {time}", day=day, time=times)


def moment(at: datetime, today: date) -> str:
    """Returns "tomorrow at 8:00"."""
    return at_time(on_day(at, today), at.time())


def fixed_moment(at: datetime, today: date) -> str:
    """Returns "on Friday 12 March at 8:00", which stays true on a card that waits overnight."""
    return at_time(f"{_ON_THE_DAY[at.weekday()]()} {date_of(at, today)}", at.time())


def schedule(first: datetime, rule: str, today: date) -> str:
    """Says when something is due next, and how it repeats."""
    if not rule:
        return moment(first, today)
    words = _rule(rule, first, today)
    if not words:
        return _by_examples(rule, first, today)
    following = moment(first, today) if cron.is_hourly(rule) else on_day(first, today)
    return tr("{rule}, next {day}", rule=words, day=following)


def series(first: datetime, rule: str, today: date) -> str:
    """Returns "on Mondays at 19:00". A rule with no short wording is told by its first times."""
    return _rule(rule, first, today) or _by_examples(rule, first, today)


def on_weekdays(days: set[int]) -> str:
    """Monday is 0."""
    if len(days) == 7:
        return tr("every day")
    if days == set(range(5)):
        return tr("on weekdays")
    return listed(_ON_EACH[day]() for day in sorted(days))


def every(gap: timedelta) -> str:
    minutes = max(round(gap.total_seconds() / 60), 1)
    if minutes % 60:
        return trn("every {count} minute", "every {count} minutes", minutes)
    if minutes % 1440:
        hours = minutes // 60
        several = trn("every {count} hour", "every {count} hours", hours)
        return tr("every hour") if hours == 1 else several
    days = minutes // 1440
    return tr("every day") if days == 1 else trn("every {count} day", "every {count} days", days)


def _rule(rule: str, first: datetime, today: date) -> str:
    """Returns "" unless the words would say all that the rule does."""
    if not cron.is_calendar_rule(rule):
        return _cron_line(rule, first)
    parts = dict(re.findall(r"([A-Z]+)=([^;]+)", cron.split_start(rule)[1]))
    until = parts.pop("UNTIL", "")
    words = _calendar_rule(parts, first)
    if not (words and until):
        return words
    last = date.fromisoformat(until[:8])
    return tr("{rule} until {day}", rule=words, day=date_of(last, today))


def _cron_line(line: str, first: datetime) -> str:
    from cronsim import CronSim

    fields = CronSim(line, first)
    weekdays = {(day - 1) % 7 for day in fields.weekdays if isinstance(day, int)}
    is_any_date = line.split()[2] == "*"
    is_any_weekday = line.split()[4] == "*"
    if len(fields.months) < 12 or not all(isinstance(day, int) for day in fields.weekdays):
        return ""
    if is_any_date:
        days = on_weekdays(weekdays)
    elif is_any_weekday:
        days = _each_month(line.split()[2])
    else:
        return ""
    clocks = sorted(time(hour, minute) for hour in fields.hours for minute in fields.minutes)
    if len(clocks) <= _MOST_TIMES:
        return days and at_time(days, *clocks)
    minutes = [clock.hour * 60 + clock.minute for clock in clocks]
    gaps = {later - earlier for earlier, later in pairwise(minutes)}
    if len(gaps) > 1 or not days:
        return ""
    gap = gaps.pop()
    words = every(timedelta(minutes=gap))
    if gap * len(clocks) < 1440:
        words = between(words, minutes[0], minutes[-1])
    return words if is_any_date and len(weekdays) == 7 else f"{days} {words}"


def between(what: str, start: int, end: int) -> str:
    """The times are minutes from midnight."""
    first, last = (f"{at // 60}:{at % 60:02}" for at in (start, end))
    return tr("{what} from {start} to {end}", what=what, start=first, end=last)


def _calendar_rule(parts: dict[str, str], first: datetime) -> str:
    unit = parts.pop("FREQ")
    count = int(parts.pop("INTERVAL", 1))
    if unit in ("HOURLY", "MINUTELY"):
        gap = timedelta(hours=count) if unit == "HOURLY" else timedelta(minutes=count)
        return "" if parts else every(gap)
    for name in ("BYHOUR", "BYMINUTE", "BYSECOND"):
        if not parts.pop(name, "0").isdecimal():
            return ""
    days = ""
    if unit == "DAILY":
        days = every(timedelta(days=count))
    elif unit == "WEEKLY":
        codes = parts.pop("BYDAY", _CODES[first.weekday()]).split(",")
        if set(codes) <= set(_CODES):
            days = on_weekdays(set(map(_CODES.index, codes)))
        if days and count > 1:
            days = trn("every {count} week", "every {count} weeks", count) + f" {days}"
    elif unit == "MONTHLY" and count == 1:
        days = _each_month(parts.pop("BYMONTHDAY", str(first.day)))
    elif unit == "YEARLY" and count == 1:
        days = tr("every year on {date}", date=date_of(first, first))
    return at_time(days, first.time()) if days and not parts else ""


def _each_month(days: str) -> str:
    if days.upper() in ("L", "-1"):
        return tr("on the last day of each month")
    if not re.fullmatch(r"\d+(,\d+)*", days):
        return ""
    return tr("on day {days} of each month", days=listed(days.split(",")))


def _by_examples(rule: str, first: datetime, today: date) -> str:
    later = list(islice(cron.firings(rule, first, first), _EXAMPLES))
    shown = [fixed_moment(one, today) for one in (first, *later[: _EXAMPLES - 1])]
    if len(later) < _EXAMPLES:
        return listed(shown)
    return tr("{times}, and so on", times=", ".join(shown))
