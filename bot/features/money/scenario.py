"""The changes that an advisor gives for a forecast."""

import re
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal

from bot.documents.query import QueryError
from bot.features.money.coverage import DAY, month_after

HOW = (
    'Write changes after it, like "money:forecast; 18 months; spend 4000 from 2027-06; earn 900 '
    "EUR from 2027-04 to 2027-08; spend 30000 on 2027-05-10; no income from 2027-04 to 2027-06; no "
    'netflix from 2027-05; balance 52000". An amount with `from` is for each month, on top of the '
    "present; a negative one is less."
)
_MOST_MONTHS = 120
_DAY = r"\d{4}-\d\d(?:-\d\d)?"
_AMOUNT = r"(?P<amount>[-+]?\d{1,12}(?:\.\d\d?)?)(?: (?!for)(?P<currency>[a-z]{3}))?"
_SPAN = (
    rf"(?: from (?P<first>{_DAY}))?"
    rf"(?: (?:to|until) (?P<last>{_DAY})| for (?P<months>\d\d?) months?)?"
)
_CHANGES = (
    re.compile(rf"(?P<verb>spend|earn) {_AMOUNT}(?: more)? on (?P<once>{_DAY})"),
    re.compile(rf"(?P<verb>spend|earn) {_AMOUNT}(?: more)?{_SPAN}"),
    re.compile(rf"(?P<verb>balance) {_AMOUNT}"),
    re.compile(rf"(?P<verb>no) (?P<what>.+?){_SPAN}"),
)


@dataclass(frozen=True)
class Change:
    verb: str
    """It is `spend`, `earn`, `no` or `balance`."""
    first: date
    last: date
    amount: Decimal = Decimal()
    currency: str = ""
    what: str = ""


@dataclass
class Scenario:
    months: int = 12
    changes: list[Change] = field(default_factory=list)

    @property
    def in_words(self) -> str:
        """Gives the days as code has understood them."""
        told = []
        for one in self.changes:
            what = one.what or f"{one.amount} {one.currency}".strip()
            last = "" if one.last == date.max else f" to {one.last}"
            days = f" on {one.first}" if one.first == one.last else f" from {one.first}{last}"
            told.append(f"{one.verb} {what}" + ("" if one.verb == "balance" else days))
        return f"With these changes: {'; '.join(told)}."


def parse(written: str, today: date) -> Scenario:
    """Raises QueryError."""
    scenario = Scenario()
    for part in filter(None, (" ".join(one.split()) for one in written.lower().split(";"))):
        length = re.fullmatch(r"([1-9]\d{0,2}) months?", part)
        found = next(filter(None, (form.fullmatch(part) for form in _CHANGES)), None)
        try:
            if length and int(length[1]) <= _MOST_MONTHS:
                scenario.months = int(length[1])
            elif found:
                scenario.changes.append(_change(found.groupdict(""), today))
            else:
                raise ValueError
        except ValueError:
            raise QueryError(f'"{part}" cannot be read. {HOW}') from None
    return scenario


def _change(parts: dict[str, str], today: date) -> Change:
    start = parts.get("once") or parts.get("first")
    first = date.fromisoformat(f"{start}-01"[:10]) if start else month_after(today)
    last = first if parts.get("once") else date.max
    if end := parts.get("last"):
        last = date.fromisoformat(f"{end}-01"[:10])
        last = last if end[7:] else month_after(last) - DAY
    if parts.get("months"):
        month = first
        for _ in range(int(parts["months"])):
            month = month_after(month)
        last = month + (first.day - 2) * DAY
    if last < first:
        raise ValueError
    amount = Decimal(parts.get("amount") or 0)
    currency = parts.get("currency", "").upper()
    return Change(parts["verb"], first, last, amount, currency, parts.get("what", ""))
