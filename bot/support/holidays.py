"""Each country's public holidays. `python -m tests.extracts` writes them down from a library."""

import gzip
from datetime import date, timedelta
from pathlib import Path

import msgspec

FILE = Path(__file__).with_suffix(".msgpack.gz")
YEARS = range(2020, 2101)

Table = dict[str, dict[int, list[int]]]
"""A country has its years, and a holiday is counted in days from 1 January."""


def table() -> Table:
    return msgspec.msgpack.decode(gzip.decompress(FILE.read_bytes()), type=Table)


def days_in(country: str, years: range) -> list[date]:
    own = table().get(country, {})
    return [date(year, 1, 1) + timedelta(count) for year in years for count in own.get(year, ())]
