"""Numbers and dates as banks and people write them. Each function gives every possible reading."""

import re
from datetime import date, timedelta
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from bot.support import dates

Cell = str | Decimal | date
"""A workbook knows what its cells are. Text has to be read."""

Row = list[Cell]

DATE_NAME = re.compile(r"(?i)(\b|_)(date|data|day|den|дата|fecha)(\b|_)|datum|stag\b|日期")
_BLANK = re.compile(r"(?i)[\W_]*|#?n/?a|null|none|nan")
_CURRENCY = (
    r"[A-Z]{0,2}[$€£¥₹₽₴₺₩₪%円元]"
    r"|(?i:kč|kc|zł|zl|ft|kr\.?|fr\.?|lei|руб\.?|р\.|грн|czk|eur|usd|pln|gbp)"
    "|AED|ARS|AUD|BGN|BRL|CAD|CHF|CNY|DKK|HKD|HUF|IDR|ILS|INR|ISK|JPY|KRW|MXN|NOK|NZD"
    "|PHP|RON|RSD|RUB|SEK|SGD|THB|TRY|UAH|ZAR"
)
_CODES = {
    **{"€": "EUR", "EURO": "EUR", "EUROS": "EUR", "£": "GBP", "US$": "USD", "FT": "HUF"},
    **{"KČ": "CZK", "KC": "CZK", "KORUN": "CZK", "ZŁ": "PLN", "ZL": "PLN", "LEI": "RON"},
    **{"₹": "INR", "₽": "RUB", "РУБ": "RUB", "₴": "UAH", "ГРН": "UAH", "₺": "TRY", "₩": "KRW"},
    **{"₪": "ILS", "円": "JPY", "元": "CNY", "人民币": "CNY", "RMB": "CNY"},
}
_AMOUNT = re.compile(
    rf"(\(?)([-+]?)\s*({_CURRENCY})?\s*(\(?)([-+]?)\s*([.,]?\d[\d.,' ]*?)(?:[.,]-)?"
    rf"\s*(-?)\)?\s*({_CURRENCY})?\s*\)?\s*((?i:cr|dr|db))?(?:(?<=[^\W\d])\.)?"
)
_SIMPLE = re.compile(r"-?(?:0|[1-9]\d{0,14})(?:([.,])\d\d?)?", re.ASCII)
_SCIENTIFIC = re.compile(r"[-+]?\d(?:[.,]\d+)?[eE][-+]?\d\d?")
_PACKED = re.compile(r"(\d{8})(?:[T ]?(\d\d):?(\d\d):?(\d\d)?Z?|[.,]0)?", re.ASCII)
_FORMS = {
    mark: re.compile(
        rf"(?:0|[1-9]\d*|[1-9]\d{{0,2}}(?:[{group}' ]\d\d)*(?:[{group}' ]\d{{3}})+)?"
        rf"(?:[{mark}]\d+)?"
    )
    for mark, group in (".,", ",.")
}
_ALIKE = str.maketrans(
    "−–‒－’\xa0\u202f\u2009．，０１２３４５６７８９", "----'   .,0123456789", "\u200b\u200e\u200f"
)


class Number(NamedTuple):
    readings: dict[str, str]
    """Each decimal mark that fits gives the number in plain digits."""
    currency: str = ""
    side: str = ""
    """It is CR, DR or +, if the amount is marked so."""


def cleaned(cell: str) -> str:
    """Removes the wrapping that keeps a spreadsheet from changing a cell, as in ="007"."""
    text = cell.strip()
    return text[2:-1] if text.startswith('="') and text.endswith('"') else text


def number(cell: Cell) -> Number | None:
    """Reads a number. One with a zero in front, or with over 15 digits, is an account or a code."""
    if not isinstance(cell, str):
        return Number(dict.fromkeys(".,", f"{cell:f}")) if isinstance(cell, Decimal) else None
    if simple := _SIMPLE.fullmatch(cell):
        return Number(dict.fromkeys(simple[1] or ".,", cell.replace(",", ".")))
    text = cell.translate(_ALIKE).lstrip("'")
    if re.fullmatch(r"-?\d+\.", text):
        return number(text[:-1])
    if _SCIENTIFIC.fullmatch(text):
        value = Decimal(text.replace(",", "."))
        return number(value) if abs(value) < 10**11 else None
    found = _AMOUNT.fullmatch(text) if len(text) <= 40 else None
    if found is None:
        return None
    parts = found.groups("")
    bracket, sign, before, inner_bracket, inner_sign, digits, last_sign, after, side = parts
    is_negative = "-" in sign + inner_sign + last_sign or bracket or inner_bracket
    minus = "-" if is_negative or side.lower() in ("dr", "db") else ""
    digits = re.sub(r"^0+(?=\d+[.,]\d\d$)", "", digits)
    readings = {
        mark: minus + re.sub(rf"[^\d{mark}]", "", digits).replace(mark, ".")
        for mark, form in _FORMS.items()
        if form.fullmatch(digits)
    }
    is_short = all(len(value.partition(".")[0].lstrip("-")) <= 15 for value in readings.values())
    if not (readings and is_short):
        return None
    plus = "+" if "+" in sign + inner_sign else ""
    return Number(readings, before or after, side.upper() or plus)


def is_blank(cell: Cell) -> bool:
    """Says whether the cell stands for no value, as one with no letter or digit does."""
    return isinstance(cell, str) and bool(_BLANK.fullmatch(cell))


def is_currency(text: str) -> bool:
    return text != "%" and bool(re.fullmatch(_CURRENCY, text))


def currency_code(text: str) -> str:
    """Returns the code for a currency's sign or name, or "" if several currencies have it."""
    word = text.strip().rstrip(".").upper()
    return _CODES.get(word) or (word if re.fullmatch("[A-Z]{3}", word) else "")


def currencies_in(text: str) -> list[str]:
    """Returns the code of each currency that the text names, as often as it does."""
    named = re.findall(rf"(?<![^\W\d])(?:{_CURRENCY})(?![^\W\d])", text)
    return list(filter(None, map(currency_code, named)))


@lru_cache(maxsize=8192)
def moment(cell: Cell) -> dict[str, date]:
    """Returns the cell's date by `day` or `month`, whichever stands first. It may have none."""
    if isinstance(cell, str):
        return dates.readings(cell.translate(_ALIKE).lstrip("'"))
    return dict.fromkeys(("day", "month"), cell) if isinstance(cell, date) else {}


@lru_cache(maxsize=8192)
def packed_moment(cell: Cell) -> dict[str, date]:
    """Works like `moment`, and also reads 20260203 and 03022026, with a time or without."""
    found = _PACKED.fullmatch(str(cell).translate(_ALIKE))
    if not found:
        return moment(cell)
    digits = found[1]
    clock = f" {found[2]}:{found[3]}:{found[4] or '00'}" if found[2] else ""
    forms = (
        (digits[:4], f"{digits[:4]}-{digits[4:6]}-{digits[6:]}"),
        (digits[4:], f"{digits[:2]}/{digits[2:4]}/{digits[4:]}"),
    )
    readings = (moment(form + clock) for year, form in forms if "1900" <= year < "2100")
    return next(filter(None, readings), {})


@lru_cache(maxsize=8192)
def named_moment(cell: Cell) -> dict[str, date]:
    """Also reads a spreadsheet's count of days, which only its column's name shows as a date."""
    text = str(cell)
    if re.fullmatch(r"[3-5]\d{4}", text):
        return moment(date(1899, 12, 30) + timedelta(int(text)))
    if re.fullmatch(r"\d\d\D\d{3}\D\d{3}", text):  # A spreadsheet has taken it for a number.
        return packed_moment(re.sub(r"\D", "", text))
    return packed_moment(cell)
