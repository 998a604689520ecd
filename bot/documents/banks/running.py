"""Follows the balance that a statement prints beside its payments."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from itertools import groupby
from typing import NamedTuple


class Step(NamedTuple):
    day: date
    amount: Decimal
    balance: Decimal | None
    place: int
    """This is its row or its page."""


@dataclass(frozen=True)
class Run:
    opening: Decimal
    closing: Decimal
    breaks: list[tuple[int, Decimal]]
    """Each has the place of a balance that does not follow, and its difference."""
    is_newest_first: bool = False


def follow(steps: Sequence[Step]) -> Run | None:
    """Goes in the direction that fits best. Returns None if no step has a balance."""
    if all(step.balance is None for step in steps):
        return None
    orders = [False, True]
    if steps[0].day != steps[-1].day:
        orders = [steps[0].day > steps[-1].day]
    runs = [_run(steps[::-1] if is_reversed else steps, is_reversed) for is_reversed in orders]
    best = min(runs, key=lambda run: len(run.breaks))
    if not best.breaks:
        return best
    # A list may be sorted by another date than the one by which the bank has booked.
    other = _run(steps if best.is_newest_first else steps[::-1], not best.is_newest_first)
    return other if not other.breaks else _by_days(steps) or best


def _run(steps: Sequence[Step], is_newest_first: bool) -> Run:
    opening = None
    balance = Decimal()
    breaks = []
    for step in steps:
        balance += step.amount
        if step.balance is None:
            continue
        if opening is None:
            opening = step.balance - balance
        elif step.balance != balance:
            breaks.append((step.place, step.balance - balance))
        balance = step.balance
    return Run(opening or Decimal(), balance, breaks, is_newest_first)


def _by_days(steps: Sequence[Step]) -> Run | None:
    """Some banks shuffle the rows of one day. Each must still begin where another has ended."""
    ordered = sorted(steps, key=lambda step: step.day)
    days = [list(own) for _, own in groupby(ordered, lambda step: step.day)]
    if any(step.balance is None for step in steps):
        return None

    def closes(balance: Decimal, day: list[Step]) -> bool:
        ends = [step.balance or Decimal() for step in day]
        starts = [end - step.amount for end, step in zip(ends, day, strict=True)]
        last = balance + sum(step.amount for step in day)
        return sorted([*starts, last]) == sorted([*ends, balance])

    for first in days[0][:50]:
        opening = balance = (first.balance or Decimal()) - first.amount
        for day in days:
            if not closes(balance, day):
                break
            balance += sum(step.amount for step in day)
        else:
            return Run(opening, balance, [])
    return None
