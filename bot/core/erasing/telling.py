"""Chooses the words of a subject that are worth a search."""

import re
from collections.abc import Sequence

from msgspec import Struct

from bot.core.erasing.words import distinct, plain_form
from bot.memory import values
from bot.support import rarity
from state.pages import INFERRED, Row
from state.stems import is_phrase, main_stems

_MOST_HINTS = 5
_SHORTEST_ROOT = 6
"""A shorter word begins too many others, as "car" does "cares"."""
_ENDINGS = ("s", "es", "d", "ed", "u", "em", "y", "ie")
"""These only inflect a word. Others can change its meaning, as in "marketing"."""
_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_NUMBER = re.compile(r"\d+(?:[./]\d+)?")
_PAIR = re.compile(r"\d{3}/\d{2,3}")
_ROUND = re.compile(r"\d\d0/\d+0")
"""Such a reading, as 120/80, may be anybody's, and so is only a hint."""


class Telling(Struct):
    sure: list[str] = []
    """These count wherever they stand."""
    if_new: list[str] = []
    """These count only if the home did not use them before the subject was told."""
    hints: list[str] = []
    """These everyday words, such as "depression" or "loan", prove nothing by themselves."""
    figures: list[str] = []
    phrases: list[str] = []
    bystanders: list[str] = []
    """These names were known before the subject. Their sentences are only offered."""


def of_facts(rows: Sequence[Row], language: str) -> Telling:
    telling = Telling()
    for row in rows:
        claim = claim_of(row)
        words = rarity.content_words(f"{row.topic}\n{claim}", language)
        # The model has chosen the other words, and may have used them for anything.
        own = main_stems(f"{row.topic} {row.quote or claim}")
        for word, zipf in words.items():
            if zipf < (rarity.RARE if main_stems(word) <= own else rarity.UNUSUAL):
                telling.sure.append(word)
            elif zipf < rarity.COMMON:
                telling.hints.append(word)
        telling.if_new += rarity.rare_words(row.quote, language, rarity.UNUSUAL)
        numbers = (one.terms for one in values.tokens(claim) if one.is_number)
        telling.figures += [figure for terms in numbers for figure in terms if len(figure) > 2]
        telling.phrases += [plain_form(one) for one in (claim, row.quote) if is_phrase(one, 4)]
        if row.topic:
            # As a receipt, a page and its Story have it.
            joints = (": ", "**: ", "** was: ")
            claims = (claim, row.claim.strip(" ."))
            telling.phrases += [
                plain_form(row.topic + joint + c) for joint in joints for c in claims
            ]
    sure = distinct(telling.sure)
    if_new = [word for word in distinct(telling.if_new) if word not in sure]
    hints = [word for word in distinct(telling.hints) if word not in sure][:_MOST_HINTS]
    return Telling(sure, if_new, hints, telling.figures, distinct(telling.phrases))


def of_words(words: str, language: str) -> Telling:
    rare = rarity.rare_words(words, language)
    return Telling(sure=rare[:1], phrases=[plain_form(words).strip(" .,!?")])


def of_description(words: str, told: str, language: str) -> Telling:
    """In "Ota's debt", the name alone does not tell of the debt, unless it came with it."""
    numbers = (one.terms for one in values.tokens(told) if one.is_number)
    return Telling(
        if_new=distinct([*rarity.rare_words(words, language), *rarity.rare_words(told, language)]),
        hints=parts_of(words),
        figures=[figure for terms in numbers for figure in terms if len(figure) > 2],
        phrases=of_words(words, language).phrases,
    )


def parts_of(words: str) -> list[str]:
    """Returns the words that carry meaning, each as it is spelt."""
    return distinct(word for word in re.findall(r"\w+", plain_form(words)) if main_stems(word))


def longer_forms(word: str, text: str) -> list[str]:
    """Returns the text's inflected forms of the word. A name with an ending may be another's."""
    written = parts_of(" ".join(filter(str.islower, re.findall(r"\w+", text))))
    forms = [word + ending for ending in _ENDINGS if word + ending in written]
    forms = [one for one in forms if main_stems(one) == main_stems(word)]
    return forms if len(word) >= _SHORTEST_ROOT else []


def of_messages(text: str, language: str) -> Telling:
    return Telling(if_new=rarity.rare_words(text, language))


def of_series(name: str, entries: Sequence[str], language: str) -> Telling:
    """An advisor retells an entry with the series' name. One such as 148/95 needs no name."""
    written = (_DAY.sub(" ", one) for one in entries)
    numbers = distinct(number for one in written for number in _NUMBER.findall(one))
    round_ones = [one for one in numbers if _ROUND.fullmatch(one)]
    others = [one for one in numbers if one not in round_ones]
    return Telling(
        if_new=rarity.rare_words(name, language),
        hints=[name.replace("-", " "), *round_ones] if numbers else [],
        figures=[values.figure(part) for one in others for part in one.split("/") if part[1:]],
        phrases=[one for one in others if _PAIR.fullmatch(one)],
    )


def claim_of(row: Row) -> str:
    return row.claim.removeprefix(INFERRED).strip(" .")
