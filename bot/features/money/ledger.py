"""The books as one reader sees them: sorted, and with all that is known to be missing."""

import gc
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date
from operator import attrgetter
from pathlib import Path

from bot.features.money import categories, copies, coverage, memo, told
from bot.features.money.coverage import Coverage
from bot.features.money.entries import Entry, Stored, read_entries, read_imports
from bot.features.money.records import DOUBTFUL, PAYMENTS
from bot.features.money.rules import Rule
from bot.features.money.transfers import Transfers
from workspaces.text import FileError


@dataclass(frozen=True)
class Scope:
    """It says what one reader may see, for a child process."""

    root: Path
    today: date
    hidden: frozenset[str] = frozenset()
    """These are the IDs of statements that are private to others."""
    rules: Sequence[Rule] = ()
    told: Sequence[Entry] = ()
    problems: Sequence[FileError] = ()


@dataclass
class Ledger:
    today: date
    entries: list[Entry]
    """The oldest comes first."""
    accounts: list[Coverage]
    problems: list[FileError] = field(default_factory=list)
    unfinished: int = 0
    """So many rows belong to no listed statement, and are not counted."""
    maybe_transfers: int = 0
    twins: list[tuple[str, str]] = field(default_factory=list)
    """Each pair of names seems to be of one account."""

    def since(self, day: date) -> list[Entry]:
        return self.entries[bisect_left(self.entries, str(day), key=attrgetter("day")) :]

    def doubtful(self) -> Iterator[tuple[Coverage, date, date]]:
        for account in self.accounts:
            yield from ((account, s.start, s.end) for s in account.imports if s.proof == DOUBTFUL)


def load(scope: Scope) -> Ledger:
    gc.disable()  # It would go over every row again and again, and this process is short-lived.
    # `categorize` tries its rules before it stores them, and so has sorted for the next question.
    rules = [(one.match, one.category, one.day, one.amount) for one in scope.rules]
    reader = (sorted(scope.hidden), rules, scope.told, list(map(str, scope.problems)))
    place = memo.place(scope.root, *reader)
    if known := memo.read(place):
        entries, rest = known
        return Ledger(scope.today, entries, *rest)
    books = _sorted(scope)
    if len(books.entries) >= memo.FEWEST:
        rest = (books.accounts, books.problems, books.unfinished, books.maybe_transfers)
        memo.write(place, books.entries, (*rest, books.twins))
    memo.prune(scope.root)
    return books


def _sorted(scope: Scope) -> Ledger:
    stored = read_imports(scope.root)
    _read_months(scope, stored)
    copies.leave_out(stored)
    seen = stored.listed - scope.hidden
    lists = Counter(map(attrgetter("statements"), stored.entries))
    counted = {one for one in lists if not seen.isdisjoint(one)}
    unfinished = sum(n for one, n in lists.items() if one and stored.listed.isdisjoint(one))
    booked = [one for one in stored.entries if one.statements in counted]
    imports = [one for one in stored.imports if one.id in seen]
    accounts = coverage.of_all(booked, imports)
    booked.sort(key=attrgetter("day"))
    typed = [one for one in stored.entries if not one.statements] if () in lists else []
    by_hand = [*scope.told, *typed]
    settled = told.settled(by_hand, booked)
    left = [one for one in by_hand if one not in settled]
    usual = Counter(one.currency for one in imports)
    for entry in left:
        entry.currency = entry.currency or max(usual, key=usual.__getitem__, default="?")
    entries = sorted([*booked, *left], key=attrgetter("day")) if left else booked
    for entry, payment in settled.items():
        payment.category = payment.category or entry.category
    categories.set_apart(entries, scope.rules)
    transfers = Transfers(entries, imports)
    transfers.mark_sure()
    categories.find_rules(scope.told, scope.rules)
    categories.apply(entries)
    maybe_transfers = transfers.mark_likely()
    # What the person called an expense is its category, where no rule has one.
    for entry in scope.told:
        payment = settled.get(entry, entry)
        payment.category = payment.category or entry.payee.lower()
    categories.give_kinds(entries)
    problems = [*scope.problems, *stored.problems]
    twins = list(copies.twins(booked, accounts))
    return Ledger(scope.today, entries, accounts, problems, unfinished, maybe_transfers, twins)


def _read_months(scope: Scope, stored: Stored) -> None:
    """An import changes a month or two, and the others are taken as they were last read."""
    rules = [(one.match, one.category) for one in scope.rules if not one.day]
    # A row that is typed with no currency has that of its account's statements.
    currencies = sorted({(one.account, one.currency) for one in stored.imports})
    folder = memo.months_place(scope.root, rules, currencies)
    fresh = []
    sound = {}
    for path in PAYMENTS.format.files(scope.root):
        place = folder / memo.name_of(path)
        entries = memo.read_month(place)
        if entries is None:
            problems = len(stored.problems)
            entries = read_entries(path, scope.root, stored)
            fresh += entries
            if len(stored.problems) == problems:
                sound[place] = entries
        stored.entries += entries
    categories.find_rules(fresh, scope.rules)
    for place, entries in sound.items() if len(stored.entries) >= memo.FEWEST else ():
        memo.write_month(place, entries)
