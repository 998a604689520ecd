"""Puts what the person sent into the persona's folder, and into a message for its model."""

import filecmp
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from bot.conversation import envelope
from bot.conversation.envelope import PROMPTS
from bot.conversation.history import History
from bot.conversation.quotes import Quotes
from bot.core import phrases
from bot.core.addresses import ADDRESS
from bot.core.messenger import Messenger
from bot.core.received import File, Received
from bot.core.undo import Notebook
from bot.gate.paths import PathPolicy
from bot.home.home import Home
from bot.models.base import UserMessage, well_formed
from bot.support.clock import Clock
from bot.support.markup import code
from state import files, logs
from state.notes import Note
from state.store import Store
from workspaces.persona import Persona

FOLDER = "artifacts/received"
SENT_LINKS = Note("sent-links", list[str])
"""For each conversation, it holds the addresses that came with a message, outside its words."""
_SMALL_TABLE = 1500


@dataclass(eq=False, repr=False)
class Filer:
    home: Home
    store: Store
    clock: Clock
    messenger: Messenger
    quotes: Quotes
    notebook: Notebook

    def record(
        self,
        persona: Persona,
        history: History,
        batch: Sequence[Received],
        characters: int,
        can_see: bool = False,
        notes: Sequence[str] = (),
        ending: str = "",
    ) -> list[str]:
        """Returns the files' paths. It needs a transaction, and `characters` is the files' room."""
        names = []
        each = characters // max(sum(len(received.files) for received in batch), 1)
        for received in batch:
            message = self.quotes.screened(received.message, history.conversation)
            about = list(notes if received is batch[0] else ())
            if message.edited:
                about += self.notebook.follow_edit(message.first_key, history.conversation, persona)
            self._log(history, received)
            self._note_links(history, received)
            if received.spoken and message.id:
                self.store.shown.edit(message.chat, message.id, received.text)
            if received.spoken:
                about.append("It was spoken, and a word may have been misheard.")
            documents = ""
            for file in received.files:
                name = self.keep(persona, file.name, file.copy)
                names.append(name)
                document = _document(persona, name, file, each)
                data = file.copy.read_bytes()
                label = f"{code(name)} ({len(data)} bytes, {files.digest(data)})"
                history.log(logs.ATTACHMENT, well_formed(label + document))
                state = "" if file.text or file.pictures else ", which cannot be read"
                about.append(f"It came with {name}{state}.")
                documents += document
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
            step = history.add(UserMessage(text, shown if can_see else ()), received.own_words)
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

    def keep(self, persona: Persona, called: str, copy: Path) -> str:
        """Never overwrites, and is safe to repeat. Returns the path as the persona knows it."""
        policy = PathPolicy(self.home, persona)
        name = Path(called)
        for written in files.numbered(f"{FOLDER}/{name.stem}", name.suffix):
            path = policy.locate(written, follow=False)
            if policy.refusal(path, writes=True):
                return f"{called} (not saved: the boundaries close {FOLDER})"
            if not os.path.lexists(path):
                files.replace(path, copy.read_bytes())
            elif path.is_symlink() or not filecmp.cmp(path, copy, shallow=False):
                continue
            break
        return written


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
