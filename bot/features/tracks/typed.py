"""Reads a number that the person has typed for a series, with no model."""

import re
from dataclasses import replace
from decimal import Decimal

from bot.documents import cells
from bot.features.tracks import units
from bot.features.tracks.series import Entry, plain_number
from bot.support.languages import current

_TYPED = re.compile(r"(?P<value>-?\d[\d.,\s]{0,14}?)(?: ?/ ?(?P<lower>\d{1,3}))? ?(?P<unit>\D*)")


def with_typed(entry: Entry, text: str) -> Entry | None:
    """Returns None unless the text is just a number, alone or with the entry's unit."""
    found = _TYPED.fullmatch(" ".join(text.split()).rstrip(".!"))
    number = cells.number(found["value"].strip()) if found else None
    if not (found and number) or (entry.lower and not found["lower"]):
        return None
    readings = dict(number.readings)
    value = readings.get("." if current() == "en" else ",") or next(iter(readings.values()), "")
    unit = found["unit"].strip()
    is_first_unit = not entry.unit and units.is_known(unit)
    if not value or (unit and not is_first_unit and not units.is_same(unit, entry.unit)):
        return None
    if abs(Decimal(value)) >= 10**12:
        return None
    return replace(
        entry,
        value=plain_number(Decimal(value)),
        lower=str(int(found["lower"])) if found["lower"] else "",
        unit=entry.unit or unit,
    )
