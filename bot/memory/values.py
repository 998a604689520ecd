"""Finds where a text states a fact's value, so that a mark can stand at that and nothing else."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise, product
from typing import NamedTuple

import regex

from state.stems import main_stems, sentence_pattern

_TOKEN = regex.compile(
    r"\[\[[^\]]*\]\]|(?P<link>document:[0-9a-f]+)|\d{4}-\d\d-\d\d(?:T[\d-]+)?"
    r"|(?P<number>\d(?:\d|[.,:](?=\d)|[ \xa0](?=\d{3}\b))*)|[\p{L}\p{M}]+"
)
_SENTENCE = sentence_pattern()
_UNTIL = re.compile(r" \(until [\d-]+\)")
_DENIED = re.compile(
    r"(?:\b(?:not|no longer|instead of|rather than|formerly|previously|(?:up|down) from"
    r"|ne|nikoliv?|není|místo|dříve|nie|zamiast|wcześniej)|\((?:was|bylo|było)) .*?"
    r"(?=[,.;:](?!\d)|[()]|\b(?:but|and|ale|i)\b|$)",
    re.IGNORECASE,
)
"""It matches the end of "sulfonamides, not penicillin", where a new claim names the old value."""
_LONG_NUMBER = 3
_START = 5
"""So many letters make "weighs" name the topic Weight."""


class Token(NamedTuple):
    terms: frozenset[str]
    """A number has its digits, and a word its stems. A filler has none."""
    written: str
    end: int
    is_number: bool


class Value(NamedTuple):
    """A value is what an old claim says and the present one does not."""

    numbers: frozenset[str]
    words: frozenset[str]
    about: frozenset[str]
    """These are the stems of its topic, and of the words around its numbers."""
    neighbours: frozenset[tuple[str, str]]
    """Each is one of its numbers, and a word that stood next to it."""
    topic: frozenset[str]
    successors: frozenset[str]
    """These are the terms that have come in its place."""
    labels: frozenset[tuple[str, str]] = frozenset()
    """Each is a number that the present claim has for something else, and a stem that names it."""

    @property
    def terms(self) -> frozenset[str]:
        return self.numbers or self.words


def value_of(topic: str, claim: str, quote: str, present: str | None) -> Value:
    """With no present claim the fact has ended, and its words say more than its numbers."""
    old = tokens(_UNTIL.sub("", claim))
    new = _terms(tokens(_UNTIL.sub("", present or "")))
    # What both claims deny has not changed.
    denied = _terms(tokens(" ".join(_DENIED.findall(claim))))
    new &= _terms(tokens(stated(_UNTIL.sub("", present or "")))) | denied
    topical = frozenset(main_stems(topic))
    numbers = _terms([one for one in old if one.is_number]) - new
    labels = _relabelled(old, tokens(stated(present or "")), new)
    numbers |= {number for number, _ in labels}
    words = _terms([one for one in old if not one.is_number])
    gone = words - new - (topical if present is not None else frozenset())
    neighbours = {pair for text in (claim, quote) for pair in _neighbours(tokens(text))}
    if present is None and gone:
        numbers = frozenset()
    about = topical | (words - _units(old) if numbers else frozenset())
    return Value(numbers, gone, about, frozenset(neighbours), topical, new - _terms(old), labels)


def stated(text: str) -> str:
    """Returns the text without what it says is not so, or no longer."""
    return _DENIED.sub(" ", text)


def places(value: Value, text: str, is_source: bool) -> Iterator[int]:
    """Yields where the value ends, in each sentence that states it.

    Outside the conversation in which it was told, the sentence must name its topic too.
    """
    for sentence in _SENTENCE.finditer(text):
        own = tokens(sentence[0])
        terms = _terms(own)
        if value.terms.isdisjoint(terms) or (value.successors and value.successors <= terms):
            continue
        is_about_it = not value.about.isdisjoint(terms - value.terms)
        starts = {word[:_START] for word in (*terms, *(one.written for one in own))}
        names_topic = any(one[:_START] in starts for one in value.topic)
        if not (is_source or names_topic):
            continue
        if value.numbers:
            ends = _numbers_in(value, own, is_source and is_about_it, is_source)
        elif _has_enough_words(value, terms, is_source):
            ends = [max(one.end for one in own if one.terms & value.words)]
        else:
            ends = []
        yield from (sentence.start() + end for end in ends)


def _has_enough_words(value: Value, terms: frozenset[str], is_source: bool) -> bool:
    """An ended fact has all its words in its value, and another matter may share some of them."""
    found = len(value.words & terms)
    if not (is_source or value.successors):
        return 4 * found >= 3 * len(value.words)
    return 2 * found >= len(value.words) + (not is_source)


def tokens(text: str) -> list[Token]:
    found = []
    for match in _TOKEN.finditer(text):
        written = match[0].casefold()
        if match["link"]:
            continue
        if match["number"]:
            terms = {figure(written)}
        else:
            terms = {written} if written[0].isdigit() or written[0] == "[" else main_stems(written)
        is_number = bool(match["number"]) or written[0].isdigit()
        found.append(Token(frozenset(terms), written, match.end(), is_number))
    return found


def figure(number: str) -> str:
    """3,200 and 3 200 are one number, and so are 92,5 and 92.5."""
    return re.sub(r"[ \xa0.,](?=\d{3}(?!\d))", "", number).replace(",", ".")


def _numbers_in(value: Value, own: Sequence[Token], is_likely: bool, is_source: bool) -> list[int]:
    """A short number stands for many things, so the word after it has to fit."""
    ends = []
    for at, token in enumerate(own):
        for number in token.terms & value.numbers:
            labels = {stem for one, stem in value.labels if one == number}
            if labels and labels.isdisjoint(_label(own, at)):
                continue
            following = own[at + 1] if at + 1 < len(own) else None
            is_joined = (
                following is not None and following.end - len(following.written) <= token.end + 1
            )
            unit = following if following and is_joined else None
            if unit and (number, unit.written) in value.neighbours:
                ends.append(unit.end if unit.terms else token.end)
                continue
            is_after_its_word = at > 0 and (number, own[at - 1].written) in value.neighbours
            is_bare = not (unit and unit.terms)
            is_long = len(number) >= _LONG_NUMBER
            if is_long or (is_bare and (is_likely or (is_source and is_after_its_word))):
                ends.append(token.end)
    return ends


def _relabelled(
    old: Sequence[Token], present: Sequence[Token], kept: frozenset[str]
) -> frozenset[tuple[str, str]]:
    """Finds the 5 of "warfarin 5 mg", where it is now "warfarin 3 mg and Nebilet 5 mg"."""
    before, now = _labelled(old), _labelled(present)
    named = {stem for _, stem in now}
    moved = kept - {number for number, _ in set(_amounts(old)).intersection(_amounts(present))}
    return frozenset(
        (number, stem) for number, stem in before - now if number in moved and stem in named
    )


def _amounts(own: Sequence[Token]) -> Iterator[tuple[str, str]]:
    """Yields the 5 and the warfarin of "5 mg of warfarin", where the name comes last."""
    words = [one for one in own if one.written != "of"]
    for number, unit, name in zip(words, words[1:], words[2:], strict=False):
        if number.is_number and not (unit.is_number or name.is_number):
            yield from product(number.terms, name.terms)


def _labelled(own: Sequence[Token]) -> set[tuple[str, str]]:
    numbers = ((at, token) for at, token in enumerate(own) if token.is_number)
    return {(one, stem) for at, token in numbers for one in token.terms for stem in _label(own, at)}


def _label(own: Sequence[Token], at: int) -> frozenset[str]:
    """Returns the stems of the word just before a number, unless that is another's unit."""
    words = (place for place in reversed(range(max(at - 2, 0), at)) if own[place].terms)
    place = next(words, None)
    if place is None or own[place].is_number:
        return frozenset()
    is_unit = place > 0 and own[place - 1].is_number and place < at - 1
    return frozenset() if is_unit else own[place].terms


def _units(own: Sequence[Token]) -> frozenset[str]:
    return _terms([unit for number, unit in pairwise(own) if number.is_number])


def _neighbours(own: Sequence[Token]) -> Iterator[tuple[str, str]]:
    for at, token in enumerate(own):
        for number in token.terms if token.is_number else ():
            yield from ((number, one.written) for one in own[max(at - 1, 0) : at + 2])


def _terms(own: Sequence[Token]) -> frozenset[str]:
    return frozenset().union(*(one.terms for one in own))
