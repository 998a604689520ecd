"""The deadlines of documents and notices. One that the person takes up stays until it is closed."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from bot.core import phrases
from bot.core.events import CloseWanted
from bot.core.messenger import Messenger
from bot.core.names import named_by
from bot.core.open_things import OpenThing
from bot.core.records.book import Book, Collection
from bot.core.records.record import id_for
from bot.core.records.rows import COPIED, Row, TaskList, as_text
from bot.core.records.task_view import TaskView
from bot.core.records.view import Deed
from bot.core.shelf.card import Card, Deadline
from bot.core.tools import Action
from bot.core.undo import Notebook
from bot.gate.rules import Effects
from bot.memory.audience import Audience
from bot.support.languages import phrase, tr
from state import shelf
from state.stems import main_stems
from workspaces.boundaries import Level

DEADLINES = Collection("deadlines", "state/deadlines.md", TaskList("Deadlines"))
OFFERED = "offered "
MOVED = "moved"
_TAKEN = "taken "
_BY_CHANCE = 2


class DeadlineView(TaskView):
    def __init__(self, book: Book[Row], messenger: Messenger) -> None:
        super().__init__(book, messenger, phrase("Deadlines"), str)

    def has(self, card: Card, deadline: Deadline) -> bool:
        """Says whether the person has taken it up, or closed it."""
        row = self.book.find(id_of(card, deadline))
        return row is not None and not is_offered(row)

    def is_open(self, card: Card, deadline: Deadline) -> bool:
        row = self.book.find(id_of(card, deadline))
        return row is not None and row.is_open and not is_offered(row)

    def take(self, card: Card, deadline: Deadline) -> None:
        self.book.put(self.row_for(card, deadline, _TAKEN))

    def row_for(self, card: Card, deadline: Deadline, mark: str) -> Row:
        text = deadline.what
        is_plain = len(main_stems(text) & main_stems(card.title)) > 1
        if card.is_described and not is_plain and card.title.casefold() not in text.casefold():
            text += f" ({card.title})"
        elif card.parties and main_stems(" ".join(card.parties)).isdisjoint(main_stems(text)):
            text += f" ({card.parties[0]})"
        return Row(
            id=id_of(card, deadline),
            origin=card.origin,
            text=as_text(text),
            day=deadline.day,
            marks=(shelf.PREFIX + card.digest, f"{mark}{self.messenger.clock.now():%F}"),
        )

    def actions(self, record: Row, mode: str) -> Mapping[str, str]:
        if is_offered(record):
            return {"done": phrases.DONE(), "take": tr("⏰ Remind me")}
        return super().actions(record, mode)

    def perform(self, deed: Deed[Row]) -> str:
        if deed.verb != "take":
            return super().perform(deed)
        self.book.put(self.taken(deed.record))
        return tr("⏰ I will raise it until it is done.")

    def taken(self, row: Row) -> Row:
        marks = [one for one in row.marks if not one.startswith(OFFERED)]
        return replace(row, marks=(*marks, f"{_TAKEN}{self.messenger.clock.now():%F}"))

    def open_things(self) -> Iterator[OpenThing]:
        return (self.open_thing(row) for row in self.listed() if not is_offered(row))

    def open_thing(self, row: Row) -> OpenThing:
        days = (one.partition(" ")[2] for one in row.marks if one.startswith((_TAKEN, OFFERED)))
        is_notice = not handle_of(row) and bool(row.origin.persona)
        source = f"a notice of {row.origin.persona}'s" if is_notice else handle_of(row)
        return OpenThing(
            key=f"deadline:{row.id}",
            text=self.item(row).text,
            sign="🔔" if is_notice else "📄",
            owner=_owner_of(row),
            day=row.day,
            at=row.at,
            choices=self.choices(row),
            form=self.form(row),
            is_deadline=True,
            has_moved=MOVED in row.marks and is_offered(row),
            noted=shelf.day_in(next(days, "")),
            is_untrusted=COPIED in row.marks or not is_notice,
            stand_in=(
                f"one that {source or 'a document'} sets. Once the person has met it, or beside "
                "the mail that meets it, call "
                '`promise` with due "done" (if it has changed, "never", and note the new one), '
                f'and as text its words or "deadline {row.id}"'
            ),
        )

    def close_in_words(self, notebook: Notebook, wish: CloseWanted) -> Action | None:
        """It is named as the advisor's prompt has it, or by its words."""
        context = wish.context
        home = self.messenger.home
        # A sensitive colleague's counts by its name, or by more words than fit by chance.
        is_exact = len(main_stems(wish.text)) > _BY_CHANCE
        audience = Audience(home, context.persona, is_searching=is_exact)
        searching = Audience(home, context.persona, is_searching=True)
        seen = [
            one
            for one in self.book.all()
            if (searching if one.id in wish.text.split() else audience).may_find(_owner_of(one))
        ]
        if any(one.id in wish.text.split() and not one.is_open for one in seen):
            told = "The person has closed that one already."
            return Action(
                Effects(Level.READ), tr("close this deadline"), lambda: told, is_internal=True
            )
        known = [one for one in seen if one.is_open]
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


def is_offered(row: Row) -> bool:
    return row.is_open and any(mark.startswith(OFFERED) for mark in row.marks)


def _owner_of(row: Row) -> str:
    """A sentence of a document or a mail has the audience of a file."""
    if handle_of(row) or COPIED in row.marks:
        return shelf.owner_of(row.origin.persona, row.origin.is_private)
    return row.origin.owner


def handle_of(row: Row) -> str:
    return next((mark for mark in row.marks if shelf.HANDLE.fullmatch(mark)), "")


def id_of(card: Card, deadline: Deadline) -> str:
    """A document has one deadline a day, however each advisor has worded it."""
    return id_for(card.digest, str(deadline.day))
