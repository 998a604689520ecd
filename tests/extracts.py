"""Copies the little that Rada needs out of wordfreq, Babel and holidays, which take 110 MB.

Run `python -m tests.extracts` after adding a language, or after upgrading one of the three.
"""

import gzip
import shutil
from datetime import date, datetime, time

import holidays
import msgspec
import wordfreq
from babel import Locale, dates, numbers
from babel.core import get_global

from bot.support import holidays as own_holidays
from bot.support import rarity
from bot.support.languages import available, cldr

_BLANKS = {("d", 1): "{day}", ("d", 2): "{day:02}"}


def patterns(language):
    locale = Locale.parse(language)
    skeletons = locale.datetime_skeletons
    return {
        "digits": locale.date_formats["short"].pattern,
        "day": skeletons[dates.match_skeleton("MMMMd", skeletons)].pattern,
        "day_and_year": locale.date_formats["long"].pattern,
        "month": "LLLL",
        "month_and_year": "LLLL y",
    }


def template(pattern, month, language):
    """Leaves blanks for the day and the year. The year is always written whole."""
    first = datetime.combine(date(2000, month, 1), time())
    parts = []
    for kind, value in dates.tokenize_pattern(pattern):
        if kind == "chars":
            parts.append(value)
        elif value[0] == "y":
            parts.append("{year}")
        else:
            parts.append(
                _BLANKS.get(value) or dates.format_date(first, value[0] * value[1], language)
            )
    return "".join(parts)


def language_of(name):
    wide, short = (dates.get_day_names(width, locale=name) for width in ("wide", "abbreviated"))
    return cldr.Language(
        numbers.get_group_symbol(name),
        numbers.get_decimal_symbol(name),
        [wide[day] for day in range(7)],
        [short[day] for day in range(7)],
        {
            form: [template(pattern, month, name) for month in range(1, 13)]
            for form, pattern in patterns(name).items()
        },
    )


def from_babel():
    in_zones = {
        zone: numbers.get_territory_currencies(territory)
        for zone, territory in get_global("zone_territories").items()
        if territory.isalpha()
    }
    decimals = {code: numbers.get_currency_precision(code) for code in numbers.list_currencies()}
    return cldr.Extract(
        {name: language_of(name) for name in available()},
        {sign: code for code, sign in Locale("en").currency_symbols.items()},
        {zone: codes[0] for zone, codes in in_zones.items() if codes},
        {code: count for code, count in decimals.items() if count != 2},
    )


def from_holidays(years):
    table = {}
    for country in holidays.list_supported_countries(include_aliases=False):
        days = sorted(holidays.country_holidays(country, years=years))
        table[country] = {
            year: [(day - date(year, 1, 1)).days for day in days if day.year == year]
            for year in years
        }
    return table


def main():
    table = msgspec.msgpack.encode(from_holidays(own_holidays.YEARS))
    own_holidays.FILE.write_bytes(gzip.compress(table, mtime=0))
    encoded = msgspec.json.encode(from_babel(), order="deterministic")
    cldr.FILE.write_bytes(msgspec.json.format(encoded, indent=1) + b"\n")
    for language, path in wordfreq.available_languages("small").items():
        if language in available():
            shutil.copyfile(path, rarity.list_of(language))


if __name__ == "__main__":
    main()
