"""Reads dates as people and banks write them, in English, Czech and Polish.

`readings` takes a text that is one date, `leading` a heading that begins with one, `named_in` a
question that mentions one, `days_in` any text, and `span` an ISO day, month or year.
"""

import calendar
import re
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from functools import cache
from typing import NamedTuple

from workspaces.text import fold

# Each month in all its grammatical cases, without accents.
MONTHS = (
    "january|led(?:en|n[au])|stycz(?:en|ni[au])",
    "february|unor[au]?|lut(?:y|ym|ego)",
    "march|brez(?:en|n[au])|mar(?:zec|c[au])",
    "april|dub(?:en|n[au])|kwie(?:cien|tni[au])",
    "may|kvet(?:en|n[au])|maj[au]?",
    "june|cerv(?:en|n[au])|czerw(?:iec|c[au])",
    "july|cerven(?:ec|c[ei])|lip(?:iec|c[au])",
    "august|srp(?:en|n[au])|sierp(?:ien|ni[au])",
    "september|zari|wrzes(?:ien|ni[au])",
    "october|rij(?:en|n[au])|pazdziernik[au]?",
    "november|listopad(?:[au]|zie)?",
    "december|prosin(?:ec|c[ei])|grud(?:zien|ni[au])",
)
_WEEKDAY = (
    r"(?i:(?:mon|tue|wed|thu|fri|sat|sun"
    r"|po|[úu]t|[sś][tr]|[čc][tz]|p[áai]|so|n[ei]|wt)[^\W\d]*,? )?"
)
_ORDINAL = r"(?:st|nd|rd|th|\.)?"
_DAY = rf"(?P<day>\d\d?){_ORDINAL}"
_MONTH = r"(?P<month>[^\W\d]{3,})\.?"
_IN_WORDS = (rf"{_DAY} (?:of )?{_MONTH}", rf"{_MONTH} {_DAY}")
_HALF_OF_DAY = r"(?: ?(?P<half>[AaPp][Mm])(?![^\W\dZU]))?"
_CLOCK = (
    r"(?:[T ,]+(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,]\d+)?)?"
    rf"{_HALF_OF_DAY} ?(?:Z|UTC|[-+]\d\d:?\d\d)?)?"
)
# A conversation's ID, which heads a journal's entry, has hyphens in its time.
_CLOCK_IN_HEADING = (
    r"(?:[T ,]+(?P<hour>\d\d?)[-:](?P<minute>\d\d)(?:[-:](?P<second>\d\d)(?:-\d+)?)?"
    rf"{_HALF_OF_DAY})?"
)
# A conversation's ID is no mention of its day.
_ISO_DAY = re.compile(r"\b\d{4}-(\d\d)-(\d\d)(?!t\d\d-)")
_DOTTED_DAY = re.compile(r"(?<![\d./])(\d\d?)(?:\. ?(?=\d\d?\.)|[./](?=0\d|1[0-2]))(\d\d?)(?!\d)")
_SHORTENED = re.compile(r"\b(jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec)\b\.?")
_TOLD_WITHIN = timedelta(days=7)


class Period(NamedTuple):
    first: date
    last: date
    is_any_year: bool = False

    def holds(self, day: date) -> bool:
        """Says whether the day is in it or in the week after, when people still tell of it."""
        years = (day.year, day.year - 1) if self.is_any_year else (self.first.year,)
        starts = (date(year, self.first.month, 1) + timedelta(self.first.day - 1) for year in years)
        length = self.last - self.first + _TOLD_WITHIN
        return any(timedelta() <= day - start <= length for start in starts)


def month_named(word: str) -> int:
    """Returns the month's number, or 0 if the word names none. English ones may be shortened."""
    word = fold(word)
    for number, names in enumerate(MONTHS, start=1):
        if re.fullmatch(names, word) or names.startswith(word):
            return number
    return 0


def readings(text: str) -> dict[str, date]:
    """Returns what the text means if its `day` stands first, and if its `month` does.

    A reading that is no date is left out. One with a time of day is a datetime.
    """
    matches = (form.fullmatch(text) for form in _whole_forms())
    found = next(filter(None, matches), None)
    if found is None:
        return {}
    day_first = found.groupdict("")
    month_first = day_first
    # Nobody who writes dots puts the month first.
    mark = day_first.get("mark")
    if mark and not (mark == "." and int(day_first["month"]) <= 12):
        month_first = day_first | {"day": day_first["month"], "month": day_first["day"]}
    moments = {"day": _moment(day_first), "month": _moment(month_first)}
    return {order: moment for order, moment in moments.items() if moment}


def leading(heading: str, year: int = 0) -> tuple[datetime, str] | None:
    """Returns the date that a heading begins with, and its other words.

    `year` is for a date that has none.
    """
    for form in _leading_forms():
        found = form.match(heading)
        moment = found and _moment(found.groupdict(""), year)
        if found and moment:
            at = moment if isinstance(moment, datetime) else datetime.combine(moment, time())
            return at, heading[found.end() :].strip(" -–—:|,.]*_·")
    return None


def span(written: str) -> Period:
    """Reads an ISO day, month or year. Raises ValueError."""
    found = re.fullmatch(r"(\d{4})(?:-(\d\d?)(?:-(\d\d?)(?:[T ].*)?)?)?", written.strip())
    if found is None:
        raise ValueError(written)
    first = date(*map(int, found.groups("1")))
    if found[3]:
        return Period(first, first)
    month = int(found[2] or 12)
    return Period(first, date(first.year, month, calendar.monthrange(first.year, month)[1]))


def named_in(question: str, today: date) -> Period | None:
    """Finds a day or a month in a question. A month with no year is the latest such."""
    text = fold(question[:500])
    with suppress(ValueError):
        if found := re.search(r"\b\d{4}-\d\d(?:-\d\d)?\b", text):
            return span(found[0])
        for month, form in enumerate(_mentions(), start=1):
            if found := form.search(text):
                latest_year = today.year - 1 if month > today.month else today.year
                parts = (found["year"] or latest_year, month, found["before"] or found["after"])
                period = span("-".join(str(part) for part in parts if part))
                return period._replace(is_any_year=not found["year"])
    return None


def days_in(text: str) -> set[tuple[int, int]]:
    """Returns the month and the day of each date that the text mentions."""
    text = _SHORTENED.sub(lambda one: MONTHS[month_named(one[1]) - 1].partition("|")[0], fold(text))
    found = {(int(month), int(day)) for month, day in _ISO_DAY.findall(text)}
    found |= {(int(month), int(day)) for day, month in _DOTTED_DAY.findall(text)}
    for month, form in enumerate(_mentions(), start=1):
        days = (one["before"] or one["after"] for one in form.finditer(text))
        found |= {(month, int(day)) for day in days if day}
    return found


def _moment(parts: dict[str, str], usual_year: int = 0) -> date | None:
    year = int(parts["year"] or usual_year)
    if len(parts["year"]) == 2:
        year += 2000 if year < 70 else 1900
    month = int(parts["month"]) if parts["month"].isdecimal() else month_named(parts["month"])
    try:
        day = date(year, month, int(parts["day"]))
        return datetime.combine(day, _time_of_day(parts)) if parts["hour"] else day
    except ValueError:
        return None


def _time_of_day(parts: dict[str, str]) -> time:
    hour = int(parts["hour"])
    if parts["half"]:
        hour = hour % 12 + (12 if parts["half"].lower() == "pm" else 0)
    return time(hour, int(parts["minute"]), int(parts["second"] or 0))


# The patterns are compiled at first use, so that they cost the start nothing.
@cache
def _whole_forms() -> list[re.Pattern[str]]:
    year = r"(?P<year>\d{4}|\d\d)"
    in_words = (*_IN_WORDS, rf"{_DAY}-?{_MONTH}")  # Banks write 03-Feb-26 and 03FEB26 too.
    forms = (
        r"(?P<year>\d{4})[-./年] ?(?P<month>\d\d?)[-./月] ?(?P<day>\d\d?)[.日]?",
        rf"(?P<day>\d\d?)(?P<mark>[-./年]) ?(?P<month>\d\d?)[-./月] ?{year}[.日]?",
        *(rf"(?:[^\W\d]+, )?{words}[-, ]*{year}" for words in in_words),
    )
    return [re.compile(form + _CLOCK) for form in forms]


@cache
def _leading_forms() -> list[re.Pattern[str]]:
    year = r"(?P<year>\d{4})"
    forms = (
        rf"{year}[-/._年](?P<month>\d\d?)[-/._月](?P<day>\d\d?)日?",
        rf"(?P<day>\d\d?)\. ?(?P<month>\d\d?)\. ?{year}",
        *(rf"{words}(?:,? {year})?" for words in _IN_WORDS),
    )
    return [re.compile(rf"[\W_]*{_WEEKDAY}{form}{_CLOCK_IN_HEADING}(?![\d/])") for form in forms]


@cache
def _mentions() -> list[re.Pattern[str]]:
    # "May" is a verb too.
    may = r"(?<=\bin )may|(?<=\bof )may|(?<=\d )may|may(?=,? \d)|"
    before = rf"(?:\b(?P<before>\d\d?){_ORDINAL} (?:of )?)?"
    after = rf"(?: (?P<after>\d\d?){_ORDINAL}(?!\d))?(?:,? (?P<year>\d{{4}}))?"
    return [re.compile(rf"{before}\b(?:{names.replace('may|', may)})\b{after}") for names in MONTHS]
