"""Units as people say them, so that pounds never pass for kilograms."""

import re
from decimal import Decimal

from workspaces.text import fold

# By what they measure. The first word of each is its name.
_KINDS = {
    "mass": "kg kilo kilos kilogram kilograms kila, lb lbs pound pounds liber, stone, g gram grams",
    "time": "h hr hrs hour hours hod hodin hodiny godzin godziny, min mins minute minutes "
    "minut minuty",
    "distance": "km kilometre kilometres kilometer kilometers, mi mile miles, "
    "metre metres meter meters",
    "length": "cm, inch inches",
    "volume": "l litre litres liter liters, ml, oz",
    "temperature": "°c celsius, °f fahrenheit",
    "concentration": "mmol/l, mg/dl",
    "money": "czk kc korun, eur € euro euros, usd $ dollar dollars, gbp £, pln zl zł zlotych, chf",
    "count": "steps kroku krokow, kcal calories, pages",
}
_UNITS = {
    fold(word): (kind, words.split()[0])
    for kind, units in _KINDS.items()
    for words in units.split(",")
    for word in words.split()
}
_AMOUNT = re.compile(r"([$€£])? ?(\d+(?:[.,]\d+)?) ?([^\s\d.,;!?)]*)")


def is_same(one: str, other: str) -> bool:
    return _known(one) == _known(other)


def adds_up(unit: str) -> bool:
    """Whether a week's sum means anything."""
    return _known(unit)[0] in ("time", "distance", "volume", "money", "count")


def is_known(unit: str) -> bool:
    return bool(_known(unit)[0])


def is_money(unit: str) -> bool:
    return _known(unit)[0] == "money"


def numbers_in(words: str) -> set[Decimal]:
    """Returns each reading of each number in them: 1,200 may be 1200 or 1.2."""
    found = re.findall(r"\d+(?:[.,]\d+)?", words)
    grouped = re.findall(r"\d{1,3}(?:[ ,.\xa0]\d{3})+(?!\d)", words)
    decimals = {Decimal(one.replace(",", ".")) for one in found}
    return decimals | {Decimal(re.sub(r"\D", "", one)) for one in grouped}


def other_in(quote: str, value: Decimal, unit: str) -> str:
    """The unit that the words give that number, if it measures the same and is another."""
    kind, name = _known(unit)
    for before, number, after in _AMOUNT.findall(quote):
        said = _known(before or after)
        if (
            kind
            and said[0] == kind
            and said[1] != name
            and Decimal(number.replace(",", ".")) == value
        ):
            return str(before or after)
    return ""


def named_in(quote: str, value: Decimal) -> str:
    """Returns the known unit or the currency's code that the words give that number."""
    for before, number, after in _AMOUNT.findall(quote):
        unit = str(before or after)
        is_unit = _known(unit)[0] or re.fullmatch("[A-Z]{3}", unit)
        if is_unit and Decimal(number.replace(",", ".")) == value:
            return unit
    return ""


def _known(unit: str) -> tuple[str, str]:
    word = fold(unit).strip(" .")
    return _UNITS.get(word, ("", word.removesuffix("s")))
