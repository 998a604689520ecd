"""Chooses the words of a subject that are worth a search."""

from collections.abc import Sequence

from msgspec import Struct

from bot.core.erasing.words import distinct, plain_form
from bot.support import rarity
from state.pages import INFERRED, Row
from state.stems import is_phrase

_ALWAYS = 2


class Telling(Struct):
    sure: list[str] = []
    """These count wherever they stand."""
    if_new: list[str] = []
    """These count only if the home did not use them before the subject was told."""
    common: list[str] = []
    """A subject with no rare word has these two. Together they count, and the first is a hint."""
    phrases: list[str] = []


def of_facts(rows: Sequence[Row], language: str) -> Telling:
    telling = Telling()
    for row in rows:
        claim = row.claim.removeprefix(INFERRED).strip(" .")
        words = rarity.content_words(f"{row.topic}\n{claim}", language)
        rarest = [word for word, zipf in words.items() if zipf < rarity.TELLING][:_ALWAYS]
        telling.sure += rarest + [word for word, zipf in words.items() if zipf < rarity.UNUSUAL]
        telling.if_new += [word for word, zipf in words.items() if zipf < rarity.RARE]
        telling.if_new += rarity.rare_words(row.quote, language, rarity.UNUSUAL)
        telling.common = telling.common or list(words)[:2]
        telling.phrases += [plain_form(one) for one in (claim, row.quote) if is_phrase(one, 4)]
        if row.topic:
            # As a receipt, a page and its Story have it.
            joints = (": ", "**: ", "** was: ")
            telling.phrases += [plain_form(f"{row.topic}{joint}{claim}") for joint in joints]
    if telling.sure:
        telling.common = []
    return _tidied(telling)


def of_words(words: str, language: str) -> Telling:
    rare = rarity.rare_words(words, language)
    return Telling(sure=rare[:1], phrases=[plain_form(words).strip(" .,!?")])


def of_messages(text: str, language: str) -> Telling:
    return Telling(if_new=rarity.rare_words(text, language))


def _tidied(telling: Telling) -> Telling:
    sure = distinct(telling.sure)
    if_new = [word for word in distinct(telling.if_new) if word not in sure]
    return Telling(sure, if_new, telling.common, distinct(telling.phrases))
