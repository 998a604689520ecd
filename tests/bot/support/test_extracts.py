"""What Rada copies from wordfreq, Babel and holidays answers as they do. See tests/extracts.py."""

import re
from datetime import date, datetime, time, timedelta

import pytest
import wordfreq
from babel import dates

from bot.support import holidays, rarity
from bot.support.languages import available, cldr
from tests import extracts

STALE = "Run `python -m tests.extracts`."


@pytest.mark.parametrize("language", available())
def test_words_are_as_frequent_as_wordfreq_says(language):
    is_known = language in wordfreq.available_languages("small")
    theirs = wordfreq.get_frequency_dict(language, "small") if is_known else {}
    is_same = rarity._frequencies(language) == theirs
    assert is_same, STALE


def test_the_extract_of_cldr_is_up_to_date():
    assert cldr.extract() == extracts.from_babel(), STALE


@pytest.mark.parametrize("language", available())
def test_every_day_of_a_year_is_written_as_babel_writes_it(language):
    digits = re.sub("y+", "y", dates.get_date_format("short", language).pattern)
    forms = {"digits": digits, "day_and_year": "long", "month": "LLLL", "month_and_year": "LLLL y"}
    for day in (date(2028, 1, 1) + timedelta(count) for count in range(366)):
        for form, pattern in forms.items():
            assert cldr.written(day, form, language) == dates.format_date(day, pattern, language)
        theirs = dates.format_skeleton("MMMMd", datetime.combine(day, time()), locale=language)
        assert cldr.written(day, "day", language) == theirs


def test_currencies_are_found_by_code_by_sign_and_by_zone():
    assert [*map(cldr.decimals_of, ("jpy", "¥", "KWD", "€", "Kč"))] == [0, 0, 3, 2, 2]
    assert [*map(cldr.currency_in, ("Europe/Prague", "UTC", "Nowhere"))] == ["CZK", "", ""]


def test_every_country_has_the_holidays_that_the_library_gives():
    years = range(2026, 2031)
    table = holidays.table()
    ours = {country: {year: own[year] for year in years} for country, own in table.items()}
    assert ours == extracts.from_holidays(years), STALE
    assert holidays.days_in("CZ", range(2027, 2028))[:2] == [date(2027, 1, 1), date(2027, 3, 26)]
