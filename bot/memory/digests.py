"""Sums up a month of the stream in a few of its own sentences, none of them new or stored."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from state import files
from state.stems import main_stems, sentence_pattern
from state.stream import Entry, Stream

_CANDIDATES = 12
_CHARACTERS = 180
_SHORTEST = 28
"""A link and a few words take this many tokens."""
# A full stop before a small letter or a digit ends only an abbreviation.
_SENTENCE = sentence_pattern(gap=r"(?<!\bDr\.)(?<!\bM[rs]\.)(?<!\bMrs\.)(?<!\bIng\.)\s+[^\sa-z\d]")


class Line(NamedTuple):
    entry: Entry
    sentence: str


def lines_of(stream: Stream, path: Path) -> list[Line]:
    """Returns a month's most telling sentences, the best first."""
    return _month(stream, path, files.stamp(path))


def digest(
    name: str,
    lines: list[Line],
    shows: Callable[[Entry], bool],
    mark: Callable[[str, str], str],
    tokens: int,
    count: Callable[[str], int],
) -> str:
    """Returns "" if there is nothing to show. `mark` takes a sentence and its conversation."""
    head = f"[[{name}]]:"
    chosen: list[Line] = []
    tokens -= count(head)
    for line in lines:
        if tokens <= _SHORTEST or not shows(line.entry):
            continue
        size = count(_shown(line, mark)) + 1
        if size <= tokens:
            chosen.append(line)
            tokens -= size
    chosen.sort(key=lambda line: line.entry.conversation)
    return " ".join([head, *(_shown(line, mark) for line in chosen)]) if chosen else ""


@lru_cache(maxsize=32)
def _month(stream: Stream, path: Path, stamp: str) -> list[Line]:
    entries = stream.read(path)
    lines = [Line(entry, found) for entry in entries for found in _SENTENCE.findall(entry.text)]
    return _most_telling(lines)


def _most_telling(lines: Sequence[Line]) -> list[Line]:
    """Picks lines about what the month kept coming back to, each on something not yet said."""
    stems = [main_stems(line.sentence[:_CHARACTERS]) for line in lines]
    counts = Counter(stem for some in stems for stem in some)
    weights = {stem: 1 + math.log(count) for stem, count in counts.items()}

    def score(at: int) -> float:
        has_figure = any(map(str.isdigit, stems[at]))
        total = math.fsum(weights[stem] for stem in stems[at])
        return total / math.sqrt(len(stems[at]) + 4) * (1.3 if has_figure else 1)

    left = sorted(range(len(lines)), key=score, reverse=True)[: 8 * _CANDIDATES]
    chosen: list[Line] = []
    while left and len(chosen) < _CANDIDATES:
        best = max(left, key=score)
        left.remove(best)
        chosen.append(lines[best])
        weights |= {stem: weights[stem] / 4 for stem in stems[best]}
    return chosen


def _shown(line: Line, mark: Callable[[str, str], str]) -> str:
    text = line.sentence
    name = line.entry.conversation
    short = mark(text if len(text) <= _CHARACTERS else f"{text[:_CHARACTERS]}…", name)
    return f"{short} [[{name}]]" if name else short
