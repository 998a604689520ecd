"""Counts once an expense that the person has told or typed, and that a statement then shows."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from datetime import date, timedelta
from decimal import Decimal

from bot.features.money.entries import Entry
from bot.features.money.names import words_of

BY_HAND = "by hand"
"""This is the account of what was told to an advisor."""
_BEFORE = timedelta(days=2)
_AFTER = timedelta(days=6)
CASH = re.compile(r"(?i)\bcash\b|hotov|got[oó]wk")


def settled(told: Sequence[Entry], booked: Sequence[Entry]) -> dict[Entry, Entry]:
    """Returns the payment that each told expense has turned out to be. `booked` is by date."""
    days = [one.day for one in booked] if told else []
    options: list[tuple[int, int, int, Entry, Entry]] = []
    for entry in told:
        if CASH.search(f"{entry.payee} {entry.text}"):
            continue
        day = date.fromisoformat(entry.day)
        near = booked[bisect_left(days, str(day - _BEFORE)) : bisect_left(days, str(day + _AFTER))]
        for payment in near:
            if rank := _rank(entry, payment):
                apart = abs((date.fromisoformat(payment.day) - day).days)
                options.append((-rank, apart, len(options), entry, payment))
    found: dict[Entry, Entry] = {}
    taken = set()
    for *_, entry, payment in sorted(options):
        if entry not in found and payment not in taken:
            found[entry] = payment
            taken.add(payment)
    return found


def _rank(told: Entry, payment: Entry) -> int:
    """Returns 0 if it cannot be that payment, and more the surer it is."""
    if told.currency not in ("", payment.currency):
        return int(told.account == BY_HAND and _was_paid_as(told, payment))
    if not (-1 < told.amount - payment.amount < 1 and told.account in (BY_HAND, payment.account)):
        return 0
    mine, theirs = ({w[:4] for w in words_of(f"{x.payee} {x.text}")} for x in (told, payment))
    is_named = not mine.isdisjoint(theirs)
    if told.amount == payment.amount:
        return 3 + is_named
    # People leave out the cents, which in a small sum would fit too many payments.
    is_rounded = told.amount % 1 == 0 and (is_named or abs(told.amount) >= 100)
    return 1 + is_named if is_rounded else 0


def _was_paid_as(told: Entry, payment: Entry) -> bool:
    """A card's payment abroad has the amount in that currency in its text."""
    words = f"{payment.payee} {payment.text}"
    if told.currency not in words or (told.amount < 0) != (payment.amount < 0):
        return False
    number = r"(\d+(?:[.,]\d\d)?)"
    unit = re.escape(told.currency)
    found = re.findall(rf"(?<![\d.,]){number} ?{unit}|{unit} ?{number}(?![\d.,])", words)
    return any(Decimal("".join(one).replace(",", ".")) == abs(told.amount) for one in found)
