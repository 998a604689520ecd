"""Reads times in plain English. It must understand every word, and refuses what is ambiguous."""

import re
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta

from bot.support.dates import month_named

DAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_NUMBERS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_COUNT = rf"\d{{1,4}}|an?|{'|'.join(_NUMBERS)}"
_DAY = rf"(?:every (?:week)?day|today|tonight|tomorrow|(?:on |every )?(?:{'|'.join(DAYS)}))"
_CLOCK = r"(?:\d\d?(?::\d\d)? ?[ap]m|\d\d?:\d\d|(?<=at )\d\d?)"
PHRASE = re.compile(
    rf"\b(?:in (?:{_COUNT}) (?:second|minute|hour|day|week)s?"
    rf"|{_DAY},? (?:at )?{_CLOCK}|(?:at )?{_CLOCK}(?:,? {_DAY})?)\b",
    re.IGNORECASE,
)
"""This finds the commonest forms inside a sentence."""
_WEEKDAY = rf"(?:{'|'.join(DAYS)}|mon|tues?|wed|thu(?:rs?)?|fri|sat|sun)"
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_NTH = r"(\d\d?)(?:st|nd|rd|th)"
_POSITIONS = {"first": 1, "second": 2, "third": 3, "fourth": 4, "last": -1}
_MONTHLY = r"(?:of |in )?(?:every|each|the) month|monthly"
_FILLERS = r"\b(?:at|on|by|in the|the|of|and|this|o'clock)\b|[,&]|\.$"
_SMALL_HOURS = 4
"""Before this hour, a person who says "tomorrow" has often not slept yet."""


class NotUnderstood(ValueError):
    pass


@dataclass
class Said:
    """It holds only what the words give."""

    elapsed: timedelta | None = None
    day: date | None = None
    clocks: tuple[time, ...] = ()
    """There are two where it may be before or after noon."""
    repeats: str = ""
    """This is the last three fields of a cron line, or a calendar rule with no time of day."""
    weekday: int | None = None
    """The day is the next such, which depends on the time."""
    keeps_clock: bool = False
    """The time of day stays the present one, as in "in two days"."""


class _Words:
    def __init__(self, text: str) -> None:
        self.left = re.sub(r"(?<=\d) ?([ap])\.?m\b\.?", r"\1m", " ".join(text.lower().split()))

    def take(self, pattern: str) -> re.Match[str] | None:
        if found := re.search(rf"(?<![\w:.-])(?:{pattern})(?![\w:-])", self.left):
            self.left = f"{self.left[: found.start()]} {self.left[found.end() :]}"
        return found


def read(text: str, now: datetime) -> Said:
    """Raises ValueError."""
    words = _Words(text[:200])
    said = Said()
    if found := words.take(rf"in (?:({_COUNT}) (second|minute|hour)s?|half an hour)"):
        said.elapsed = timedelta(**{f"{found[2] or 'minute'}s": _number(found[1] or "30")})
    else:
        part = _read_days(words, said, now)
        said.clocks = _read_clock(words, part)
        if part == "night" and said.clocks and said.clocks[0].hour < 12:
            _move_past_midnight(said, now)
    if re.sub(_FILLERS, "", words.left).strip() or said == Said():
        raise NotUnderstood
    return said


def _read_days(words: _Words, said: Said, now: datetime) -> str:
    """Gives the part of the day, if one is named."""
    today = now.date()
    if words.take("tonight"):
        said.day = today
        return "night"
    if found := words.take(r"(?:every|each) (morning|evening|night)"):
        said.repeats = "* * *"
        return found[1]
    if rule := _read_calendar_rule(words):
        said.repeats = rule
        words.take("starting|beginning|from")
        said.day = today + timedelta(1) if words.take("tomorrow") else _read_date(words, today)
        words.take("today")
    elif words.take(r"(?:every|each) day|daily"):
        said.repeats = "* * *"
    elif found := words.take(r"(?:every|each) (week|work)(day|end)|(?:week|work)(day|end)s"):
        said.repeats = "* * SAT,SUN" if "end" in found[0] else "* * MON-FRI"
    elif words.take(r"(?:every|each) month|monthly"):
        found = words.take(_NTH)
        if not found or not 1 <= int(found[1]) <= 28:
            raise ValueError("name a day that every month has, or write `0 9 L * *` for the last")
        said.repeats = f"{int(found[1])} * *"
    elif found := words.take(rf"in ({_COUNT}) (day|week)s?"):
        said.day = today + timedelta(**{f"{found[2]}s": _number(found[1])})
        said.keeps_clock = True
    elif words.take("today"):
        said.day = today
    elif found := words.take(r"(day after )?tomorrow"):
        if now.hour < _SMALL_HOURS:
            raise ValueError(f"at {now:%H:%M}, tomorrow may mean today, {today}. Give the date")
        said.day = today + timedelta(2 if found[1] else 1)
    else:
        said.day = _read_date(words, today)
        _read_weekdays(words, said, today)
    found = words.take("(morning|afternoon|evening|night)s?")
    return found[1] if found else ""


def _read_calendar_rule(words: _Words) -> str:
    """Reads the repeats that no cron line can hold, such as "every other Tuesday"."""
    position = rf"({'|'.join(_POSITIONS)}) (day|{_WEEKDAY})"
    if found := words.take(rf"(?:every )?{position} (?:{_MONTHLY})"):
        number = _POSITIONS[found[1]]
        if found[2] == "day":
            return f"FREQ=MONTHLY;BYMONTHDAY={number}"
        return f"FREQ=MONTHLY;BYDAY={number}{_day_code(found[2])}"
    if words.take("(?:every|each) year|yearly|annually"):
        return "FREQ=YEARLY"
    if words.take("fortnightly|every fortnight"):
        interval = 2
        unit = "week"
    elif found := words.take(rf"every (other|{_COUNT})(?: (day|week|month)s?|(?= {_WEEKDAY}))"):
        interval = 2 if found[1] == "other" else _number(found[1])
        unit = found[2] or "week"
    else:
        return ""
    rule = f"FREQ={'DAI' if unit == 'day' else unit.upper()}LY;INTERVAL={interval}"
    days = []
    while unit == "week" and (found := words.take(rf"{_WEEKDAY}s?")):
        days.append(_day_code(found[0]))
    found = words.take(rf"{_NTH}(?! (?:of )?{_MONTH})") if unit == "month" else None
    if found:
        return f"{rule};BYMONTHDAY={int(found[1])}"
    return f"{rule};BYDAY={','.join(days)}" if days else rule


def _day_code(word: str) -> str:
    return word[:2].upper()


def _read_date(words: _Words, today: date) -> date | None:
    if found := words.take(r"\d{4}-\d\d-\d\d"):
        return date.fromisoformat(found[0])
    day = r"(\d\d?)(?:st|nd|rd|th)?"
    found = words.take(rf"(?:{day} (?:of )?({_MONTH})|({_MONTH}) {day})(?:,? (\d{{4}}))?")
    if found is None:
        return None
    month = month_named(found[2] or found[3])
    if not month:
        raise NotUnderstood
    named = date(int(found[5] or today.year), month, int(found[1] or found[4]))
    return named.replace(year=today.year + 1) if named < today and not found[5] else named


def _read_weekdays(words: _Words, said: Said, today: date) -> None:
    is_next = words.take(rf"next(?= {_WEEKDAY})")
    days: list[str] = []
    repeats = bool(words.take(r"every week|weekly")) | bool(words.take("every|each"))
    if span := words.take(rf"({_WEEKDAY}) ?(?:-|to|through) ?({_WEEKDAY})"):
        first = _weekday(span[1])
        last = _weekday(span[2])
        days = [DAYS[(first + n) % 7] for n in range((last - first) % 7 + 1)]
        repeats = True
    while found := words.take(rf"{_WEEKDAY}s?"):
        days.append(found[0])
        repeats |= found[0].endswith("days")
    numbers = sorted(set(map(_weekday, days)))
    if repeats and numbers and not (is_next or said.day):
        said.repeats = "* * " + ",".join(DAYS[number][:3].upper() for number in numbers)
    elif repeats or len(numbers) > 1:
        raise NotUnderstood
    elif said.day and numbers and numbers != [said.day.weekday()]:
        raise ValueError(f"{said.day} is a {said.day:%A}")
    elif numbers and not said.day:
        ahead = (numbers[0] - today.weekday()) % 7
        if is_next and (numbers[0] > today.weekday() or ahead == 1):
            first_day = today + timedelta(ahead)
            raise ValueError(
                f"that may be {first_day} or {first_day + timedelta(7)}. Give the date"
            )
        said.day = today + timedelta(ahead or (7 if is_next else 0))
        said.weekday = numbers[0]


def _read_clock(words: _Words, part: str) -> tuple[time, ...]:
    if words.take("noon|midday"):
        return (time(12),)
    if words.take("midnight"):
        if part != "night":
            raise ValueError("midnight may begin or end a day. Give the date, and 00:00")
        return (time(0),)
    found = words.take(r"(\d\d?)(?:[:.](\d\d))?(am|pm)?")
    if found is None:
        if part:
            raise ValueError(f"the {part} has no one time. Give the time")
        return ()
    hour = int(found[1])
    minute = int(found[2] or 0)
    if hour > 23 or minute > 59 or (found[3] and not 1 <= hour <= 12):
        raise NotUnderstood
    is_bare = 1 <= hour <= 12 and not found[1].startswith("0")
    is_late = part in ("afternoon", "evening") or (part == "night" and 5 <= hour <= 11)
    if found[3] or (is_bare and part):
        is_after_noon = found[3] == "pm" if found[3] else is_late
        hour = hour % 12 + (12 if is_after_noon else 0)
    elif is_bare and hour < 12:
        return time(hour, minute), time(hour + 12, minute)
    if (part and part != "night" and (hour >= 12) != is_late) or (part, hour) == ("evening", 12):
        raise NotUnderstood
    return (time(hour, minute),)


def _move_past_midnight(said: Said, now: datetime) -> None:
    """One o'clock on Friday night is on Saturday."""
    if said.repeats not in ("", "* * *"):
        raise NotUnderstood
    if said.day and not (said.day == now.date() and now.hour < _SMALL_HOURS):
        said.day = said.day + timedelta(1)
        said.weekday = None


def _weekday(word: str) -> int:
    return next(number for number, day in enumerate(DAYS) if day.startswith(word[:3]))


def _number(word: str) -> int:
    if word.isdigit():
        return int(word)
    return _NUMBERS.index(word) + 1 if word in _NUMBERS else 1
