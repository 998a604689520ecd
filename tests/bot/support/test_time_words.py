"""The words for a rule are read back here, and must give the times that the rule does."""

import calendar
import random
import re
from datetime import date, datetime, timedelta
from itertools import islice, takewhile
from zoneinfo import ZoneInfo

import pytest

from bot.core import time_words
from bot.support import languages
from workspaces import cron

NOW = datetime(2027, 3, 10, 10, tzinfo=ZoneInfo("Etc/GMT+5"))
TODAY = NOW.date()
DAY = r"(\d+) ([A-Z]\w+)(?: (\d{4}))?"
MINUTES = {"minute": 1, "hour": 60, "day": 1440, "week": 10080}


def any_rule(pick):
    if pick([True, False]):
        minutes = pick(["0", "0", "30", "0,30", "*/20", "*/45", "5-15/5"])
        hours = pick(["8", "19", "8,20", "*", "*/2", "*/5", "9-17", "1-23/3"])
        days = ["* * *", "* * 1-5", "* * 0", "* * 6,7", "1 * *", "1,15 * *", "L * *", "31 * *"]
        days += ["9 3 *", "29 2 *", "*/2 * *", "13 * 5", "* 6 *", "* * 1#2", "9 3 1"]
        return f"{minutes} {hours} {pick(days)}"
    units = ["DAILY", "WEEKLY", "WEEKLY;BYDAY=TU,FR", "MONTHLY", "MONTHLY;BYDAY=2TU", "HOURLY"]
    units += ["MONTHLY;BYMONTHDAY=-1", "MONTHLY;BYMONTHDAY=30", "YEARLY", "DAILY;BYDAY=SA,SU"]
    units += ["YEARLY;BYMONTH=6;BYMONTHDAY=9", "YEARLY;BYMONTH=6"]
    gap = pick(["", "", ";INTERVAL=2", ";INTERVAL=3"])
    clock = pick(["", ";BYHOUR=19", ";BYHOUR=7;BYMINUTE=45", ";BYHOUR=8,20"])
    end = pick(["", "", ";UNTIL=20270602", ";UNTIL=20270602T000000", ";UNTIL=20270602T020000Z"])
    return f"FREQ={pick(units)}{gap}{clock}{end}"


def day_of(found):
    return date(
        int(found[3] or TODAY.year), list(calendar.month_name).index(found[2]), int(found[1])
    )


def clocks_in(words):
    return [60 * int(hour) + int(minute) for hour, minute in re.findall(r"(\d+):(\d\d)", words)]


def gap_in(words):
    found = re.search(r"every (\d+ )?(minute|hour|day|week)", words)
    return int(found[1] or 1) * MINUTES[found[2]] if found else 0


def is_its_day(words, day, first):
    last = calendar.monthrange(day.year, day.month)[1]
    if found := re.search(r"on day (.*) of each month", words):
        return day.day in [min(int(one), last) for one in re.findall(r"\d+", found[1])]
    if found := re.search(f"every year on {DAY}", words):
        return (day.day, f"{day:%B}") == (int(found[1]), found[2])
    if "last day" in words:
        return day.day == last
    if "weekdays" in words:
        return day.weekday() < 5
    if re.search(r"on \w+days", words):
        weeks = ((day - first).days + first.weekday()) // 7
        return f"{day:%A}s" in words and weeks % (gap_in(words) // 10080 or 1) == 0
    return (day - first).days % (gap_in(words) // 1440 or 1) == 0


def as_read(words, first):
    """Yields the times that a person would expect, for two years."""
    gap, clocks = gap_in(words), clocks_in(words)
    if not clocks and " on " not in f" {words}":
        yield from (first + timedelta(minutes=gap * n) for n in range(20_000))
        return
    if " at " not in words:
        start, end = clocks or (clocks_in(f"{first:%R}")[0] % gap, 1439)
        clocks = range(start, end + 1, gap)
    midnight = first.replace(hour=0, minute=0)
    for day in (midnight + timedelta(days) for days in range(730)):
        if is_its_day(words, day.date(), first.date()):
            times = (day + timedelta(minutes=clock) for clock in clocks)
            yield from (one for one in times if one >= first)


def test_the_words_never_misstate_a_rule():
    pick = random.Random(7).choice
    for rule in dict.fromkeys(any_rule(pick) for _ in range(500)):
        try:
            first = cron.next_firing(rule, NOW, NOW)
        except ValueError:  # It never fires.
            continue
        whole = time_words.series(first, rule, TODAY)
        assert not re.search(r"[*=;]|\d-\d", whole), rule
        real = [first, *islice(cron.firings(rule, first, first), 99)]
        words, _, end = whole.partition(" until ")
        if re.match(r"on \w+day \d", words):
            read = [day_of(found) for found in re.finditer(DAY, words)]
            assert read == [one.date() for one in real[:3]], rule
            assert ("so on" in words) is bool(real[3:]), rule
            assert not real[3:] or bool(end) is ("UNTIL" in rule), rule
            continue
        last = day_of(re.match(DAY, end)) if end else TODAY + timedelta(700)
        read = takewhile(lambda one, last=last: one.date() <= last, as_read(words, first))
        if clocks_in(end):
            stop = (last, *clocks_in(end))
            read = (one for one in read if (one.date(), *clocks_in(f"{one:%R}")) <= stop)
        expected = [one for one in real if end or one.date() <= last]
        assert list(islice(read, 100)) == expected, (rule, whole)


@pytest.mark.parametrize(
    ("rule", "words"),
    [
        ("0 19 * * MON", "on Mondays at 19:00"),
        ("0 9 9 6 *", "every year on 9 June at 9:00"),
        ("FREQ=YEARLY;BYMONTH=6;BYMONTHDAY=9", "every year on 9 June at 10:00"),
        ("0 9-17 * * 1-5", "on weekdays every hour from 9:00 to 17:00"),
    ],
)
def test_a_common_rule_has_a_short_wording(rule, words):
    assert time_words.series(cron.next_firing(rule, NOW, NOW), rule, TODAY) == words


def test_a_rules_own_hour_counts_though_its_next_time_was_moved_by_hand():
    words = time_words.series(NOW, "FREQ=DAILY;BYHOUR=19;BYMINUTE=30", TODAY)
    assert words == "every day at 19:30"


@pytest.mark.parametrize(("language", "month"), [("cs", "června"), ("pl", "czerwca")])
def test_another_language_has_its_own_words(monkeypatch, language, month):
    for module in (languages, time_words):
        monkeypatch.setattr(module, "current", lambda: language)
    words = time_words.schedule(cron.next_firing("0 9 9 6 *", NOW), "0 9 9 6 *", TODAY)
    assert month in words and not re.search("every|next|2028", words)
