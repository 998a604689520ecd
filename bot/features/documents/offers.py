"""Offers a document's deadlines under the answer to its message, each for one tap."""

from dataclasses import dataclass
from datetime import timedelta

from bot.core.records.rows import Row, TaskList
from bot.core.registry import Registry
from bot.core.shelf.card import Card, cards_in
from bot.features.documents.view import DocumentView
from state.notes import Note

_WAITING = Note("deadline-offers", list[tuple[str, str]])
"""For each chat, it holds the cards whose deadlines have not been offered, by file and ID."""
_MOST = 3
_AHEAD = timedelta(days=14)


@dataclass(eq=False, repr=False)
class Offers:
    view: DocumentView
    registry: Registry

    def add(self, chat: str, card: Card) -> None:
        notes = self.view.messenger.store.notes
        waiting = [*(notes.get(_WAITING, chat) or ()), (card.file, card.id)]
        notes.set(_WAITING, list(dict.fromkeys(waiting)), chat)

    def send(self, chat: str) -> None:
        """Those of a whole pile of documents wait on their cards."""
        messenger = self.view.messenger
        waiting = messenger.store.notes.get(_WAITING, chat)
        if not waiting:
            return
        messenger.store.notes.set(_WAITING, None, chat)
        cards = (
            card
            for file, name in waiting
            for card in cards_in(messenger.home.root, file)
            if card.id == name and self._is_news(card)
        )
        for card in list(cards)[:_MOST]:
            self.view.offer_deadlines(chat, card)

    def _is_news(self, card: Card) -> bool:
        """The advisor may have set a reminder for it, since the person asked for one."""
        ahead = self.view.untaken(card)
        lists = (one for one in self.registry.books.values() if isinstance(one.layout, TaskList))
        rows: list[Row] = [
            row for book in lists if ahead for row in book.noted_in(card.origin.conversation)
        ]
        days = [row.day for row in rows if row.day and row.is_open and not row.rule]
        return any(not any(one.day - _AHEAD <= day <= one.day for day in days) for one in ahead)
