"""Judges whether a guarded passage really answers a search, and cuts it to the part that does."""

from functools import lru_cache

from bot.support import rarity
from state.search_query import Hit
from state.stems import main_stems, sentence_pattern

CLOSE_IN_MEANING = 0.6
GAP = " […] "
_BEFORE_A_NUMBER = r"(?:(?<=\b[Nn][or]\.)|(?<=\b[Tt]el\.)|(?<=\bč\.)) \S*\d"
_SENTENCE = sentence_pattern(gap=rf"(?<!\b[DM]r\.)(?<!\bMUDr\.)(?!{_BEFORE_A_NUMBER})\s")
"""A sentence goes on after "Serial no.", since what was asked for stands there."""


def matching_part(hit: Hit, query: str, language: str) -> str:
    """Returns "" if the passage shares only a chance word with the query.

    A sentence matches by a rare word, by two others, or by all that the query has.
    """
    wanted = main_stems(query)
    sentences = _SENTENCE.findall(hit.text)
    shared = [wanted & main_stems(sentence) for sentence in sentences]
    if not any(shared):
        return ""
    rare = _rare_stems(query, language)
    is_real = [stems == wanted or len(stems) > 1 or bool(stems & rare) for stems in shared]
    return GAP.join(one for one, is_kept in zip(sentences, is_real, strict=True) if is_kept)


@lru_cache(maxsize=1)
def _rare_stems(query: str, language: str) -> set[str]:
    """Each passage of one search asks for them."""
    return main_stems(" ".join(rarity.rare_words(query, language, rarity.TELLING)))
