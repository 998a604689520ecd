"""Takes back what was noted: at a tap on Undo, or when its message is edited."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import groupby

from msgspec import Struct

from bot.core import phrases, receipts
from bot.core.buttons import ButtonKind, Press, message_of
from bot.core.events import NoteUndone, TakenBack
from bot.core.messenger import Messenger
from bot.core.received import again
from bot.core.records.book import Book, Change
from bot.core.records.record import Origin, R
from bot.core.registry import Registry
from bot.core.tools import ToolContext
from bot.memory import evidence
from bot.memory.audience import is_heard
from bot.support.languages import tr
from channels.base import Outgoing
from state import payloads
from state.buttons import ButtonRow
from state.conversations import Conversation, Source
from state.stems import main_stems
from workspaces.persona import Persona


class Noted(Struct):
    changes: list[Change]
    source: str = ""
    """The key of the message that they came from."""
    persona: str = ""
    tags: Sequence[str] = ()
    """It goes, with its Undo, when one of these things of the household is withdrawn."""
    conversation: str = ""


NOTED = ButtonKind("noted", Noted, works_anywhere=True)

_TAKEN_BACK = (
    "This came of the earlier version, and has been taken back: {}\n"
    "Call the tool again for whatever the new version says."
)
_STAYS = "This came of the earlier version, has changed since, and stays: {}"
_UNKNOWN_ORIGINAL = (
    "The earlier version is no longer known, so whatever was noted from it still stands. "
    "Note nothing a second time, and tell the person if something needs correcting."
)


@dataclass(eq=False, repr=False)
class Notebook:
    """Knows which message each change to a record came from, for as long as it has Undo."""

    messenger: Messenger
    registry: Registry

    def source(self, context: ToolContext, quote: str, conversation: str = "") -> Source:
        """Finds the newest message that holds the person's words, in this or that conversation."""
        sources = self.messenger.store.conversations.sources(
            conversation or context.conversation.id
        )
        holding = (one for one in reversed(sources) if evidence.is_quoted(quote, [one.words]))
        return next(holding, Source())

    def request(self, context: ToolContext, about: str) -> Source:
        """Finds, among the messages that are being answered, the likeliest to ask for that."""
        sources = self.messenger.store.conversations.sources(context.conversation.id)
        last = [one for one in reversed(sources) if self.is_being_answered(context, one)]
        stems = main_stems(about)
        return max(last, key=lambda one: len(stems & main_stems(one.words)), default=Source())

    def is_being_answered(self, context: ToolContext, source: Source) -> bool:
        return source.step > self.messenger.store.conversations.last_answer(context.conversation.id)

    def changed_by(self, source: Source) -> list[Change]:
        rows = self._rows_of(source.message)
        return [one for row in rows for one in payloads.load(row.payload, Noted).changes]

    def receipts_of(self, message: str) -> list[str]:
        shown = (message_of(row.payload) for row in self._rows_of(message))
        return [one.text for one in shown if one]

    def announce(
        self,
        context: ToolContext,
        text: str,
        changes: Sequence[Change],
        source: Source,
        is_silent: bool = False,
        tags: Sequence[str] = (),
    ) -> None:
        """Leaves a receipt with Undo, in the caller's transaction."""
        talk = context.conversation
        noted = Noted(list(changes), source.message, context.persona.name, tags, talk.id)
        if is_silent:
            self.messenger.keep(context.chat, NOTED, noted, on=Outgoing("", text))
        else:
            undo = (NOTED, noted) if changes else None
            receipts.leave(self.messenger, talk, context.persona, text, undo, tags)

    def add(self, context: ToolContext, book: Book[R], record: R, text: str) -> None:
        """Stamps a new record with its source and its audience, writes it, and announces it."""
        origin = Origin.of(context.persona, context.conversation)
        changes = book.put(replace(record, id=context.new_id(), origin=origin))
        self.announce(context, text, changes, self.request(context, record.words))

    def adopt(self, row: ButtonRow, changes: Sequence[Change]) -> None:
        """Takes over a receipt whose Undo was another kind of button, for a migration."""
        message = message_of(row.payload)
        shown = payloads.dump(message) if message else ""
        payload = payloads.dump(Noted(list(changes)), message=shown)
        self.messenger.store.buttons.change(row.id, payload, NOTED.name)

    def undo(self, press: Press[Noted]) -> None:
        noted = press.value
        if self.take_back(noted.changes) is None:
            self.messenger.close(press, tr("That has changed since."))
            return
        self.messenger.close(press, phrases.UNDONE())
        if noted.conversation:
            self.registry.emit(NoteUndone(press.chat, noted.conversation))

    def take_back(self, changes: Sequence[Change]) -> list[Change] | None:
        """Takes back all of them, or none if one of the records has changed since."""
        books = self.registry.books | self.registry.common_books
        last = {(one.collection, one.file, one.id): one for one in changes}.values()
        if not changes or not all(
            one.collection in books and books[one.collection].is_as_left(one) for one in last
        ):
            return None
        undone = []
        for (name, file), some in groupby(reversed(changes), lambda c: (c.collection, c.file)):
            undone += books[name].take_back_all(file, list(some))
        if any(books[one.collection].collection.is_memory for one in changes):
            self.messenger.store.markdown.new_edition()
        self.registry.emit(TakenBack(undone))
        return undone

    def follow_edit(self, message: str, talk: Conversation, persona: Persona) -> list[str]:
        """Takes back what came of a message's earlier version. Returns notes for the model."""
        if not self.messenger.store.conversations.reader_of(message) and not self._rows_of(message):
            return [_UNKNOWN_ORIGINAL]
        notes = []
        for row in reversed([*self._rows_of(message), *self._rows_of(again(message))]):
            noted = payloads.load(row.payload, Noted)
            receipt = message_of(row.payload)
            is_known = noted.persona == persona.name or is_heard(self.messenger.home, noted.persona)
            text = receipt.text if receipt and is_known else "…"
            undone = self.take_back(noted.changes)
            if undone is None:
                said = tr(
                    "✏️ This has changed since, so your edit leaves it as it is: {what}", what=text
                )
                receipts.leave(self.messenger, talk, persona, said)
                notes.append(_STAYS.format(text))
                continue
            receipts.withdraw(self.messenger, row.chat, row.id, phrases.UNDONE())
            said = tr("✏️ Taken back, since you edited your message: {what}", what=text)
            receipts.leave(
                self.messenger, talk, persona, said, (NOTED, Noted(undone)), is_apart=True
            )
            notes.append(_TAKEN_BACK.format(text))
        return notes

    def _rows_of(self, message: str) -> list[ButtonRow]:
        rows = self.messenger.store.buttons.holding(NOTED.name, message) if message else []
        return [row for row in rows if payloads.load(row.payload, Noted).source == message]


def said_at(context: ToolContext, source: Source) -> datetime:
    """Returns when the person sent the message, which may be long before it was read."""
    now = context.now.timestamp()
    return datetime.fromtimestamp(min(source.sent_at or now, now), context.zone)
