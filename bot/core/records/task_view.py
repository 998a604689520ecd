"""The usual view of a task list: its open rows, each with Done and Drop."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date, datetime, time

from bot.core import phrases
from bot.core.messenger import Messenger
from bot.core.pages import Field, Item
from bot.core.records.book import Book
from bot.core.records.rows import Row, Status, as_text
from bot.core.records.view import Deed, Mistake, View
from bot.core.time_words import at_time, on_day
from bot.support.languages import tr
from bot.support.markup import plain
from state.pages import one_line

CHARACTERS = 180


class TaskView(View[Row]):
    has_undo = True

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
        text = one_line(record.text)
        shown = f"{text[: CHARACTERS - 1]}…" if text[CHARACTERS:] else text
        return Item(plain(shown), note=self.when(record))

    def when(self, record: Row) -> str:
        return when(record, self.messenger.clock.now().date())

    def fields(self, record: Row) -> Sequence[Field]:
        text = Field(tr("Text"), record.text)
        if record.rule:  # Its rule sets its days.
            return [text]
        day, at = self._due(record)
        return [
            text,
            Field(tr("Day"), str(day or ""), "date", is_optional=not day),
            Field(tr("Time"), f"{at:%H:%M}" if at else "", "time", is_optional=True),
        ]

    def edited(self, record: Row, values: Sequence[str]) -> Row:
        new = replace(record, text=typed_text(values[0]))
        if list(values[1:]) == [one.value for one in self.fields(record)[1:]]:
            return new
        day = typed_day(values[1], 1)
        try:
            at = time.fromisoformat(values[2]) if values[2] else None
        except ValueError:
            raise Mistake(tr("Write a time like 07:30."), 2) from None
        if at is None:
            return replace(new, day=day, at=None, zone="")
        moment = datetime.combine(day, at, self.messenger.clock.now().tzinfo)
        return new.due_at(moment, is_fixed=bool(record.zone))

    def _due(self, record: Row) -> tuple[date | None, time | None]:
        """Returns its day and time by the clock where the person is."""
        moment = record.moment(self.messenger.clock.now().tzinfo, time()) if record.at else None
        return (moment.date(), moment.time()) if moment else (record.day, None)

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


def typed_text(typed: str, field: int = 0) -> str:
    """Raises Mistake."""
    text = as_text(one_line(typed))
    if not text:
        raise Mistake(tr("This cannot be empty."), field)
    return text


def typed_day(typed: str, field: int) -> date:
    """Raises Mistake."""
    with suppress(ValueError):
        day = date.fromisoformat(typed)
        if 1900 < day.year < 3000:
            return day
    raise Mistake(tr("Choose a day."), field)
