"""Times in plain English, since small models copy words well and count days badly."""

import re
from datetime import datetime, time, timedelta

_DAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_NUMBERS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_DAY = rf"(?:every (?:week)?day|today|tonight|tomorrow|(?:on |every )?(?:{'|'.join(_DAYS)}))"
_CLOCK = r"(?:\d\d?(?::\d\d)? ?[ap]m|\d\d?:\d\d|(?<=at )\d\d?)"
PHRASE = re.compile(
    rf"\b(?:in (?:\d+|an?|{'|'.join(_NUMBERS)}) (?:second|minute|hour|day|week)s?"
    rf"|{_DAY},? (?:at )?{_CLOCK}|(?:at )?{_CLOCK}(?:,? {_DAY})?)\b",
    re.IGNORECASE,
)


def formal(when: str, now: datetime) -> str:
    """A whole PHRASE as a duration, a local time or a cron line, and all else as it is."""
    if not PHRASE.fullmatch(words := when.lower()):
        return when
    if words.startswith("in "):
        _, count, unit = words.split()
        number = (
            int(count) if count.isdigit() else _NUMBERS.index(count) + 1 if count in _NUMBERS else 1
        )
        return f"{7 * number}d" if unit.startswith("week") else f"{number}{unit[0]}"
    hours, minutes, half = re.findall(r"(\d+):?(\d*) ?(am|pm|)", words)[0]
    half = half or ("pm" if "tonight" in words else "")
    hour = (
        int(hours) % 12 + (12 if half == "pm" else 0) if half and int(hours) <= 12 else int(hours)
    )
    clock = time(hour, int(minutes or 0))
    weekday = next((number for number, day in enumerate(_DAYS) if day in words), None)
    if "every" in words:
        days = "MON-FRI" if "weekday" in words else "*" if weekday is None else _DAYS[weekday][:3]
        return f"{clock.minute} {clock.hour} * * {days.upper()}"
    is_past = clock <= now.time()
    if weekday is not None:
        ahead = (weekday - now.weekday()) % 7 or (7 if is_past else 0)
    else:
        ahead = "tomorrow" in words or (is_past and not re.search("today|tonight", words))
    return f"{now.date() + timedelta(days=ahead)}T{clock:%H:%M}"
