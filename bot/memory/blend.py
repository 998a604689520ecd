"""Sets answers and documents among the person's own statements, so that they fill no page."""

from itertools import islice

from state.passages import SENT
from state.search_query import Hit
from state.stems import SENTENCE, main_stems

_MOST_LEADING = 2
_FIRST = 3
_EVERY = 12
"""One more answer follows after so many statements."""
_EXCERPT = 200


def blended(stated: list[Hit], answers: list[Hit], query: str) -> list[Hit]:
    """Each list has its best first. An answer leads if it has more of the query than they have."""
    wanted = main_stems(query)
    best = max((len(wanted & main_stems(hit.text)) for hit in stated[:_EVERY]), default=0)
    better = (hit for hit in answers[:_EVERY] if best < len(wanted) and _fit(hit, wanted) > best)
    leading = list(islice(better, _MOST_LEADING))
    waiting = [hit for hit in answers if hit not in leading]
    hits = list(leading)
    for number, hit in enumerate(stated):
        if waiting and number % _EVERY == _FIRST:
            hits.append(_excerpt(waiting.pop(0), wanted))
        hits.append(hit)
    return hits + waiting


def _fit(hit: Hit, wanted: set[str]) -> int:
    """A long answer has many words by chance, so only one sentence of it counts."""
    parts = (
        [f"{hit.source} {hit.text}"] if hit.source.endswith(SENT) else SENTENCE.findall(hit.text)
    )
    return max((len(wanted & main_stems(part)) for part in parts), default=0)


def _excerpt(hit: Hit, wanted: set[str]) -> Hit:
    """Keeps an answer's best sentence and what follows it. Its link opens the whole."""
    sentences = SENTENCE.findall(hit.text)
    if hit.source.endswith(SENT) or len(hit.text) <= _EXCERPT or not sentences:
        return hit
    first = max(range(len(sentences)), key=lambda n: len(wanted & main_stems(sentences[n])))
    end = first + 1
    while end < len(sentences) and len(" ".join(sentences[first : end + 1])) <= _EXCERPT:
        end += 1
    kept = [*(["[…]"] if first else []), *sentences[first:end]]
    return hit._replace(text=" ".join([*kept, "[…]"] if end < len(sentences) else kept))
