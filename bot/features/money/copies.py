"""Finds an account that is in the books twice, as a copied folder or a sync can leave it."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations
from operator import attrgetter
from pathlib import Path

from bot.features.money.coverage import Coverage
from bot.features.money.entries import Entry, Stored
from bot.features.money.records import FOLDER
from common.text import Text
from workspaces.text import FileError

_DAY = attrgetter("day")
_COMPARED = 300
_FEWEST = 3


def leave_out(stored: Stored) -> None:
    """A statement that two accounts list counts in the one with more statements."""
    sizes = Counter(one.account for one in stored.imports)
    owners: dict[str, str] = {}
    copied: dict[str, set[str]] = {}
    for one in sorted(stored.imports, key=lambda one: (-sizes[one.account], one.account)):
        account = one.account
        if one.size and owners.setdefault(one.id, account) != account:
            if account not in copied:
                problem = Text(
                    "repeats statements of {other}. Move the copy out of that folder.",
                    other=owners[one.id],
                )
                stored.problems.append(FileError(Path(FOLDER, account), problem))
            copied.setdefault(account, set()).add(one.id)
    if not copied:
        return
    stored.imports = [one for one in stored.imports if one.id not in copied.get(one.account, ())]
    whole = set(copied) - {one.account for one in stored.imports if one.size}
    stored.imports = [one for one in stored.imports if one.account not in whole]
    stored.entries = [
        one
        for one in stored.entries
        if one.account not in whole and copied.get(one.account, set()).isdisjoint(one.statements)
    ]


def twins(booked: Sequence[Entry], accounts: Sequence[Coverage]) -> Iterator[tuple[str, str]]:
    """Yields the accounts that have the same payments on their last shared days."""
    for one, other in combinations(accounts, 2):
        numbers = {statement.number for statement in (*one.imports, *other.imports)} - {""}
        if one.currency != other.currency or len(numbers) > 1:
            continue
        start = bisect_left(booked, str(max(one.first, other.first)), key=_DAY)
        end = bisect_right(booked, str(min(one.last, other.last)), key=_DAY)
        shared = booked[max(start, end - _COMPARED) : end]
        mine, theirs = (
            Counter((x.day, x.amount) for x in shared if x.account == own.account)
            for own in (one, other)
        )
        if (mine & theirs).total() >= max(_FEWEST, 0.7 * (mine | theirs).total()):
            yield one.account, other.account
