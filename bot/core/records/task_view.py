"""The usual view of a task list: its open rows, each with Done and Drop."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from datetime import date

from bot.core import phrases
from bot.core.messenger import Messenger
from bot.core.pages import Item
from bot.core.records.book import Book
from bot.core.records.rows import Row, Status
from bot.core.records.view import Deed, View
from bot.core.time_words import at_time, on_day
from bot.support.languages import tr
from bot.support.markup import plain
from state.pages import one_line

CHARACTERS = 180


class TaskView(View[Row]):
    def __init__(
        self,
        book: Book[Row],
        messenger: Messenger,
        title: Callable[[], str],
        empty: Callable[[], str],
    ) -> None:
        super().__init__(book, messenger)
        self.title = title
        self.empty = empty
        self.on_done: Callable[[Deed[Row]], object] = lambda deed: None

    def listed(self) -> Sequence[Row]:
        return sorted((one for one in self.book.all() if one.is_open), key=lambda one: one.due)

    def item(self, record: Row) -> Item:
        return Item(plain(one_line(record.text)[:CHARACTERS]), note=self.when(record))

    def when(self, record: Row) -> str:
        return when(record, self.messenger.clock.now().date())

    def actions(self, record: Row, mode: str) -> Mapping[str, str]:
        return {"done": phrases.DONE(), "drop": tr("🗑 Drop")} if record.is_open else {}

    def perform(self, deed: Deed[Row]) -> str:
        status: Status = "done" if deed.verb == "done" else "dropped"
        closed = replace(deed.record, status=status, closed=self.messenger.clock.now().date())
        self.book.put(closed)
        if status == "done":
            self.on_done(deed)
        return self.standing(closed)

    def standing(self, record: Row) -> str:
        if record.is_open:
            return self.when(record)
        return phrases.DONE() if record.status == "done" else tr("🗑 Dropped.")


def when(row: Row, today: date) -> str:
    if row.day is None:
        return tr("no date")
    day = on_day(row.day, today)
    return at_time(day, row.at) if row.at else day
