"""Gives each payment its category, and tells spending from income and refunds."""

import re
import unicodedata
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from datetime import date, timedelta
from decimal import Decimal
from itertools import accumulate
from operator import attrgetter

from bot.features.money.entries import Entry
from bot.features.money.names import DIGITS_ALIKE, payee_key
from bot.features.money.rules import TRANSFER, UNKNOWN, Rule, category_for
from workspaces.text import fold

SPENDING = "spending"
INCOME = "income"
INCOME_NAME = re.compile(
    r"\b(income|salary|wages?\b|revenue|earning|dividend|prijem|prijmy|mzda|vyplata|trzby|dochod"
    r"|przychod|pensja|wynagrodzeni)"
)
_REFUND = re.compile(r"(?i)refund|\breturn|reversal|vratk|vr[aá]cen|zwrot|storno|erstattung")
_REFUNDED_WITHIN = timedelta(days=120)
_AT_A_TIME = 1000
_DAY = attrgetter("day")
_ACCENTS = re.compile("[\u0300-\u036f]+")


def searched(text: str) -> str:
    """Folds as `fold` does, but quickly enough for all the books at once."""
    lowered = text.casefold().replace("ł", "l")
    return (
        lowered if lowered.isascii() else _ACCENTS.sub("", unicodedata.normalize("NFKD", lowered))
    )


def needle_of(match: str) -> str:
    return searched(" ".join(match.split()).strip('"`“”„'))


def holds(entry: Entry, needle: str) -> bool:
    return needle in searched(f"{entry.payee} {entry.text}")


def set_apart(entries: Sequence[Entry], rules: Sequence[Rule]) -> None:
    """Gives their category to the single payments that have been set apart."""
    for entry in entries:
        if entry.category:
            entry.category = category_for(entry.category)
    single = [one for one in rules if one.day]
    days = {one.day for one in single}
    dated = [one for one in entries if one.day in days] if days else []
    for rule in reversed(single):
        meant = next((one for one in dated if not one.category and is_meant(one, rule)), None)
        if meant:
            meant.category = rule.category


def is_meant(entry: Entry, rule: Rule) -> bool:
    if rule.day and entry.day != rule.day:
        return False
    is_other = rule.amount and abs(Decimal(rule.amount)) != abs(entry.amount)
    return not is_other and holds(entry, needle_of(rule.match))


def apply(entries: Sequence[Entry]) -> None:
    """Gives each payment that has no category the one that `find_rules` has found."""
    for entry in filter(attrgetter("ruled"), entries):
        entry.category = entry.category or entry.ruled
        entry.ruled = ""


def find_rules(entries: Sequence[Entry], rules: Sequence[Rule]) -> None:
    """Of the rules that match a payment, the longest holds, and of those the last."""
    needles = {needle_of(one.match): one.category for one in rules if one.category and not one.day}
    needles.pop("", None)
    with_digits = [one for one in needles if re.search(r"\d", one)]
    alike = _by_shape(entries if needles else [])
    by_shape = _longest(list(alike), [one for one in needles if one not in with_digits])
    for shape, needle in by_shape.items():
        category = needles[needle]
        for entry in alike[shape]:
            entry.ruled = category
    if with_digits:
        worded = [
            (f"{one.payee} {one.text}", shape, one) for shape, own in alike.items() for one in own
        ]
        by_text = _longest(list({text for text, _, _ in worded}), with_digits)
        for text, shape, entry in worded:
            if text in by_text and len(by_text[text]) >= len(by_shape.get(shape, "")):
                entry.ruled = needles[by_text[text]]


def _by_shape(entries: Sequence[Entry]) -> dict[str, list[Entry]]:
    """With every digit alike, years of payments come to few texts."""
    alike = defaultdict(list)
    # A piece at a time, since fresh memory costs more than the work.
    for at in range(0, len(entries), _AT_A_TIME):
        some = entries[at : at + _AT_A_TIME]
        whole = "\n".join([f"{one.payee} {one.text}" for one in some])
        shapes = whole.encode().translate(DIGITS_ALIKE).split(b"\n")
        for shape, entry in zip(shapes, some, strict=False):
            alike[shape].append(entry)
    return {shape.decode(): own for shape, own in alike.items()}


def _longest(texts: list[str], needles: list[str]) -> dict[str, str]:
    """Searches all the texts as one, which is many times quicker than one by one."""
    whole = searched("\n".join(texts))
    ends = list(accumulate(len(line) + 1 for line in whole.split("\n")))
    found = {}
    for needle in sorted(needles, key=len):
        at = whole.find(needle)
        while at >= 0:
            line = bisect_right(ends, at)
            found[texts[line]] = needle
            at = whole.find(needle, ends[line])
    return found


def give_kinds(entries: Sequence[Entry]) -> None:
    """A refund is spending with a positive amount, so that it lowers its category."""
    sums = defaultdict[tuple[str, str], Decimal](Decimal)
    for entry in filter(attrgetter("category"), entries):
        sums[entry.category, entry.currency] += entry.amount
    # "Income tax", and the wages that a business pays, are money out.
    earning = {key for key, total in sums.items() if total > 0 and INCOME_NAME.search(fold(key[0]))}
    came_in = []
    spent = defaultdict(list)
    for entry in entries:
        category = entry.category
        if category == TRANSFER:
            entry.kind = TRANSFER
        elif category and (category, entry.currency) in earning:
            entry.kind = INCOME
        elif entry.amount.is_signed():
            entry.kind = SPENDING
            entry.category = category or UNKNOWN
            spent[entry.payee or entry.text].append(entry)
        else:
            came_in.append(entry)
    purchases = _by_payee(spent)
    returned = defaultdict[Entry, Decimal](Decimal)
    for entry in came_in:
        if entry.category:
            is_refund = sums[entry.category, entry.currency] <= 0 or _is_called_refund(entry)
        else:
            own = purchases.get(payee_key(entry.payee, entry.text), [])
            bought = _refunded(entry, own, returned)
            is_refund = bought is not None
            entry.category = bought.category if bought else UNKNOWN
        entry.kind = SPENDING if is_refund else INCOME


def _by_payee(spent: dict[str, list[Entry]]) -> dict[str, list[Entry]]:
    """Joins the payments whose names differ only in their numbers, and orders them by date."""
    found = defaultdict[str, list[Entry]](list)
    unordered = set()
    for own in spent.values():
        key = payee_key(own[0].payee, own[0].text)
        if key in found:
            unordered.add(key)
        found[key] += own
    for key in unordered:
        found[key].sort(key=_DAY)
    found.pop("", None)
    return found


def _is_called_refund(entry: Entry) -> bool:
    return bool(_REFUND.search(f"{entry.payee} {entry.text}"))


def _refunded(entry: Entry, purchases: list[Entry], returned: dict[Entry, Decimal]) -> Entry | None:
    """Finds the newest purchase of which that much is left, or any if the bank says refund."""
    since = str(date.fromisoformat(entry.day) - _REFUNDED_WITHIN)
    start = bisect_right(purchases, since, key=_DAY)
    recent = purchases[start : bisect_right(purchases, entry.day, key=_DAY)]
    own = [one for one in reversed(recent) if one.currency == entry.currency]
    bought = next((one for one in own if -one.amount - returned[one] >= entry.amount), None)
    if bought:
        returned[bought] += entry.amount
    return bought or (own[0] if own and _is_called_refund(entry) else None)
