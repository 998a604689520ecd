"""Scores passages for a question. docs/memory.md says what counts, and figures.md how well."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cache

from bot.memory.dates import Named
from state.matching import Hit
from state.search import POSITION_BITS, day_at

Scores = dict[int, float]

# An answer seldom repeats the words of its question, so a word counts a little nearby too.
_NEARBY = ((1, 0.7), (-1, 0.5), (2, 0.35), (-2, 0.35))
_WHOLE_TEXT, _MEANING, _DATE = 0.4, 0.6, 1.0
_KINDS = {"answer": 0.6, "replaced": 0.7, "row": 1.4, "entry": 1.3}
ABOUT_ONESELF = re.compile(r"(?i)\b(i|my|me|we|our|js[em]m|jsme|m[áa]m|m[ůó]j|moj[ae]|jestem)\b")
_DATED = re.compile(
    r"(?i)\d|\b(yesterday|today|tomorrow|tonight|ago|last|next|recently|since|\w+day|week(end)?s?"
    r"|months?|years?|včera|dnes|zítra|minul\w+|příšt\w+|wczoraj|dziś|jutro|temu|zeszł\w+)\b"
)


def by_words(words: Iterable[dict[int, float]], nearby: bool) -> Scores:
    """The best is about 1. With `nearby`, neighbours and the whole conversation or note count."""
    scores: Scores = defaultdict(float)
    wholes: Scores = defaultdict(float)
    for weights in words:
        best = dict(weights)
        whole: Scores = {}
        counts: dict[int, int] = defaultdict(int)
        for place, weight in weights.items() if nearby else ():
            for step, share in _NEARBY:
                if weight * share > best.get(place + step, 0):
                    best[place + step] = weight * share
            counts[text := place >> POSITION_BITS] += 1
            whole[text] = max(weight, whole.get(text, 0))
        for place, weight in best.items():
            scores[place] += weight
        for text, weight in whole.items():
            wholes[text] += weight * counts[text] / (counts[text] + 1)
    top, share = max(scores.values(), default=1), _WHOLE_TEXT / max(wholes.values(), default=1)
    return {at: score / top + share * wholes[at >> POSITION_BITS] for at, score in scores.items()}


def add_meaning(scores: Scores, nearest: list[tuple[int, float]], least: float) -> None:
    """`nearest` has the closest first."""
    floor = max(least, nearest[-1][1] - 0.01) if len(nearest) > 50 else least
    for place, similarity in nearest:
        if similarity > floor:
            share = (similarity - floor) / (nearest[0][1] - floor)
            scores[place] = scores.get(place, 0) + _MEANING * share


def add_date(scores: Scores, named: Named, then: Iterable[int]) -> None:
    """`then` are places of that time, which count even with none of the words."""

    @cache
    def is_then(text: int) -> bool:
        day = day_at(text << POSITION_BITS)
        return day is not None and named.holds(day)

    for place in {*scores, *then}:
        if is_then(place >> POSITION_BITS):
            scores[place] = scores.get(place, 0) + _DATE


def weight(hit: Hit) -> float:
    """How likely such a passage is to hold a fact, whatever the question."""
    if hit.kind != "said":
        return _KINDS.get(hit.kind, 1.1)
    factor = 0.85 if hit.text.endswith(("?", "？", "؟")) else 1
    factor *= 1.15 if ABOUT_ONESELF.search(hit.text) else 1
    return factor * (1.2 if _DATED.search(hit.text) else 1)
