"""Keeps in sight the deadlines that a document or a notice names, and the person has not taken up.

A busy person skips a button, and that must not let the day pass in silence. So each gets a row
with the mark `offered`, which the agenda raises only shortly before its day.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import partial

from bot.core.events import DeadlineTold
from bot.core.names import names_in
from bot.core.open_things import OpenThing
from bot.core.records.record import id_for
from bot.core.records.rows import COPIED, Row, TaskList, as_text
from bot.core.registry import Registry
from bot.core.scheduler import Due
from bot.core.shelf.card import Card, Deadline, cards_in
from bot.core.shelf.finder import Finder
from bot.features.documents.deadlines import OFFERED, DeadlineView, handle_of, id_of, is_offered
from bot.features.documents.view import DocumentView
from state import shelf
from state.notes import Note
from state.pages import one_line
from state.stems import SENTENCE, main_stems

_WAITING = Note("deadline-offers", list[tuple[str, str]])
"""For each chat, it holds the cards whose deadlines have not been offered, by file and ID."""
_MOST = 3
_LONGEST = 300
_AHEAD = timedelta(days=14)
"""A reminder so long before a deadline may be for it, and a document's comes into sight then."""
_LONG_PAST = timedelta(days=30)
"""One that is older is only listed, and no advisor is told of it."""
_SUM = re.compile(r"(?<![\d/.-])(?!20\d\d\b)\d(?:[ ,.]?\d){2,}(?![\d/:-])")


@dataclass(eq=False, repr=False)
class Offers:
    view: DocumentView
    deadlines: DeadlineView
    registry: Registry

    def add(self, chat: str, card: Card) -> None:
        notes = self.view.messenger.store.notes
        waiting = [*(notes.get(_WAITING, chat) or ()), (card.file, card.id)]
        notes.set(_WAITING, list(dict.fromkeys(waiting)), chat)

    def send(self, chat: str) -> None:
        """Those of a whole pile of documents wait on their cards, until they are near."""
        messenger = self.view.messenger
        waiting = messenger.store.notes.get(_WAITING, chat)
        if not waiting:
            return
        messenger.store.notes.set(_WAITING, None, chat)
        root = messenger.home.root
        cards = [card for file, name in waiting for card in cards_in(root, file) if card.id == name]
        rows = [(card, self._row(card, one)) for card in cards for one in self.view.untaken(card)]
        own = self._own_rows() if rows else []
        news = {card.file: card for card, row in rows if not _is_covered(row, own, _is_for)}
        for card in list(news.values())[:_MOST]:
            self.view.offer_deadlines(chat, card)
        for _, row in rows:
            if not self.deadlines.book.find(row.id):
                self.deadlines.book.put(row)

    def on_notice(self, told: DeadlineTold) -> None:
        """A job may tell of one bill every day."""
        lines = (" ".join(filter(_is_statement, SENTENCE.findall(one))) for one in _lines(told))
        text = as_text(one_line(" ".join(lines)) or one_line(told.text))[:_LONGEST]
        same_day = (one for one in self.deadlines.book.all() if one.day == told.day)
        is_told = any(
            _retells(text, one.text) or (not told.is_untrusted and _nudges(text, one))
            for one in same_day
        )
        if told.day < self._today or is_told:
            return
        marks = (f"{OFFERED}{self._today}", *([COPIED] if told.is_untrusted else ()))
        name = id_for(text, str(told.day))
        self.deadlines.book.put(
            Row(id=name, origin=told.origin, text=text, day=told.day, marks=marks)
        )

    def open_things(self) -> Iterator[OpenThing]:
        """It is no deadline to raise while the person's own reminder for it is still to come."""
        rows = [one for one in self._rows() if self._is_in_sight(one)]
        own = self._own_rows() if rows else []
        coming = [one for one in own if one.is_open and one.day and one.day >= self._today]
        for row in rows:
            is_covered = _is_covered(row, coming, _is_for)
            past = self._today - (row.day or self._today)
            yield replace(
                self.deadlines.open_thing(row),
                is_deadline=not is_covered and past <= _LONG_PAST,
                is_offered=True,
                is_routine=is_covered or past > timedelta(),
            )

    def plan(self) -> Iterator[Due]:
        """Whoever ticks off their own reminder for that very sum has met the deadline too."""
        now = self.view.messenger.clock.now()
        rows = self._rows()
        done = [one for one in self._own_rows() if not one.is_open] if rows else []
        for row in rows:
            if _is_covered(row, done, _has_same_sum):
                # Once, so that the person can open it again by hand.
                yield Due(now, partial(self._close, row), {row.id: "met"})

    @property
    def _today(self) -> date:
        return self.view.messenger.clock.now().date()

    def _rows(self) -> list[Row]:
        return [one for one in self.deadlines.listed() if is_offered(one)]

    def _row(self, card: Card, deadline: Deadline) -> Row:
        return self.deadlines.row_for(card, deadline, OFFERED)

    def _close(self, row: Row) -> None:
        self.deadlines.book.put(replace(row, status="done", closed=self._today))

    def _is_in_sight(self, row: Row) -> bool:
        ahead = (row.day or self._today) - self._today
        return not handle_of(row) or (ahead <= _AHEAD and self._is_still_set(row))

    def _is_still_set(self, row: Row) -> bool:
        """The document may have left the shelf, or have been described again."""
        digest = handle_of(row).removeprefix(shelf.PREFIX)
        cards = Finder(self.view.messenger.home.root).with_digest(digest)
        return any(id_of(card, one) == row.id for card in cards for one in card.deadlines)

    def _own_rows(self) -> list[Row]:
        """Returns the person's reminders and promises that may stand in for a deadline."""
        first = self._today - _LONG_PAST - _AHEAD
        books = (one for one in self.registry.books.values() if isinstance(one.layout, TaskList))
        rows: Iterator[Row] = (
            row for book in books if book is not self.deadlines.book for row in book.all()
        )
        near = (one for one in rows if one.day and one.day >= first)
        return [one for one in near if not one.rule and one.status != "dropped"]


def _lines(told: DeadlineTold) -> list[str]:
    return re.sub(r"\]\(\S*\)|[*`\[]", "", told.text).splitlines()


def _is_statement(sentence: str) -> bool:
    """An offer to remind has no place in a list."""
    return not sentence.rstrip().endswith("?")


def _is_covered(offered: Row, own: list[Row], fits: Callable[[Row, Row], bool]) -> bool:
    last = offered.day or date.max
    near = (one for one in own if one.day and last - _AHEAD <= one.day <= last)
    return any(fits(one, offered) for one in near)


def _is_for(own: Row, offered: Row) -> bool:
    """Words such as "pay" and "bill" fit any, and a name alone may be about something else."""
    if _has_same_sum(own, offered):
        return True
    words, own_words = main_stems(offered.text), main_stems(own.text)
    is_named = not words.isdisjoint(names_in(own.text))
    is_same_talk = own.origin.conversation == (offered.origin.conversation or None)
    return (is_named or is_same_talk) and 2 * len(words & own_words) >= len(own_words) > 0


def _has_same_sum(own: Row, offered: Row) -> bool:
    """The 500 of a pill is not the 500 of a bill, so they must share a word too."""
    has_sum = not _sums(own.text).isdisjoint(_sums(offered.text))
    return has_sum and any(map(str.isalpha, main_stems(own.text) & main_stems(offered.text)))


def _retells(new: str, old: str) -> bool:
    if not _sums(new) <= _sums(old):
        return False
    known = main_stems(old)
    return main_stems(new) <= known or bool(_sums(new) and names_in(new) & known)


def _nudges(new: str, old: Row) -> bool:
    """An advisor that has read nothing new puts a document's deadline in its own words."""
    words, names = main_stems(new), names_in(old.text)
    has_other_sum = not _sums(old.text) <= _sums(new)
    is_alike = bool(words & names) and len(words & main_stems(old.text) - names) > 1
    return bool(handle_of(old)) and is_alike and not has_other_sum


def _sums(text: str) -> set[str]:
    return {re.sub(r"\D", "", one) for one in _SUM.findall(text)}
