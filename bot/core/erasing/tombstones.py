"""A tombstone tells the other machines of an erasure. It names IDs, and never the words.

A machine that still has the thing finds the words again in its own copy.
"""

from collections.abc import Callable, Iterator, Mapping
from difflib import SequenceMatcher

from msgspec import Struct, field

from bot.core.erasing import kinds
from bot.core.erasing.cutter import Cutter
from bot.core.erasing.erasure import Erasure, Places, path_key
from bot.core.erasing.exchanges import is_persons
from bot.core.erasing.kinds import Kind, Shelves
from bot.core.erasing.words import Words, distinct, plain_form, sentences_of
from bot.support import rarity
from state import logs, stream
from state.logs import ERASED
from state.stems import is_phrase


class Tombstone(Struct):
    places: Places = field(default_factory=Places)
    marked: list[str] = []
    """In these files, a mark stands where a sentence was."""
    first_commit: str = ""
    """A history that has this commit is one from before the erasure."""


def path_of(name: str) -> str:
    return f"{kinds.TOMBSTONES}/{name}.json"


def erasure_from(
    tombstone: Tombstone,
    shelves: Shelves,
    old: Mapping[str, str],
    new: Mapping[str, str],
    remaining: Callable[[list[str]], set[str]],
    language: str,
) -> Erasure:
    """`old` are the files with the thing, and `new` those without it.

    `remaining` says which of some words still stand in the new files. The person has kept those.
    """
    cutter = Cutter(Erasure(tombstone.places), shelves)
    months = {f"state/stream/{conversation[:7]}.md" for conversation in cutter.sources}
    records: list[str] = []
    told: list[str] = []
    sentences: list[str] = []
    for path in old:
        if cutter.is_named(path) or path in months:
            named = records if shelves.kind_of(path) is Kind.RECORDS else told
            named += _named_in(path, old[path], cutter)
        if path_key(path) in tombstone.marked and path in new:
            sentences += _marked_in(cutter.cut(path, old[path]), new[path])
    # Nobody ticks a list here, so a message's word counts only if hardly anybody uses it.
    rare = rarity.rare_words("\n".join(records), language)
    rare += rarity.rare_words("\n".join(told), language, rarity.UNLISTED)
    rare = distinct(rare or rarity.rare_words("\n".join(sentences), language, rarity.UNUSUAL))
    kept = remaining(rare)
    rare = [word for word in rare if word not in kept]
    short = (plain_form(text)[:1000] for text in (*records, *told) if is_phrase(text, 4))
    words = Words(rare, rarity.lookalikes(rare, language), distinct(short), distinct(sentences))
    return Erasure(tombstone.places, words)


def _named_in(path: str, text: str, cutter: Cutter) -> Iterator[str]:
    """Yields the person's words and the records that the tombstone names in the file."""
    places = cutter.erasure.places
    kind = cutter.shelves.kind_of(path)
    conversation = kinds.conversation_of(path)
    if kind is Kind.LOG:
        for entry in filter(is_persons, logs.numbered_entries(text)):
            if conversation in places.conversations or (conversation, entry.id) in places.entries:
                yield entry.body
    elif kind is Kind.MONTH:
        yield from (
            one.text for one in stream.parse(text) if one.conversation in places.conversations
        )
    elif kind is Kind.RECORDS:
        taken = (one for one in cutter.records_in(path, text) if cutter.takes(path, one))
        yield from (one.words for one in taken if not one.is_prose)


def _marked_in(old: str, new: str) -> Iterator[str]:
    """Yields the sentences of the old text in whose place the new one has a mark."""
    before = old.split("\n")
    after = new.split("\n")
    for tag, start, end, first, last in SequenceMatcher(None, before, after, False).get_opcodes():
        if tag != "replace":
            continue
        for was, now in zip(before[start:end], after[first:last], strict=False):
            left = sentences_of(now.replace(ERASED, f"{ERASED}."))
            gone = [one for one in sentences_of(was) if one not in left]
            if len(gone) <= now.count(ERASED):
                yield from map(plain_form, gone)
