"""The deadlines that the person has taken from their documents stay open until they close them."""

from collections.abc import Iterator

from bot.core.messenger import Messenger
from bot.core.open_things import OpenThing
from bot.core.records.book import Book, Collection
from bot.core.records.record import id_for
from bot.core.records.rows import Row, TaskList, as_text
from bot.core.records.task_view import TaskView
from bot.core.shelf.card import Card, Deadline
from bot.support.languages import phrase
from state import shelf

DEADLINES = Collection("deadlines", "state/deadlines.md", TaskList("Deadlines"))


class DeadlineView(TaskView):
    def __init__(self, book: Book[Row], messenger: Messenger) -> None:
        super().__init__(book, messenger, phrase("Deadlines"), str)

    def has(self, card: Card, deadline: Deadline) -> bool:
        return self.book.find(_id_of(card, deadline)) is not None

    def take(self, card: Card, deadline: Deadline) -> None:
        text = deadline.what
        if card.is_described and card.title.casefold() not in text.casefold():
            text += f" ({card.title})"
        self.book.put(
            Row(
                id=_id_of(card, deadline),
                origin=card.origin,
                text=as_text(text),
                day=deadline.day,
                marks=(shelf.PREFIX + card.digest,),
            )
        )

    def open_things(self) -> Iterator[OpenThing]:
        for row in self.listed():
            yield OpenThing(
                key=f"deadline:{row.id}",
                text=self.item(row).text,
                sign="📄",
                owner=row.origin.owner,
                day=row.day,
                at=row.at,
                choices=self.choices(row),
                is_deadline=True,
                is_untrusted=True,
            )


def _id_of(card: Card, deadline: Deadline) -> str:
    """A document has one deadline a day, however each advisor has worded it."""
    return id_for(card.digest, str(deadline.day))
