"""Marks a value that has since been replaced, has ended or was taken back, wherever it stands."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, lru_cache
from textwrap import shorten
from typing import NamedTuple

from bot.memory import values
from bot.memory.audience import Audience
from bot.memory.values import Value
from state import logs
from state.pages import INFERRED, SECTIONS, UNDONE_FILE, Page, Row, comparable
from state.stems import main_stems
from state.store import Store
from state.stream import Entry
from workspaces.text import FileError

_SHOWN = 300
_LETTERS = re.compile(r"[a-z]+")


class _Old(NamedTuple):
    row: Row
    now: Row | None
    value: Value
    page: str
    """It is a persona's name, or "" for the profile."""
    is_undone: bool = False


class Marker:
    """It serves one read set or one search."""

    def __init__(self, store: Store, audience: Audience) -> None:
        self._store = store
        self._audience = audience

    def entry(self, entry: Entry) -> Entry:
        return replace(entry, text=self.marked(entry.text, entry.conversation))

    def marked(self, text: str, conversation: str) -> str:
        """`conversation` is the one in which the text was written, if that is known."""
        if not self._by_term:
            return text
        terms = {term for token in values.tokens(text) for term in token.terms}
        marks = {}
        for old in {id(one): one for term in terms for one in self._candidates(term)}.values():
            told = "".join(old.row.own_sources[:1])
            is_source = bool(told) and told == conversation
            # What was said after the change, and has the old value, is about something else.
            last = old.row.changed_in or f"{old.row.ended_on or 9999}~"
            if is_source or (told <= conversation <= last and self._is_known(old)):
                for place in values.places(old.value, text, is_source):
                    rest_of_word = _LETTERS.match(text, place)
                    marks[rest_of_word.end() if rest_of_word else place] = self._mark(old)
        first = {mark: place for place, mark in sorted(marks.items(), reverse=True)}
        for place, mark in sorted(marks.items(), reverse=True):
            is_repeated = place != first[mark] and mark.startswith("[Replaced.")
            text = f"{text[:place]} {'[Replaced.]' if is_repeated else mark}{text[place:]}"
        return text

    def log(self, log: str, conversation: str) -> str:
        lines = log.split("\n")
        return "\n".join(one if one[:1] == "#" else self.marked(one, conversation) for one in lines)

    def old_row(self, text: str) -> str:
        """Gives a row of Story the present value of its topic."""
        every = (one for own in self._olds for one in own if not one.is_undone)
        old = next((one for one in every if one.row.text.startswith(text)), None)
        return f"{text} {self._mark(old)}" if old and old.now else text

    def board(self, text: str, rows: Iterable[Row]) -> str:
        """Marks each row whose topic the person has since changed with another advisor."""
        pages = self._store.pages
        shared = _by_topic(pages.facts(pages.profile))
        for row in rows:
            now = shared.get(comparable(row.topic))
            if now and _is_newer(now, row) and self._audience.may_read_row(now.text):
                mark = f"[Newer, in the profile: {shorten(now.claim, _SHOWN, placeholder='…')}]"
                text = text.replace(row.text.strip(), f"{row.text.strip()} {mark}")
        return text

    def _candidates(self, term: str) -> Iterator[_Old]:
        for index in self._by_term:
            yield from index.get(term, ())

    def _is_known(self, old: _Old) -> bool:
        """A mark on another conversation's words would tell of a fact that was kept apart."""
        told = old.row.own_sources[:1]
        return self._is_own(old) or any(map(self._audience.may_hear_of, told))

    def _is_own(self, old: _Old) -> bool:
        if old.page:
            is_askers = old.page.lower() == self._audience.asker.name.lower()
            return is_askers and self._audience.may_read_own((old.now or old.row).text)
        return self._audience.may_read_row((old.now or old.row).text)

    def _mark(self, old: _Old) -> str:
        now = old.now
        if old.is_undone:
            return "[The person has taken this back.]"
        if now is None:
            return f"[Ended on {old.row.ended_on}.]"
        is_told = now.is_persons and any(map(self._audience.may_hear_of, now.sources[:1]))
        if now.document or not (self._is_own(old) or is_told):
            return "[Replaced since.]"
        since = f", since {now.sources[-1][:10]}" if now.sources else ""
        return (
            f"[Replaced. {now.topic} is now: {shorten(now.claim, _SHOWN, placeholder='…')}{since}.]"
        )

    @cached_property
    def _olds(self) -> list[tuple[_Old, ...]]:
        pages = self._store.pages
        found = []
        for path in pages.all():
            with suppress(FileError):
                found.append(
                    _olds_in(pages.facts(path), "" if path == pages.profile else path.stem)
                )
        with suppress(FileError):
            found.append(tuple(self._undone()))
        return found

    @cached_property
    def _by_term(self) -> list[dict[str, list[_Old]]]:
        return [_index(own) for own in self._olds if own]

    def _undone(self) -> Iterator[_Old]:
        pages = self._store.pages
        root = self._store.markdown.home
        for row in pages.facts(root / UNDONE_FILE).rows(SECTIONS):
            persona = logs.head_at(root, "".join(row.sources[:1])).persona
            own = (pages.facts(path) for path in (pages.of(persona), pages.profile))
            now = next((one for page in own for one in page.rows(topic=row.topic)), None)
            yield _Old(row, now, _value(row, now), persona, is_undone=True)


@lru_cache(maxsize=16)
def _by_topic(page: Page) -> dict[str, Row]:
    return {comparable(row.topic): row for row in page.rows() if row.topic and row.is_persons}


def _is_newer(now: Row, old: Row) -> bool:
    if not (now.sources and old.sources) or now.claim == old.claim:
        return False
    return logs.id_order(now.sources[-1]) > logs.id_order(old.sources[-1])


@lru_cache(maxsize=32)
def _olds_in(page: Page, name: str) -> tuple[_Old, ...]:
    present = {comparable(row.topic): row for row in page.rows()}
    told = {(comparable(row.topic), *row.own_sources[:1]) for row in page.rows(SECTIONS)}
    uses = Counter(stem for topic in present for stem in main_stems(topic))
    found = []
    for row in page.rows(("story",)):
        topic = comparable(row.topic)
        now = present.get(topic)
        # A page that was only shortened has no new row from the conversation that changed it.
        is_replaced = now is not None and (topic, row.changed_in) in told
        if topic and (is_replaced or row.ended_on):
            shared = frozenset(one for one in main_stems(topic) if uses[one] > (now is not None))
            found.append(_Old(row, now, _value(row, now, shared), name))
    return tuple(found)


@lru_cache(maxsize=4096)
def _value(row: Row, now: Row | None, shared: frozenset[str] = frozenset()) -> Value:
    """A word that other topics have too, as in "Music liked", does not name this one."""
    claim = row.claim.removeprefix(INFERRED)
    for source in row.sources[:1]:
        claim = claim.replace(f"as of {source[:10]}", "")  # That day is no part of the value.
    value = values.value_of(row.topic, claim, row.quote, now.claim if now else None)
    return value._replace(topic=value.topic - shared or value.topic)


@lru_cache(maxsize=32)
def _index(olds: tuple[_Old, ...]) -> dict[str, list[_Old]]:
    found = defaultdict(list)
    for old in olds:
        for term in old.value.terms:
            found[term].append(old)
    return found


class Correction(NamedTuple):
    old: Value
    topic: str
    now: str


def corrections(store: Store, is_heard: Callable[[str], bool]) -> list[Correction]:
    """Lists the values that the person has replaced, but for those that are kept private."""
    pages = store.pages
    found = []
    for path in pages.all():
        page = "" if path == pages.profile else path.stem
        with suppress(FileError):
            for old in _olds_in(pages.facts(path), page) if is_heard(page) else ():
                now = old.now
                heads = (
                    (logs.head_at(store.markdown.home, one) for one in now.sources) if now else ()
                )
                is_private = any(one.mark == logs.PRIVATE for one in heads)
                if now and now.is_persons and (now.released_from or not is_private):
                    found.append(Correction(old.value, now.topic, now.claim[:_SHOWN]))
    return found
