"""Offers a document's deadlines under the answer to its message, and once more as each nears."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from functools import partial

from bot.core.channels import Channels
from bot.core.records.rows import Row, TaskList
from bot.core.registry import Registry
from bot.core.scheduler import THIS_MACHINE, Due
from bot.core.shelf.card import Card, Deadline, cards_in
from bot.core.shelf.finder import Finder
from bot.features.documents.view import DocumentView
from state.notes import Note

_WAITING = Note("deadline-offers", list[tuple[str, str]])
"""For each chat, it holds the cards whose deadlines have not been offered, by file and ID."""
_AGAIN = Note("deadline-offered", dict[date, date])
"""For each document's digest, it maps a deadline's day to the day of its second offer."""
_MOST = 3
_AHEAD = timedelta(days=14)
_MORNING = time(9)
_SECOND_OFFER = (7, 2)
"""It comes so many days ahead. The first number that leaves a pause after the first offer holds."""
_PAUSE = timedelta(days=2)


@dataclass(eq=False, repr=False)
class Offers:
    view: DocumentView
    registry: Registry
    channels: Channels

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
        news = [
            (card, deadlines)
            for file, name in waiting
            for card in cards_in(messenger.home.root, file)
            if card.id == name and (deadlines := self._uncovered(card))
        ]
        for card, _ in news[:_MOST]:
            self.view.offer_deadlines(chat, card)
        today = messenger.clock.now().date()
        for card, deadlines in news:
            days = {one.day: _second_offer(one.day, today) for one in deadlines}
            again = {due: day for due, day in days.items() if day}
            messenger.store.notes.set(_AGAIN, again or None, card.digest)

    def plan(self) -> Iterator[Due]:
        """A busy person skips a button, and that must not let the day pass in silence."""
        chat = self.channels.main_chat()
        if chat is None:
            return
        messenger = self.view.messenger
        zone = messenger.clock.now().tzinfo
        for digest, days in messenger.store.notes.by_key(_AGAIN).items():
            for due, day in days.items():
                at = datetime.combine(day, _MORNING, zone)
                yield Due(at, partial(self._offer_again, chat, digest, due), machine=THIS_MACHINE)

    def _offer_again(self, chat: str, digest: str, due: date) -> None:
        messenger = self.view.messenger
        days = messenger.store.notes.get(_AGAIN, digest) or {}
        if days.pop(due, None) is None:
            return
        messenger.store.notes.set(_AGAIN, days or None, digest)
        for card in Finder(messenger.home.root).with_digest(digest):
            if near := [one for one in self._uncovered(card) if one.day == due]:
                self.view.offer_again(chat, card, near[0])
                return

    def _uncovered(self, card: Card) -> list[Deadline]:
        """The advisor may have set a reminder for it, since the person asked for one."""
        ahead = self.view.untaken(card)
        lists = (one for one in self.registry.books.values() if isinstance(one.layout, TaskList))
        rows: list[Row] = [
            row for book in lists if ahead for row in book.noted_in(card.origin.conversation)
        ]
        days = [row.day for row in rows if row.day and row.is_open and not row.rule]
        return [one for one in ahead if not any(one.day - _AHEAD <= day <= one.day for day in days)]


def _second_offer(due: date, today: date) -> date | None:
    days = (due - timedelta(days=ahead) for ahead in _SECOND_OFFER)
    return next((day for day in days if day >= today + _PAUSE), None)
