"""Finds the sentences of logs, the journal and pages that hold the words, and groups them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from bot.core.erasing import kinds
from bot.core.erasing.cutter import Cutter
from bot.core.erasing.erasure import Erasure
from bot.core.erasing.kinds import Kind
from bot.core.erasing.plan import Found
from bot.core.erasing.words import Finder, Words, distinct, plain_form
from state import stream
from state.pages import Row

_MOST_PLACES = 6
"""With more places than this, the sentences are listed by their word."""
_WIDESPREAD = 30
"""A word in more conversations than this, such as a partner's name, is common in this home."""

_Group = tuple[Literal["conversation", "word", "note"], str, bool]


class Sentence(NamedTuple):
    place: str
    """It is a conversation, or else a path."""
    text: str
    is_hint: bool


def sentences_in(path: str, text: str, cutter: Cutter, hints: Finder) -> Iterator[Sentence]:
    for place, prose in _prose_in(path, text, cutter):
        found = list(cutter.finder.sentences_in(prose))
        yield from (Sentence(place, one, False) for one in found)
        yield from (
            Sentence(place, one, True) for one in hints.sentences_in(prose) if one not in found
        )


def grouped(sentences: Sequence[Sentence], words: Words, common: Sequence[str]) -> list[Found]:
    """Makes a short list. It takes a word that is common in this home out of `words`."""
    finder = Finder(words)
    second = Finder(Words(list(common[1:])))
    places = defaultdict(set)
    for one in sentences:
        places[finder.rare_word_in(one.text)].add(one.place)
    widespread = [word for word in words.rare[1:] if len(places[word]) > _WIDESPREAD]
    words.rare = [word for word in words.rare if word not in widespread]
    is_few = len({one.place for one in sentences if not one.is_hint}) <= _MOST_PLACES
    groups: dict[_Group, list[str]] = defaultdict(list)
    for one in sentences:
        word = finder.rare_word_in(one.text)
        if one.is_hint:
            has_both = second.holds(one.text)
            group: _Group = ("word", " ".join(common[: 1 + has_both]), has_both)
        elif is_few:
            group = ("note" if "/" in one.place else "conversation", one.place, True)
        else:
            group = ("word", word, word not in widespread or finder.has_phrase(one.text))
        groups[group].append(one.text)
    found = []
    for (kind, name, is_ticked), texts in groups.items():
        plain = distinct(map(plain_form, texts))
        takes = Erasure(words=Words(sentences=plain))
        keeps = Erasure(words=Words(kept=plain))
        found.append(Found(kind, name, texts[0], is_ticked, len(texts), takes, keeps))
    return sorted(found, key=lambda one: not one.is_ticked)


def _prose_in(path: str, text: str, cutter: Cutter) -> Iterator[tuple[str, str]]:
    kind = cutter.shelves.kind_of(path)
    file = kinds.original(path)
    if kind is Kind.MONTH:
        yield from ((entry.conversation or file, entry.text) for entry in stream.parse(text))
    elif kind is Kind.RECORDS:
        for record in cutter.records_in(path, text):
            text = text.replace(record.typed.rstrip("\n"), "", 1)
            if record.is_prose:
                yield Row("story", record.typed).sources[-1], record.typed
        yield file, text
    else:
        yield kinds.conversation_of(path) or file, text
