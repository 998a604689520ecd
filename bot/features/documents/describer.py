"""An advisor fills in the card of what it has just been sent."""

from dataclasses import dataclass, replace
from datetime import date

from msgspec import Struct

from bot.core.events import DocumentKept
from bot.core.records.book import Book
from bot.core.shelf.card import Card, Deadline, has_whole_text, text_in
from bot.core.tools import Action, ToolContext, ToolError
from bot.core.undo import Notebook
from bot.features.documents import due_dates
from bot.features.documents.offers import Offers
from bot.gate.rules import Effects
from bot.memory import evidence
from bot.memory.index_sync import Indexer
from bot.models.pool import can_summarise
from bot.support.languages import tr
from bot.support.markup import plain
from state import shelf
from state.notes import Note
from state.pages import one_line
from workspaces.boundaries import Level
from workspaces.persona import Persona

LAST_SENT = Note("document-sent", str)
"""Each persona was last sent something in this conversation."""
_LONGEST = 100
_LONGEST_QUOTE = 400
_MOST_PARTIES = 8


class Due(Struct):
    day: date
    what: str
    quote: str = ""


@dataclass(eq=False, repr=False)
class Describer:
    notebook: Notebook
    book: Book[Card]
    offers: Offers
    indexer: Indexer

    def on_kept(self, event: DocumentKept) -> None:
        card = event.card
        talk = event.conversation
        messenger = self.notebook.messenger
        if event.is_sent:
            messenger.store.notes.set(LAST_SENT, talk.id, talk.persona)
        if card.origin.conversation != talk.id:
            return
        text = "" if card.deadlines else text_in(messenger.home.root, card.file)
        if found := due_dates.deadlines_in(text, messenger.clock.now().date()):
            self.book.put(replace(card, deadlines=found))
            self.offers.add(talk.chat, card)

    def has_news(self, persona: Persona) -> bool:
        """Only a conversation that has something to describe pays for the tool's description."""
        messenger = self.notebook.messenger
        conversations = messenger.store.conversations
        last = conversations.find(messenger.store.notes.get(LAST_SENT, persona.name) or "")
        current = conversations.current(last.chat) if last else None
        is_open = last is not None and current is not None and current.id == last.id
        return is_open and can_summarise(messenger.home.model_for(persona))

    def describe_document(
        self,
        context: ToolContext,
        path: str,
        title: str,
        kind: str = "",
        date: str = "",
        parties: tuple[str, ...] = (),
        deadlines: tuple[Due, ...] = (),
    ) -> Action:
        """Call it for each file or photo that you are sent, so that it can be found. title: what
        the person would call it. date: its own, ISO. deadlines: the last days on which they must
        act, each with its exact words there; Rada offers to follow them up.
        """
        old = self._own(context, path)
        day = shelf.day_in(date.strip())
        if date.strip() and day is None:
            raise ToolError("Not stored: `date` must be a day like 2027-03-01, or empty.")
        if not title.strip() or len(parties) > _MOST_PARTIES or len(deadlines) > due_dates.MOST:
            raise ToolError(
                f"Not stored: give a `title`, and up to {_MOST_PARTIES} parties and "
                f"{due_dates.MOST} deadlines."
            )
        new = replace(
            old,
            title=_line(title),
            kind=_line(kind) or old.kind,
            day=day or old.day,
            parties=tuple(filter(None, map(_line, parties))) or old.parties,
            deadlines=self._checked(context, old, deadlines) or old.deadlines,
        )

        def run() -> str:
            if changes := self.book.put(new):
                said = tr("📄 Kept as: {title}", title=plain(new.title))
                source = self.notebook.request(context, new.title)
                self.notebook.announce(context, said, changes, source)
            if new.deadlines != old.deadlines and not context.conversation.background:
                self.offers.add(context.chat, new)
            return "Described."

        # It changes only the card of what this advisor was sent, and that has Undo.
        return Action(Effects(Level.READ), tr("describe this document"), run, is_internal=True)

    def _own(self, context: ToolContext, path: str) -> Card:
        """What a private conversation says of a document must not reach a shared card."""
        if not context.is_on_the_shelf(path):
            path = shelf.PREFIX + path
            self.indexer.glance()
        cards = context.shelf.with_digest(context.card(path).digest)
        is_private = not context.conversation.shared
        own = [one for one in cards if one.origin.persona == context.persona.name]
        fitting = [one for one in own if one.origin.is_private or not is_private]
        if not fitting:
            raise ToolError("Not stored: that was sent to another advisor, or is not private.")
        return min(fitting, key=lambda one: one.origin.is_private != is_private)

    def _checked(
        self, context: ToolContext, card: Card, deadlines: tuple[Due, ...]
    ) -> tuple[Deadline, ...]:
        """What was read from a picture cannot be checked, and so goes without its quote."""
        texts = context.texts_of(card)
        is_checkable = has_whole_text(context.paths.home.root, card.file)
        found = {}
        for one in deadlines:
            quote = one_line(one.quote)
            if len(quote) > _LONGEST_QUOTE or not evidence.is_quoted(quote, texts):
                quote = ""
            if not one.what.strip() or (is_checkable and not quote):
                raise ToolError(
                    f"Not stored: the deadline of {one.day} needs `what`, and as `quote` a "
                    "sentence copied exactly from the document."
                )
            found[one.day] = Deadline(one.day, _line(one.what).replace('"', "'"), quote)
        return tuple(sorted(found.values()))


def _line(words: str) -> str:
    return one_line(one_line(words)[:_LONGEST])
