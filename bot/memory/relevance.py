"""Scores passages for a question. docs/memory.md says what counts, and figures.md how well."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from operator import itemgetter

from bot.support.dates import Period
from state.search import POSITION_BITS, day_at
from state.search_query import Hit, Word

Scores = dict[int, float]

# An answer seldom repeats the words of its question, so a word counts a little nearby too.
_NEARBY = ((0, 1.0), (1, 0.7), (-1, 0.5), (2, 0.35), (-2, 0.35))
_WHOLE_TEXT = 0.4
_MEANING = 0.6
_DATE = 1.0
_KINDS = {"answer": 0.6, "replaced": 0.7, "row": 1.4, "entry": 1.3}
_MARKS = str.maketrans(dict.fromkeys(".,;:!?'()-", " "))
ABOUT_ONESELF = frozenset(
    "i my me we our jsem jsme mám můj moje jestem mam mój moja".split()  # noqa: SIM905
)
_TIME_WORDS = frozenset(
    """
    yesterday today tomorrow tonight ago last next recently since week weeks weekend month months
    year years monday tuesday wednesday thursday friday saturday sunday
    včera dnes zítra loni letos týden minulý příští wczoraj dziś jutro temu tydzień zeszłym
    """.split()  # noqa: SIM905
)
_FINELY_SCORED = 100
"""This many conversations and notes get more than their sum of words."""


def by_words(words: Sequence[Word], nearby: bool, with_rest: bool) -> Scores:
    """The best is about 1. With `nearby`, neighbours and the whole conversation or note count."""
    sums = _summed(map(_by_text, words))
    best = {text for _, text in sorted(zip(sums.values(), sums, strict=True))[-_FINELY_SCORED:]}
    fine = [
        [(w, [at for at in some if at >> POSITION_BITS in best]) for w, some in one]
        for one in words
    ]
    steps = _NEARBY if nearby else _NEARBY[:1]
    scores = _summed(
        [(w * share, [at + step for at in some]) for w, some in one for step, share in steps]
        for one in fine
    )
    wholes: Scores = defaultdict(float)
    for one in fine if nearby else ():
        counts = Counter(at >> POSITION_BITS for at in _summed([one]))
        for text, weight in _summed([_by_text(one)]).items():
            wholes[text] += weight * counts[text] / (counts[text] + 1)
    top = max(scores.values(), default=1)
    share = _WHOLE_TEXT / max(wholes.values(), default=1)
    rest = {at: score / top / 100 for at, score in _summed(words).items()} if with_rest else {}
    return rest | {at: s / top + share * wholes[at >> POSITION_BITS] for at, s in scores.items()}


def _summed(words: Iterable[Word]) -> Scores:
    """Each word counts once at a place, with its greatest weight there."""
    sums: Scores = {}
    for word in words:
        best: Scores = {}
        for weight, places in sorted(word, key=itemgetter(0)):
            best |= dict.fromkeys(places, weight)
        sums |= best | {place: best[place] + sums[place] for place in best.keys() & sums.keys()}
    return sums


def _by_text(word: Word) -> Word:
    return [(weight, [place >> POSITION_BITS for place in places]) for weight, places in word]


def add_meaning(scores: Scores, nearest: list[tuple[int, float]], least: float) -> None:
    """`nearest` has the closest first."""
    floor = max(least, nearest[-1][1] - 0.01) if len(nearest) > 50 else least
    for place, similarity in nearest:
        if similarity > floor:
            share = (similarity - floor) / (nearest[0][1] - floor)
            scores[place] = scores.get(place, 0) + _MEANING * share


def add_date(scores: Scores, named: Period, then: Iterable[int]) -> None:
    """`then` are places of that time, which count even with none of the words."""

    @cache
    def is_then(text: int) -> bool:
        day = day_at(text << POSITION_BITS)
        return day is not None and named.holds(day)

    for place in {*scores, *then}:
        if is_then(place >> POSITION_BITS):
            scores[place] = scores.get(place, 0) + _DATE


def weight(hit: Hit) -> float:
    """Estimates how likely such a passage is to hold a fact, whatever the question."""
    if hit.kind != "said":
        return _KINDS.get(hit.kind, 1.1)
    factor = 0.85 if hit.text.endswith(("?", "？", "؟")) else 1
    words = hit.text.lower().translate(_MARKS).split()
    if not ABOUT_ONESELF.isdisjoint(words):
        factor *= 1.15
    if not _TIME_WORDS.isdisjoint(words) or any(map(str.isdigit, words)):
        factor *= 1.2
    return factor
