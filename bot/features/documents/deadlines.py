"""The deadlines that the person has taken from their documents stay open until they close them."""

from collections.abc import Iterator
from dataclasses import replace

from bot.core.events import CloseWanted
from bot.core.messenger import Messenger
from bot.core.names import named_by
from bot.core.open_things import OpenThing
from bot.core.records.book import Book, Collection
from bot.core.records.record import id_for
from bot.core.records.rows import Row, TaskList, as_text
from bot.core.records.task_view import TaskView
from bot.core.shelf.card import Card, Deadline
from bot.core.tools import Action
from bot.core.undo import Notebook
from bot.gate.rules import Effects
from bot.support.languages import phrase, tr
from state import shelf
from state.stems import main_stems
from workspaces.boundaries import Level

DEADLINES = Collection("deadlines", "state/deadlines.md", TaskList("Deadlines"))
_TAKEN = "taken "


class DeadlineView(TaskView):
    def __init__(self, book: Book[Row], messenger: Messenger) -> None:
        super().__init__(book, messenger, phrase("Deadlines"), str)

    def has(self, card: Card, deadline: Deadline) -> bool:
        return self.book.find(_id_of(card, deadline)) is not None

    def is_open(self, card: Card, deadline: Deadline) -> bool:
        row = self.book.find(_id_of(card, deadline))
        return row is not None and row.is_open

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
                marks=(shelf.PREFIX + card.digest, f"{_TAKEN}{self.messenger.clock.now():%F}"),
            )
        )

    def open_things(self) -> Iterator[OpenThing]:
        for row in self.listed():
            taken = (mark.removeprefix(_TAKEN) for mark in row.marks if mark.startswith(_TAKEN))
            yield OpenThing(
                key=f"deadline:{row.id}",
                text=self.item(row).text,
                sign="📄",
                owner=row.origin.owner,
                day=row.day,
                at=row.at,
                choices=self.choices(row),
                form=self.form(row),
                is_deadline=True,
                noted=shelf.day_in(next(taken, "")),
                is_untrusted=True,
                stand_in=(
                    f"one that {_handle(row) or 'a document'} sets. Once the person has met it, "
                    f'call `promise` with text "deadline {row.id}" and due "done"'
                ),
            )

    def close_in_words(self, notebook: Notebook, wish: CloseWanted) -> Action | None:
        """It is named as the advisor's prompt has it, or by its words."""
        context = wish.context
        known = [one for one in self.book.seen_by(context.persona) if one.is_open]
        found = [one for one in known if one.id in wish.text.split()]
        found = found or named_by(wish.text, known, lambda one: one.text)
        if len(found) != 1:
            return None
        row = replace(found[0], status=wish.status, closed=context.now.date())
        text = self.item(row).text

        def run() -> str:
            said = f"✅ {text}" if wish.status == "done" else tr("Dropped: {text}", text=text)
            source = notebook.source(context, wish.quote)
            notebook.announce(context, said, self.book.put(row), source)
            return f"The deadline of {row.day} is marked as {wish.status}."

        # A stranger's text must not silence a deadline that the person has not just spoken of.
        is_named = not main_stems(row.text).isdisjoint(main_stems("".join(context.said[-1:])))
        effects = Effects(Level.WRITE, is_lasting_memory=True, is_own_words=is_named)
        return Action(effects, tr("close this deadline"), run, text, is_internal=True)


def _handle(row: Row) -> str:
    return next((mark for mark in row.marks if shelf.HANDLE.fullmatch(mark)), "")


def _id_of(card: Card, deadline: Deadline) -> str:
    """A document has one deadline a day, however each advisor has worded it."""
    return id_for(card.digest, str(deadline.day))
