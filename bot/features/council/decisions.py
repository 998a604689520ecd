"""Tells what the decisions on record say of each advisor, and of a new question."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from statistics import fmean

from msgspec import Struct

from bot.features.council.records import OUTCOMES, Decision
from state.stems import main_stems

ENOUGH = 5
"""A score says nothing before there are this many outcomes."""


class Score(Struct, frozen=True):
    count: int
    brier: float | None
    """This is its chances' mean squared error: 0 is perfect, and always saying 50% gives 0.25."""


def related(decisions: Sequence[Decision], question: str) -> list[Decision]:
    """Returns those with a choice whose words are the nearest."""
    words = main_stems(question)

    def nearness(one: Decision) -> int:
        return len(words & main_stems(one.words))

    answered = (one for one in reversed(decisions) if one.is_chosen or one.account)
    return sorted(filter(nearness, answered), key=nearness, reverse=True)[:3]


def scores(decisions: Iterable[Decision]) -> dict[str, Score]:
    """An advisor is judged by the chance that it gave to what the person really did."""
    errors = defaultdict[str, list[float]](list)
    for decision in decisions:
        for one in decision.positions:
            own = errors[one.persona]
            chance = one.chance if one.backs == decision.chosen else one.otherwise
            is_judged = decision.is_chosen and decision.outcome in OUTCOMES and one.backs
            if is_judged and chance is not None:
                own.append((chance / 100 - OUTCOMES[decision.outcome]) ** 2)
    return {
        name: Score(len(own), fmean(own) if len(own) >= ENOUGH else None)
        for name, own in errors.items()
    }
