"""How languages write dates and numbers, and what is known of currencies.

`cldr.json` is the part of Unicode's CLDR that Rada uses. `python -m tests.extracts` writes it.
"""

from datetime import date
from functools import cache
from pathlib import Path
from typing import Literal

import msgspec

FILE = Path(__file__).with_suffix(".json")

Form = Literal["digits", "day", "day_and_year", "month", "month_and_year"]


class Language(msgspec.Struct, frozen=True):
    group_mark: str
    decimal_mark: str
    weekdays: list[str]
    short_weekdays: list[str]
    dates: dict[Form, list[str]]
    """A form has a template for each month, since a month's name is declined."""


class Extract(msgspec.Struct, frozen=True):
    languages: dict[str, Language]
    currency_of_sign: dict[str, str]
    currency_of_zone: dict[str, str]
    decimals: dict[str, int]
    """Only the currencies that do not have two are listed."""


@cache
def extract() -> Extract:
    return msgspec.json.decode(FILE.read_bytes(), type=Extract)


def ways_of(language: str) -> Language:
    """A language that Rada lacks is written as English, as its texts are."""
    known = extract().languages
    return known.get(language, known["en"])


def written(day: date, form: Form, language: str) -> str:
    template = ways_of(language).dates[form][day.month - 1]
    return template.format(day=day.day, year=day.year)


def decimals_of(currency: str) -> int:
    """Returns how many decimals a sum has. `currency` is a code, or a sign such as ¥."""
    code = extract().currency_of_sign.get(currency, currency.upper())
    return extract().decimals.get(code, 2)


def currency_in(zone: str) -> str:
    """Returns the currency of a time zone's country. A zone such as UTC has none."""
    return extract().currency_of_zone.get(zone, "")
