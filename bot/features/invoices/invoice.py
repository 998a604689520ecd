"""Reads an invoice's draft from YAML, and works out its sums exactly."""

import re
from collections import defaultdict
from datetime import date
from decimal import ROUND_HALF_UP, Decimal
from typing import Annotated

from msgspec import Struct

from bot.documents import cells
from bot.support.languages.cldr import decimals_of
from workspaces.fields import Fields
from workspaces.typed import Invalid

NUMBER = "[A-Za-z0-9-]{0,20}[0-9]"


def _number(fields: Fields, key: str) -> Decimal:
    text = fields.text(key)
    found = cells.number(text)
    readings = set(found.readings.values()) if found else set()
    if len(readings) != 1:
        how = "can be read in two ways" if readings else "is no number"
        raise fields.error(key, f'"{text}" {how}. Write it like 1234.50.')
    return Decimal(readings.pop())


def _day(fields: Fields, key: str) -> date:
    days = set(cells.moment(fields.text(key)).values())
    if len(days) != 1:
        raise fields.error(key, "is no date with just one reading. Write it like 2027-03-11.")
    return date.fromisoformat(str(days.pop())[:10])


def _lines(fields: Fields, key: str) -> tuple[str, ...]:
    return fields.texts(key, separator="\n")


Number = Annotated[Decimal, _number]
Day = Annotated[date | None, _day]
Lines = Annotated[tuple[str, ...], _lines]


class Item(Struct, frozen=True):
    text: str
    price: Number
    quantity: Number = Decimal(1)
    unit: str = ""
    tax: Number = Decimal(0)
    """The tax is in percent, on top of the price."""


class Invoice(Struct, frozen=True):
    seller: Lines
    buyer: Lines
    currency: str
    items: tuple[Item, ...]
    issued: Day = None
    supplied: Day = None
    due: Day = None
    payment: Lines = ()
    note: str = ""
    language: str = ""
    number: str = ""
    """The number begins a sequence, or names an invoice to correct."""

    def __post_init__(self) -> None:
        is_huge = any(abs(item.price * item.quantity) > 10**13 for item in self.items)
        if is_huge or not 0 < len(self.items) <= 200:
            raise Invalid("items", "must have from 1 to 200 items, with plain prices.")
        if not (self.seller and self.buyer):
            raise Invalid("seller", "and `buyer` each need a name.")
        if not re.fullmatch(f"({NUMBER})?", self.number):
            raise Invalid("number", "must end in a digit, like 2027-001.")

    def rounded(self, amount: Decimal) -> Decimal:
        """Rounds to the currency's smallest unit."""
        return amount.quantize(Decimal(10) ** -decimals_of(self.currency), ROUND_HALF_UP)

    def net(self, item: Item) -> Decimal:
        return self.rounded(item.price * item.quantity)

    @property
    def taxes(self) -> dict[Decimal, tuple[Decimal, Decimal]]:
        """Returns the base and the tax for each rate. Each tax is rounded once."""
        bases = defaultdict[Decimal, Decimal](Decimal)
        for item in self.items:
            bases[item.tax] += self.net(item)
        return {
            rate: (base, self.rounded(base * rate / 100)) for rate, base in sorted(bases.items())
        }

    @property
    def total(self) -> Decimal:
        return sum((base + tax for base, tax in self.taxes.values()), Decimal())
