"""Finds the pattern that an invoice's number follows, and the number that comes next in it."""

import re
from collections.abc import Iterable
from datetime import date

from msgspec import Struct

_LAST_DIGITS = re.compile(r"[0-9]+(?=[^0-9]*$)")


class Number(Struct, frozen=True):
    """This is an invoice's number, taken apart."""

    text: str
    series: str
    """The series is the text with blanks for its count and date, such as `FV{year}-{count}`."""
    count: int
    width: int

    @property
    def run(self) -> tuple[str, str]:
        """Returns what it shares with the numbers of the same series and period."""
        before, _, after = self.series.partition("{count}")
        start = len(_filled(before, date.max))
        end = start + self.width
        return self.text[:start], self.text[end:] if after else ""


def parse(text: str, issued: date) -> Number:
    """Digits stand for the year or the month only where they fit the invoice's own date."""
    series = _with_blanks_for_date(text, issued)
    digits = _LAST_DIGITS.search(series)
    if digits is None:  # Such as 2027 alone, which can only be a count.
        series = text
        digits = _LAST_DIGITS.search(text)
    assert digits, "a number ends in a digit"
    series = f"{series[: digits.start()]}{{count}}{series[digits.end() :]}"
    return Number(text, series, int(digits[0]), len(digits[0]))


def following(like: Number | None, issued: date, known: Iterable[Number]) -> str:
    """Returns the first free number after the highest of that series, in the period of `issued`."""
    series = like.series if like else "{year}-{count}"
    width = like.width if like else 3
    before, _, after = series.partition("{count}")
    run = (_filled(before, issued), _filled(after, issued))
    numbers = list(known)
    count = max((one.count for one in numbers if one.run == run), default=0)
    taken = {one.text.lower() for one in numbers}
    while True:
        count += 1
        text = f"{run[0]}{count:0{width}}{run[1]}"
        if text.lower() not in taken:
            return text


def _with_blanks_for_date(text: str, issued: date) -> str:
    # In January, people still number by the old year, and in December already by the new one.
    years = "|".join(str(issued.year + step) for step in (-1, 0, 1))
    series = re.sub(rf"(?<![0-9])({years})(?![0-9](?![0-9]))", "{year}", text, count=1)
    if series == text:
        series = re.sub(rf"(?<![0-9]){issued:%y}(?=[A-Za-z-]+[0-9])", "{yy}", text, count=1)
    return re.sub(rf"(?<=\}})(-?){issued:%m}(?=-[0-9])", r"\1{month}", series, count=1)


def _filled(part: str, day: date) -> str:
    return part.format(year=day.year, yy=f"{day:%y}", month=f"{day:%m}")
