"""Keeps in sight the deadlines that a document or a notice names, and the person has not taken up.

A busy person skips a button, and that must not let the day pass in silence. So each gets a row
with the mark `offered`, which the agenda raises only shortly before its day.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import partial

from bot.core.events import DeadlineTold, TurnStart
from bot.core.open_things import OpenThing
from bot.core.records.book import Book
from bot.core.records.record import id_for
from bot.core.records.rows import COPIED, Row, TaskList, as_text
from bot.core.registry import Registry
from bot.core.scheduler import Due
from bot.core.shelf.card import Card, Deadline, cards_in
from bot.core.shelf.finder import Finder
from bot.features.documents import likeness
from bot.features.documents.deadlines import (
    MOVED,
    OFFERED,
    DeadlineView,
    handle_of,
    id_of,
    is_offered,
)
from bot.features.documents.view import DocumentView
from bot.memory.audience import Audience
from bot.support.languages import tr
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
_MOVED = timedelta(days=7)
_LONG_PAST = timedelta(days=30)
"""One that is older is only listed, and no advisor is told of it."""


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
        news = {card.file: card for card, row in rows if not _is_covered(row, own, likeness.is_for)}
        for card in list(news.values())[:_MOST]:
            self.view.offer_deadlines(chat, card)
        for _, row in rows:
            if not self.deadlines.book.find(row.id):
                self.deadlines.book.put(row)

    def on_notice(self, told: DeadlineTold) -> None:
        """A job may tell of one bill every day."""
        sentences = [one for line in _lines(told) for one in SENTENCE.findall(line)]
        # The first says what it is about, even if it is a question.
        kept = [*sentences[:1], *filter(_is_statement, sentences[1:])]
        text = as_text(one_line(" ".join(kept)) or one_line(told.text))[:_LONGEST]
        if told.day < self._today or self._is_told(text, told):
            return
        marks = (f"{OFFERED}{self._today}", *([COPIED] if told.is_untrusted else ()))
        name = id_for(text, str(told.day))
        new = Row(id=name, origin=told.origin, text=text, day=told.day, marks=marks)
        self.deadlines.book.put(self._correcting(new) if told.corrects else new)

    def _is_told(self, text: str, told: DeadlineTold) -> bool:
        same_day = [one for one in self.deadlines.book.all() if one.day == told.day]
        if told.corrects:
            return any(likeness.retells_correction(text, one) for one in same_day)
        return any(
            likeness.retells(text, one.text)
            or (not told.is_untrusted and likeness.nudges(text, one))
            for one in same_day
        )

    def _correcting(self, new: Row) -> Row:
        """Puts the old row aside, and returns the new one as it is to be kept."""
        language = self.view.messenger.home.settings.language
        listed = self.deadlines.listed()
        old = likeness.corrected_by(new.text, listed, language)
        own = [one for one in self._own_rows() if _is_covered(new, [one], likeness.has_same_sum)]
        # To have paid the old sum is not to have met the new one.
        paid = (one.text for one in own if not one.is_open)
        is_taken = any(likeness.has_new_sum(new.text, one) for one in paid)
        is_taken |= bool(old and not is_offered(old))
        if old and self._takes_its_place(new, old, language):
            self.deadlines.book.put(replace(old, status="dropped", closed=self._today))
        elif moved := likeness.moved_by(new.text, [old] if old else listed, language):
            marks = (*moved.marks, MOVED) if _is_a_little_later(new, moved) else moved.marks
            self._mark_changed(self.deadlines.book, replace(moved, marks=marks))
        elif old:
            self._mark_changed(self.deadlines.book, old)
        for book in self._own_books() if old and not new.origin.is_private else ():
            for one in book.all():
                is_for_it = old and _is_covered(old, [one], likeness.has_same_sum)
                if is_for_it and one.is_open and likeness.is_one_bill(one.text, new.text, language):
                    self._mark_changed(book, one)
        return self.deadlines.taken(new) if is_taken else new

    def _takes_its_place(self, new: Row, old: Row, language: str) -> bool:
        """A stranger's mails may move a deadline by some days in all, but cannot end it."""
        if handle_of(old) or old.origin.persona != new.origin.persona or not (old.day and new.day):
            return False
        replaced = (one for one in self.deadlines.book.all() if one.status == "dropped")
        earlier = (one for one in replaced if likeness.is_one_bill(one.text, old.text, language))
        days = [old.day, *(one.day for one in earlier if one.day and one.day > old.day - _AHEAD)]
        is_near = all(abs(new.day - day) <= _MOVED for day in days)
        # "Call us by tomorrow about that bill" is another thing to do, and not the bill.
        is_the_bill = new.day >= old.day or likeness.has_new_sum(new.text, old.text)
        return is_near and is_the_bill and new.day != self._today

    def _mark_changed(self, book: Book[Row], row: Row) -> None:
        """It adds Rada's own words only, since the row may have another audience."""
        remark = tr("(a later notice has changed this: see /open)")
        if remark not in row.text:
            book.put(replace(row, text=f"{row.text} {remark}"))

    def open_things(self) -> Iterator[OpenThing]:
        """It is no deadline to raise while the person's own reminder for it is still to come."""
        rows = [one for one in self._rows() if self._is_in_sight(one)]
        own = self._own_rows() if rows else []
        coming = [one for one in own if one.is_open and one.day and one.day >= self._today]
        for row in rows:
            is_covered = _is_covered(row, coming, likeness.is_for)
            past = self._today - (row.day or self._today)
            yield replace(
                self._as_corrected(row, own),
                is_deadline=not is_covered and past <= _LONG_PAST,
                is_offered=True,
                is_routine=is_covered or past > timedelta(),
            )

    def _as_corrected(self, row: Row, own: list[Row]) -> OpenThing:
        """A reminder to pay "3,600 (not 4,800)" has the sum that holds."""
        thing = self.deadlines.open_thing(row)
        # Only then has the reminder the same audience as the deadline, whatever the settings.
        same = (one for one in own if one.origin.owner == row.origin.owner and one.is_open)
        for one in same:
            is_for_it = _is_covered(row, [one], likeness.has_same_sum)
            if is_for_it and (sums := likeness.correction_in(one.text, row.text)):
                old, new = sums
                text = thing.text.replace(old, new)
                return replace(thing, text=tr("{text} (the sum is your reminder's)", text=text))
        return thing

    def notes_for(self, start: TurnStart) -> list[str]:
        """Terms change long before their day, and to give notice may end a later payment."""
        in_sight = self._today + _AHEAD
        rows = [one for one in self.deadlines.listed() if handle_of(one) and one.day]
        far = [one for one in rows if (one.day or in_sight) > in_sight]
        if not far:
            return []
        said = main_stems(start.text)
        audience = Audience(self.view.messenger.home, start.persona)
        near = (o for o in rows if o.day and self._today <= o.day <= in_sight)
        pressing = set(map(handle_of, near))
        meant = [one for one in far if likeness.is_spoken_of(one, said, start.persona.name)]
        meant += [one for one in far if handle_of(one) in pressing and one not in meant]
        things = (self.deadlines.open_thing(one) for one in meant if self._is_still_set(one))
        seen = [one for one in things if audience.may_find(one.owner)][:_MOST]
        lines = (one.with_keywords(start.is_known) for one in seen)
        return [one for one in lines if not start.is_known(one)]

    def plan(self) -> Iterator[Due]:
        """Whoever ticks off their own reminder for that very sum has met the deadline too."""
        now = self.view.messenger.clock.now()
        rows = self._rows()
        done = [one for one in self._own_rows() if not one.is_open] if rows else []
        for row in rows:
            if _is_covered(row, done, likeness.has_same_sum):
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
        rows = (row for book in self._own_books() for row in book.all())
        near = (one for one in rows if one.day and one.day >= first)
        return [one for one in near if not one.rule and one.status != "dropped"]

    def _own_books(self) -> list[Book[Row]]:
        books = (one for one in self.registry.books.values() if isinstance(one.layout, TaskList))
        return [one for one in books if one is not self.deadlines.book]


def _is_a_little_later(new: Row, old: Row) -> bool:
    return bool(new.day and old.day and old.day < new.day <= old.day + _MOVED)


def _lines(told: DeadlineTold) -> list[str]:
    return re.sub(r"\]\(\S*\)|[*`\[]", "", told.text).splitlines()


def _is_statement(sentence: str) -> bool:
    """An offer to remind has no place in a list."""
    return not sentence.rstrip().endswith("?")


def _is_covered(offered: Row, own: list[Row], fits: Callable[[Row, Row], bool]) -> bool:
    last = offered.day or date.max
    near = (one for one in own if one.day and last - _AHEAD <= one.day <= last)
    return any(fits(one, offered) for one in near)
