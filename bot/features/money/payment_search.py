"""Finds single payments for the page, among the overview's or, in a child process, among all."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from bot.features.money import categories, ledger
from bot.features.money.entries import Entry
from bot.features.money.ledger import Scope
from bot.features.money.rules import Rule

AT_ONCE = 30


@dataclass(frozen=True)
class Wanted:
    words: str = ""
    """Each is in a payment's payee, text or category, or is its amount."""
    month: str = ""
    category: str = ""
    """With it, only spending is wanted, as in the category's sum."""
    currency: str = ""
    skipped: int = 0


def find(entries: Sequence[Entry], wanted: Wanted) -> tuple[list[Entry], int]:
    """Returns some, the newest first, and how many follow them."""
    found = [
        one
        for one in reversed(entries)
        if one.day.startswith(wanted.month) and wanted.currency in ("", one.currency)
        if not wanted.category or (one.category, one.kind) == (wanted.category, categories.SPENDING)
    ]
    if needles := categories.searched(wanted.words).split():
        whole = "\0".join([f"{one.payee} {one.text} {one.category}" for one in found])
        texts = categories.searched(whole).split("\0")
        sums = _amounts_in(wanted.words)
        found = [
            one
            for one, text in zip(found, texts, strict=False)
            if all(needle in text for needle in needles) or (sums and _is_among(one, sums))
        ]
    rest = found[wanted.skipped :]
    return rest[:AT_ONCE], max(len(rest) - AT_ONCE, 0)


def find_in_all(scope: Scope, wanted: Wanted) -> tuple[list[Entry], int]:
    return find(ledger.load(scope).entries, wanted)


def would_hold(scope: Scope, rule: Rule, payment: Rule) -> bool:
    """Says whether that rule would give its category to the payment that the other names."""
    rules = [one for one in scope.rules if one.key != rule.key]
    entries = ledger.load(replace(scope, rules=[*rules, rule])).entries
    meant = (one for one in entries if categories.is_meant(one, payment))
    return any(one.category == rule.category for one in meant)


def _amounts_in(words: str) -> set[str]:
    """A comma may part the thousands or the cents, and so may a point."""
    typed = "".join(words.split()).lstrip("-−+")
    readings = {typed.replace(",", ""), typed.replace(".", "").replace(",", ".")}
    return {one for one in readings if one.replace(".", "", 1).isdecimal()}


def _is_among(entry: Entry, amounts: set[str]) -> bool:
    """The cents may be left out."""
    own = f"{abs(entry.amount):.2f}"
    return not amounts.isdisjoint((own, own[:-3], own.removesuffix("0")))
