"""Puts what the person sent on the shelf, and into a message for its model."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from bot.conversation import card_versions, envelope
from bot.conversation.cards import Cards
from bot.conversation.clippings import Clipping, clipping_of
from bot.conversation.envelope import PROMPTS
from bot.conversation.history import History
from bot.conversation.quotes import Quotes
from bot.core import phrases
from bot.core.addresses import ADDRESS
from bot.core.events import DocumentKept, MessageEdited
from bot.core.messenger import Messenger
from bot.core.received import File, Received
from bot.core.records.record import Origin
from bot.core.shelf.card import Card
from bot.core.shelf.finder import Finder
from bot.core.shelf.keeper import Keeper
from bot.core.undo import Notebook
from bot.home.home import Home
from bot.memory.audience import is_kept_local
from bot.models.base import UserMessage, well_formed
from bot.support.clock import Clock
from bot.support.markup import code
from state import files, logs, shelf
from state.conversations import Conversation
from state.notes import Note
from state.pages import one_line
from state.store import Store
from workspaces.persona import Persona

SENT_LINKS = Note("sent-links", list[str])
"""For each conversation, it holds the addresses that came with a message, outside its words."""
_SMALL_TABLE = 1500
_SURELY_WHOLE = 10_000
"""A reader that stops early has given more characters than this."""
_NOTE = 300


@dataclass(eq=False, repr=False)
class Filer:
    home: Home
    store: Store
    clock: Clock
    messenger: Messenger
    quotes: Quotes
    notebook: Notebook
    shelf: Keeper
    cards: Cards

    def record(
        self,
        persona: Persona,
        history: History,
        batch: Sequence[Received],
        characters: int,
        can_see: bool = False,
        notes: Sequence[str] = (),
        ending: str = "",
        attached: str = "",
    ) -> list[str]:
        """Returns the files' handles. It needs a transaction, and `characters` is their room."""
        names = []
        each = characters // max(sum(len(received.files) for received in batch), 1)
        for received in batch:
            message = self.quotes.screened(received.message, history.conversation)
            about = list(notes if received is batch[0] else ())
            if message.edited:
                about += self.notebook.follow_edit(message.first_key, history.conversation, persona)
                for talk, words in self.store.conversations.versions_of(message.first_key):
                    self.notebook.registry.emit(MessageEdited(talk, words, received.text))
                about += card_versions.follow_edit(self.cards, message.first_key)
            self._log(history, received)
            self._note_links(history, received)
            if received.spoken and message.id:
                self.store.shown.edit(message.chat, message.id, received.text)
            if received.spoken:
                about.append("It was spoken, and a word may have been misheard.")
            documents = ""
            for file in received.files:
                data = file.copy.read_bytes()
                name = self._keep(persona, history, received, file, data)
                names.append(name)
                document = _document(persona, name, file, each)
                history.log(logs.ATTACHMENT, well_formed(_label(name, data) + document))
                state = "" if file.text or file.pictures else ", which cannot be read"
                about.append(f"It came with {name}{state}.")
                documents += document
            if received.files and persona.boundaries.grants("shell"):
                about.append("The shell sees a document once `move_files` has copied it out.")
            if clipping := clipping_of(received, self.clock.now()):
                data = clipping.text.encode()
                name = self._keep(persona, history, received, clipping, data)
                history.log(logs.ATTACHMENT, _label(name, data))
                about.append(f"It is kept as {name}.")
            shown = tuple(str(picture) for file in received.files for picture in file.pictures)
            if shown and not can_see:
                about.append(PROMPTS["blind"])
                if not all(file.text for file in received.files if file.pictures):
                    self.messenger.say(message.chat, phrases.CANNOT_SEE())
            about += [f"The person has been told: {problem}" for problem in received.problems]
            if received.files or message.forwarded or message.quotes_another:
                self.store.conversations.mark_untrusted(history.conversation.id)
            is_brief = received is not batch[-1] and len(batch) > 3
            text = envelope.for_message(message, received.text, self.clock.now(), about, is_brief)
            text += documents
            text = well_formed(text + ending if received is batch[-1] else text)
            own = well_formed(attached) if received is batch[0] else ""
            step = history.add(UserMessage(text, shown if can_see else (), own), received.own_words)
            self.store.conversations.set_source(
                step, message.first_key or message.key, message.sent_at
            )
        return names

    def _note_links(self, history: History, received: Received) -> None:
        message = received.message
        texts = (*message.details, received.text if message.forwarded else "")
        if links := ADDRESS.findall("\n".join(texts)):
            conversation = history.conversation.id
            known = self.store.notes.get(SENT_LINKS, conversation) or []
            self.store.notes.set(SENT_LINKS, [*known, *links][-200:], conversation)

    def _log(self, history: History, received: Received) -> None:
        message = received.message
        if received.spoken:
            history.log(logs.ATTACHMENT, "A voice note, transcribed:")
        if received.text:
            history.log(logs.FORWARDED if message.forwarded else logs.PERSON, received.text)
        origin = envelope.forward_note(message, self.clock.now()) if message.author else ""
        if carried := "\n".join(filter(None, (message.described, origin, *message.details))):
            history.log(logs.ATTACHMENT, well_formed(carried))

    def take_back(self, conversation: Conversation, messages: Sequence[str]) -> None:
        """Takes off the shelf what came with messages that the conversation no longer has."""
        finder = Finder(self.home.root)
        for digest in set(shelf.HANDLE.findall("\n".join(messages))):
            if not self.store.conversations.mentions(conversation.persona, digest):
                for card in finder.with_digest(digest):
                    if card.origin.conversation == conversation.id:
                        self.shelf.take_off(card)

    def _keep(
        self,
        persona: Persona,
        history: History,
        received: Received,
        file: File | Clipping,
        data: bytes,
    ) -> str:
        """Returns the document's handle."""
        talk = self.store.conversations.get(history.conversation.id)
        is_local = talk.persona == persona.name and is_kept_local(self.home, persona)
        sent = datetime.fromtimestamp(received.message.sent_at, self.clock.now().tzinfo)
        card = Card(
            origin=Origin(talk.persona, is_local or not talk.shared, talk.id),
            title=one_line(file.name),
            name=one_line(file.name),
            note=one_line(received.text[:_NOTE]) if received.files else "",
            sent=sent.date(),
        )
        if isinstance(file, Clipping):
            card = replace(
                card, title=file.title, kind=file.kind, day=file.day, parties=file.parties
            )
            is_whole = True
        else:
            is_whole = 0 < len(file.text) < _SURELY_WHOLE and not file.pictures
        card = self.shelf.keep(card, data, file.text, is_whole)
        self.notebook.registry.emit(DocumentKept(card, talk))
        return shelf.handle(card.digest, file.name)


def _label(handle: str, data: bytes) -> str:
    return f"{code(handle)} ({len(data)} bytes, {files.digest(data)})"


def _document(persona: Persona, name: str, file: File, characters: int) -> str:
    text = file.text
    if file.table and persona.boundaries.grants("query_table"):
        whole = f"\n\nAll of it:\n{text}" if len(text) <= _SMALL_TABLE else ""
        told = envelope.untrusted(name, (file.table + whole)[:characters])
        return f"\n{told} It is a table: get every sum from `query_table`."
    shown = f"\n{envelope.untrusted(name, text[:characters])}" if text else ""
    if len(text) <= characters:
        return shown
    rest = "`read_file` has the rest" if persona.boundaries.grants("read_file") else "say so"
    return f"{shown} It is only the first {characters:,} of {len(text):,} characters: {rest}."
