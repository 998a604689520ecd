"""Says days, times and repeats as people do. A model is told the exact forms in `times`."""

import re
from datetime import date, datetime, time, timedelta
from itertools import islice, pairwise

from bot.support.languages import cldr, current, local_date, phrase, tr, trn, weekday_name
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
    return cldr.written(day, "day_and_year" if has_year else "day", current())


def with_year(day: date | str) -> str:
    """Returns "12 March 2027"."""
    return date_of(day, date.min)


def month_of(day: date) -> str:
    """Returns "March 2027"."""
    if current() == "en":
        return f"{day:%B} {day.year}"
    return cldr.written(day, "month_and_year", current())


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
    parts.pop("UNTIL", "")
    if cron.is_hourly(rule):
        words = _by_the_hour(parts)
        return words and _with_end(words, rule, first, today)
    clock = _clock(parts, first)
    days = _days(parts, first)
    if clock is None or parts or not days:
        return ""
    return _with_end(at_time(days, clock), rule, first, today, clock)


def _with_end(
    words: str, rule: str, first: datetime, today: date, clock: time | None = None
) -> str:
    """A rule that fires at `clock` has its last day before an end that is earlier in the day."""
    end = cron.end_of(rule.upper(), first.tzinfo)
    if end is None:
        return words
    end = end.astimezone(first.tzinfo)
    day = date_of(end - timedelta(days=1) if clock and end.time() < clock else end, today)
    if clock is None and end.time() < time(23, 59):
        day = at_time(day, end.time())
    return tr("{rule} until {day}", rule=words, day=day)


def _cron_line(line: str, first: datetime) -> str:
    from cronsim import CronSim

    fields = CronSim(line, first)
    weekdays = {(day - 1) % 7 for day in fields.weekdays if isinstance(day, int)}
    is_any_date = line.split()[2] == "*"
    is_any_weekday = line.split()[4] == "*"
    if not all(isinstance(day, int) for day in fields.weekdays):
        return ""
    if len(fields.months) < 12:
        is_one_day = len(fields.months) == 1 and is_any_weekday and line.split()[2].isdecimal()
        days = _each_year(first) if is_one_day else ""
    elif is_any_date:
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
    if gap * len(clocks) != 1440:
        words = between(words, minutes[0], minutes[-1])
    return words if is_any_date and len(weekdays) == 7 else f"{days} {words}"


def between(what: str, start: int, end: int) -> str:
    """The times are minutes from midnight."""
    first, last = (f"{at // 60}:{at % 60:02}" for at in (start, end))
    return tr("{what} from {start} to {end}", what=what, start=first, end=last)


def _by_the_hour(parts: dict[str, str]) -> str:
    unit = timedelta(hours=1) if parts.pop("FREQ") == "HOURLY" else timedelta(minutes=1)
    count = int(parts.pop("INTERVAL", 1))
    return "" if parts else every(unit * count)


def _clock(parts: dict[str, str], first: datetime) -> time | None:
    """Takes the time of day out of the parts. It is None if there are several."""
    usual = {"BYHOUR": first.hour, "BYMINUTE": first.minute, "BYSECOND": 0}
    hour, minute, second = (parts.pop(name, str(value)) for name, value in usual.items())
    return time(int(hour), int(minute)) if (hour + minute + second).isdecimal() else None


def _days(parts: dict[str, str], first: datetime) -> str:
    """Takes out of the parts all that its words say."""
    unit = parts.pop("FREQ")
    count = int(parts.pop("INTERVAL", 1))
    if unit == "DAILY":
        return every(timedelta(days=count))
    if unit == "WEEKLY":
        codes = parts.pop("BYDAY", _CODES[first.weekday()]).split(",")
        if not set(codes) <= set(_CODES):
            return ""
        days = on_weekdays(set(map(_CODES.index, codes)))
        weeks = trn("every {count} week", "every {count} weeks", count)
        return f"{weeks} {days}" if count > 1 else days
    if unit == "MONTHLY" and count == 1:
        return _each_month(parts.pop("BYMONTHDAY", str(first.day)))
    if unit == "YEARLY" and count == 1:
        # With a day and no month, it would fire in every month.
        if parts.get("BYMONTH") == str(first.month):
            del parts["BYMONTH"]
            if parts.get("BYMONTHDAY") == str(first.day):
                del parts["BYMONTHDAY"]
        return _each_year(first)
    return ""


def _each_year(day: date) -> str:
    is_leap_day = (day.month, day.day) == (2, 29)
    return "" if is_leap_day else tr("every year on {date}", date=date_of(day, day))


def _each_month(days: str) -> str:
    if days.upper() in ("L", "-1"):
        return tr("on the last day of each month")
    # Not every month has the days after the 28th.
    if not re.fullmatch(r"\d+(,\d+)*", days) or max(map(int, days.split(","))) > 28:
        return ""
    return tr("on day {days} of each month", days=listed(days.split(",")))


def _by_examples(rule: str, first: datetime, today: date) -> str:
    later = list(islice(cron.firings(rule, first, first), _EXAMPLES))
    shown = [fixed_moment(one, today) for one in (first, *later[: _EXAMPLES - 1])]
    if len(later) < _EXAMPLES:
        return listed(shown)
    return _with_end(tr("{times}, and so on", times=", ".join(shown)), rule, first, today)
