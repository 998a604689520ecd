"""Finds the sentences of logs, the journal and pages that hold the words, and groups them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from bot.core.erasing import kinds
from bot.core.erasing.cutter import Cutter
from bot.core.erasing.erasure import Erasure
from bot.core.erasing.exchanges import is_persons
from bot.core.erasing.hints import Hints
from bot.core.erasing.kinds import Kind
from bot.core.erasing.plan import Found
from bot.core.erasing.words import Finder, Words, distinct, plain_form
from state import logs, stream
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
    hint: str = ""
    """It has only this everyday word."""
    is_telling: bool = True


def sentences_in(path: str, text: str, cutter: Cutter, hints: Hints) -> Iterator[Sentence]:
    for place, prose, is_models in _prose_in(path, text, cutter):
        found = list(cutter.finder.sentences_in(prose))
        yield from (Sentence(place, one) for one in found)
        for one in hints.finder.sentences_in(prose):
            if one not in found:
                is_telling = hints.is_telling(one, place, is_models)
                yield Sentence(place, one, hints.finder.rare_word_in(one), is_telling)


def grouped(sentences: Sequence[Sentence], words: Words) -> list[Found]:
    """Makes a short list. It takes a word that is common in this home out of `words`."""
    finder = Finder(words)
    places = defaultdict(set)
    for one in sentences:
        places[finder.rare_word_in(one.text)].add(one.place)
    widespread = [word for word in words.rare[1:] if len(places[word]) > _WIDESPREAD]
    words.rare = [word for word in words.rare if word not in widespread]
    is_few = len({one.place for one in sentences if one.is_telling}) <= _MOST_PLACES
    groups: dict[_Group, list[str]] = defaultdict(list)
    for one in sentences:
        word = one.hint or finder.rare_word_in(one.text)
        if is_few and one.is_telling:
            group: _Group = ("note" if "/" in one.place else "conversation", one.place, True)
        else:
            is_sure = word not in widespread or finder.has_phrase(one.text)
            group = ("word", word, one.is_telling and is_sure)
        groups[group].append(one.text)
    found = []
    for (kind, name, is_ticked), texts in groups.items():
        plain = distinct(map(plain_form, texts))
        takes = Erasure(words=Words(sentences=plain))
        keeps = Erasure(words=Words(kept=plain))
        found.append(Found(kind, name, texts[0], is_ticked, len(texts), takes, keeps))
    return sorted(found, key=lambda one: not one.is_ticked)


def _prose_in(path: str, text: str, cutter: Cutter) -> Iterator[tuple[str, str, bool]]:
    """Yields each piece with its place, and whether a model has written it."""
    kind = cutter.shelves.kind_of(path)
    file = kinds.original(path)
    conversation = kinds.conversation_of(path)
    if kind is Kind.MONTH:
        for entry in stream.parse(text):
            yield entry.conversation or file, entry.text, bool(entry.conversation)
    elif kind is Kind.RECORDS:
        for record in cutter.records_in(path, text):
            text = text.replace(record.typed.rstrip("\n"), "", 1)
            if record.is_prose:
                yield Row("story", record.typed).sources[-1], record.typed, True
        yield file, text, False
    elif conversation:
        yield conversation, text.partition("\n## ")[0], False
        for logged in logs.numbered_entries(text):
            yield conversation, logged.body, not is_persons(logged)
    else:
        yield file, text, False
