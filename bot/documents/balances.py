"""Finds a table's running balance by arithmetic alone, and the rows where it does not follow."""

from collections.abc import Iterator
from decimal import Decimal
from itertools import accumulate, pairwise, permutations

from msgspec import Struct

from bot.documents.base import Column

_SAMPLE = 60
_MOST_COLUMNS = 12
_TELLING = 20


class RunningBalance(Struct, frozen=True):
    balance: Column
    amount: Column
    debit: Column | None
    """If money out has a column of its own, this is it, and `amount` is money in."""
    sign: int
    """It is -1 if the balance falls by the amount, as a card's debt may."""
    is_newest_first: bool

    def steps(self, size: int | None = None) -> Iterator[tuple[int, Decimal, Decimal]]:
        """Yields each row with a balance, its change since the last, and the amounts between."""
        amounts = [Decimal(value or 0) for value in self.amount.values[:size]]
        if self.debit:
            debits = (abs(Decimal(value or 0)) for value in self.debit.values[:size])
            amounts = [amount - debit for amount, debit in zip(amounts, debits, strict=True)]
        sums = [Decimal(), *accumulate(amounts)]
        values = self.balance.values[:size]
        stated = ((at, Decimal(value)) for at, value in enumerate(values) if value)
        for (upper, above), (lower, below) in pairwise(stated):
            if self.is_newest_first:
                yield upper, above - below, (sums[lower] - sums[upper]) * self.sign
            else:
                yield lower, below - above, (sums[lower + 1] - sums[upper + 1]) * self.sign

    def breaks(self) -> list[int]:
        return [at for at, change, paid in self.steps() if change != paid]


def find(columns: list[Column]) -> RunningBalance | None:
    """Finds the column that most often changes by another's amount, in either direction."""
    best = None
    best_score = (0, 0)
    for one in _readings(columns):
        steps = [(change, paid) for _, change, paid in one.steps(_SAMPLE) if change or paid]
        sized = sum(abs(change) == abs(paid) for change, paid in steps)
        exact = sum(change == paid for change, paid in steps)
        # Small counts fit each other by chance, and a counter fits a column of ones.
        telling = sum(abs(change) == abs(paid) >= _TELLING for change, paid in steps)
        is_enough = sized > 0 if one.amount.looks_like_money else telling > 1 or sized > 5
        is_varied = one.amount.looks_like_money or len({change for change, _ in steps}) > 1
        if is_varied and is_enough and sized * 2 >= len(steps) and (sized, exact) > best_score:
            best = one
            best_score = (sized, exact)
    return best


def _readings(columns: list[Column]) -> Iterator[RunningBalance]:
    numbers = [column for column in columns if column.is_number][:_MOST_COLUMNS]
    amounts: list[tuple[Column, Column | None]] = [(column, None) for column in numbers]
    amounts += (pair for pair in permutations(numbers, 2) if are_two_sides(*pair))
    for amount, debit in amounts[: 3 * _MOST_COLUMNS]:
        for balance in numbers:
            if balance is not amount and balance is not debit:
                for sign, is_newest_first in ((1, False), (1, True), (-1, False), (-1, True)):
                    yield RunningBalance(balance, amount, debit, sign, is_newest_first)


def are_two_sides(one: Column, other: Column) -> bool:
    """Says whether each row has its amount in only one of the two, as with debit and credit."""
    pairs = zip(one.values[:_SAMPLE], other.values[:_SAMPLE], strict=True)
    filled = {(bool(a.strip("-0.")), bool(b.strip("-0."))) for a, b in pairs}
    return filled - {(False, False)} == {(True, False), (False, True)}
