"""Tells by their words whether a message and an open thing, or two of those, share a matter.

Words prove nothing, so the answer only ever leads to a hint for a model or a silent question.
"""

import calendar
import re

from bot.core.names import names_in
from bot.documents.cells import is_currency
from bot.support import rarity
from state.stems import SENTENCE, main_stems

_SEARCHED = 2000
_FEW = 5
_MAIN_PART = 4
_WORD = re.compile(r"\b[^\W\d_][^\W_]{2,}")
_CODE = re.compile(r"(?<!\d )\b(?:[A-Z]{3,5}\b(?! ?\d)|[A-Z]{1,4}\d\w*)")
"""It matches MOT, ZUS and FA2, but no currency beside its sum."""
_CALENDAR = main_stems(" ".join([*calendar.month_name, *calendar.day_name]))
_FIT_ANY = _CALENDAR | main_stems(
    "pay bill due send call ring book check remind reminder deadline today tomorrow"
    + " zaplatit faktura poslat zavolat termín zapłacić rachunek wysłać zadzwonić"
)


def words_of(text: str) -> set[str]:
    return main_stems(" ".join(_WORD.findall(text[:_SEARCHED])))


def words_said(message: str) -> set[str]:
    """On a phone, "Alena's" often lacks its apostrophe."""
    return words_of(message) | words_of(re.sub(r"(?<=[aeiouy])s\b", "", message[:_SEARCHED]))


def is_meant(thing: str, words: set[str]) -> bool:
    """It takes a name of the thing's, or two other words."""
    names = names_in(thing) | words_of(" ".join(_CODE.findall(thing)))
    return len(words & words_of(thing)) > 1 or not words.isdisjoint(names)


def is_same_matter(one: str, other: str) -> bool:
    """Two things to do share a name more easily than a matter, so it takes two words."""
    return len(_in_common(one, other)) > 1


def is_mainly_for(own: str, deadline: str) -> bool:
    """A long reminder for a first step may well mention the deadline that comes later."""
    shared = _in_common(own, deadline)
    return len(shared) > 1 and _MAIN_PART * len(shared) >= len(words_of(own) - _FIT_ANY)


def asks_for(request: str, deadline: str) -> bool:
    """Most of its first sentence must be the deadline's, or it is another errand."""
    task = "".join(SENTENCE.findall(request)[:1])
    shared = _in_common(task, deadline)
    return len(shared) > 1 and 2 * len(shared) > len(words_of(task) - _FIT_ANY)


def is_same_task(one: str, other: str) -> bool:
    """One bank may want two things on one day, so its name is not enough."""
    shared = _in_common(one, other)
    return len(shared) > 1 and not shared <= names_in(other)


def is_reminder_of(reminder: str, fact: str, language: str) -> bool:
    """One word must be a telling one, such as "physio", and no name."""
    shared = _in_common(reminder, fact) - names_in(fact)
    if len(shared) != 1:
        return bool(shared)
    return shared <= words_of(" ".join(rarity.rare_words(reminder, language, rarity.TELLING)))


def _in_common(one: str, other: str) -> set[str]:
    currencies = " ".join(filter(is_currency, _WORD.findall(one[:_SEARCHED])))
    return words_of(one) & words_of(other) - _FIT_ANY - main_stems(currencies)


def is_spoken_of(thing: str, words: set[str], language: str) -> bool:
    """Of a few words it takes two, or an uncommon one. Of many it takes both."""
    own = words_of(thing)
    is_short = len(own) <= _FEW
    if is_short and len(own & words - _CALENDAR) > 1:
        return True
    shared = own & words - _FIT_ANY
    if len(shared) < (1 if is_short else 2):
        return False
    frequencies = rarity.content_words(thing[:_SEARCHED], language)
    uncommon = (word for word, zipf in frequencies.items() if zipf < rarity.COMMON)
    return not shared.isdisjoint(words_of(" ".join(uncommon)))
