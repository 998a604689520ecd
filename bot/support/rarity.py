"""Tells a rare word from a common one, by how often its language uses it."""

import gzip
import math
from collections import defaultdict
from collections.abc import Mapping
from functools import cache
from pathlib import Path

import msgspec
import regex

from bot.support.languages.catalogues import CORE
from bot.support.languages.guess import language_of
from state.stems import main_stems

# Zipf values: a word of 3 comes once in a million, one of 4 ten times as often.
UNLISTED = 3.0
UNUSUAL = 3.5
RARE = 4.0
TELLING = 4.4
"""Below it is "diabetes", and above it "loan"."""
COMMON = 5.3

_WORD = regex.compile(r"[\p{L}\p{M}\p{N}]+")
# A number, with the unit or the currency that stands beside it.
_QUANTITY = regex.compile(
    r"(?:\b[A-Z]{3} ?)?(?<![\p{L}\p{N}])\d[\d.,]*(?: ?\p{L}{1,3}\b|(?![\p{L}\p{N}]))"
)
_TEXTED = frozenset(
    """
    arent cant couldnt didnt doesnt dont hadnt hasnt havent isnt shouldnt wasnt werent wont wouldnt
    hes heres hows ive lets shes thats theres theyre theyve weve whats whens wheres whos youre youve
    asap btw fyi gonna gotta idk imo kinda lol nah nope okay omg pls plz tbh tho thx ugh wanna yep
    """.split()  # noqa: SIM905
)
"""These fillers are rare in print, and so in the lists, but common on a phone."""


def content_words(text: str, language: str) -> dict[str, float]:
    """Returns each word that is no number, unit or filler with its Zipf value, the rarest first."""
    languages = _languages(text, language)
    found = {}
    for word in _WORD.findall(_QUANTITY.sub(" ", text).casefold()):
        is_filler = word in _TEXTED or not main_stems(word)
        if len(word.encode()) > 2 and not (word.isdigit() or is_filler):
            found[word] = _zipf(max(_share(word, one) for one in languages))
    return dict(sorted(found.items(), key=lambda pair: pair[1]))


def rare_words(text: str, language: str, below: float = RARE) -> list[str]:
    return [word for word, zipf in content_words(text, language).items() if zipf < below]


def lookalikes(words: list[str], language: str) -> list[str]:
    """Returns the common words that share a stem with one of these, as "pile" does with "pills"."""
    stems = main_stems(" ".join(words))
    starts = {word[:2] for word in (*words, *stems)}
    found = set()
    for table in map(_frequencies, _languages(" ".join(words), language)):
        for word, share in table.items():
            is_common = word[:2] in starts and _zipf(share) >= TELLING
            if is_common and main_stems(word) & stems and not word.startswith(tuple(words)):
                found.add(word)
    return sorted(found)


def _share(word: str, language: str) -> float:
    """All forms of a word count together, or "attends" would pass for a rare one."""
    stems = main_stems(word)
    forms = _by_start(language).get(word[:3], ())
    alike = (share for form, share in forms if main_stems(form) == stems)
    return sum(alike) if len(word) > 3 else _frequencies(language).get(word, 0)


@cache
def _by_start(language: str) -> Mapping[str, list[tuple[str, float]]]:
    found = defaultdict(list)
    for word, share in _frequencies(language).items():
        found[word[:3]].append((word, share))
    return found


def _languages(text: str, usual: str) -> set[str]:
    return {"en", usual, language_of(text, usual) or usual}


def _zipf(share: float) -> float:
    return math.log10(share) + 9 if share else 0


def list_of(language: str) -> Path:
    """The lists are wordfreq's, and `python -m tests.extracts` copies them."""
    return CORE / "words" / f"{language}.msgpack.gz"


@cache
def _frequencies(language: str) -> Mapping[str, float]:
    path = list_of(language)
    if not path.exists():
        return {}
    # After a header come the words in groups, each group a centibel rarer than the one before.
    _, *groups = msgspec.msgpack.decode(gzip.decompress(path.read_bytes()))
    found: dict[str, float] = {}
    for centibels, words in enumerate(groups):
        found |= dict.fromkeys(words, 10 ** (-centibels / 100))
    return found
