"""An invoice's draft as YAML, and its sums, which are exact."""

import re
from collections import defaultdict
from datetime import date
from decimal import ROUND_HALF_UP, Decimal
from typing import Annotated

from msgspec import Struct

from bot.documents import cells
from workspaces.fields import Fields
from workspaces.typed import Invalid


def _number(fields: Fields, key: str) -> Decimal:
    found = cells.number(text := fields.text(key))
    if len(readings := set(found.readings.values()) if found else set()) != 1:
        how = "can be read in two ways" if readings else "is no number"
        raise fields.error(key, f'"{text}" {how}. Write it like 1234.50.')
    return Decimal(readings.pop())


def _day(fields: Fields, key: str) -> date:
    if len(days := set(cells.moment(fields.text(key)).values())) != 1:
        raise fields.error(key, "is no date with just one reading. Write it like 2027-03-11.")
    return date.fromisoformat(str(days.pop())[:10])


def _lines(fields: Fields, key: str) -> tuple[str, ...]:
    return fields.texts(key, separator="\n")


Number = Annotated[Decimal, _number]
Day = Annotated[date | None, _day]
Lines = Annotated[tuple[str, ...], _lines]


def cents(amount: Decimal) -> Decimal:
    return amount.quantize(Decimal("0.01"), ROUND_HALF_UP)


class Item(Struct, frozen=True):
    text: str
    price: Number
    quantity: Number = Decimal(1)
    unit: str = ""
    tax: Number = Decimal(0)
    """In percent, on top of the price."""

    @property
    def net(self) -> Decimal:
        return cents(self.price * self.quantity)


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
    """The first one of a sequence, or that of an invoice to correct."""

    def __post_init__(self) -> None:
        if not 0 < len(self.items) <= 200 or any(
            abs(i.price * i.quantity) > 10**13 for i in self.items
        ):
            raise Invalid("items", "must have from 1 to 200 items, with plain prices.")
        if not (self.seller and self.buyer):
            raise Invalid("seller", "and `buyer` each need a name.")
        if not re.fullmatch(r"([A-Za-z0-9-]{0,20}[0-9])?", self.number):
            raise Invalid("number", "must end in a digit, like 2027-001.")

    @property
    def taxes(self) -> dict[Decimal, tuple[Decimal, Decimal]]:
        """For each rate, the base and the tax, which is rounded once."""
        bases = defaultdict[Decimal, Decimal](Decimal)
        for item in self.items:
            bases[item.tax] += item.net
        return {rate: (base, cents(base * rate / 100)) for rate, base in sorted(bases.items())}

    @property
    def total(self) -> Decimal:
        return sum((base + tax for base, tax in self.taxes.values()), Decimal())


def next_number(last: str, year: int) -> str:
    """One that holds its year begins again in a new one."""
    head, digits = re.findall(r"(.*?)([0-9]+)$", last or f"{year}-000")[0]
    if len(digits) > 5 and digits.startswith("20"):
        head, digits = head + digits[:4], digits[4:]
    renewed = re.sub(r"20\d\d", lambda old: str(max(int(old[0]), year)), head, count=1)
    return f"{renewed}{int(digits) + 1 if renewed == head else 1:0{len(digits)}}"
