"""Follows a subject to the messages that it came from, and takes all that came of those."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from bot.core.erasing.documents import Documents
from bot.core.erasing.erasure import Erasure
from bot.core.erasing.exchanges import Exchange, chosen, exchanges_in, sent_files
from bot.core.erasing.words import plain_form
from bot.core.records.record import Record
from bot.home.home import COUNCIL
from state import logs
from state.pages import Row
from state.stems import holds, is_phrase
from state.store import Store
from workspaces.persona import ARCHIVE

_OWN_FILE = re.compile(r"(?:artifacts|knowledge|tasks)/[^\s\"`\\]+\w")


@dataclass(eq=False)
class Sources:
    store: Store
    erasure: Erasure = field(default_factory=Erasure)
    exchanges: dict[str, list[Exchange]] = field(default_factory=dict)
    files: list[str] = field(default_factory=list)
    """These were sent with the messages."""
    written: set[str] = field(default_factory=set)
    """The answers name these files of their persona's."""

    def __post_init__(self) -> None:
        self.documents = Documents(self.store.markdown.home)

    def add_document(self, path: str) -> None:
        """Takes a file of the shelf, with its card and every copy."""
        self.files.append(path)
        self.erasure.places.contents += self.documents.contents_of(path)

    def add_conversation(self, conversation: str) -> None:
        log = self.store.logs.text(conversation)
        self._add(conversation, log, exchanges_in(log), is_whole=True)

    def add_told(self, conversation: str, texts: Sequence[str]) -> None:
        """Adds the messages that hold one of the texts, or else those whose answers do."""
        wanted = [one for one in (plain_form(text).strip(" .,!?") for text in texts) if one]

        def is_told(text: str) -> bool:
            return any(holds(plain_form(text), one) for one in wanted)

        log = self.store.logs.text(conversation)
        exchanges = exchanges_in(log)
        calls = [one for one in exchanges if any(map(is_told, _calls(one)))]
        told = chosen(exchanges, is_told)
        if len(told) > 1 and not any(is_phrase(one) for one in wanted):
            # A word such as "yes" stands in other messages too.
            told = [one for one in told if one in calls] or told[-1:]
        self.add_exchanges(conversation, told or calls)

    def add_exchanges(self, conversation: str, some: Sequence[Exchange]) -> None:
        log = self.store.logs.text(conversation)
        every = [*self.exchanges.get(conversation, ()), *some]
        # A council's rounds and its decision all rest on each of its messages.
        is_whole = logs.persona_in(log) == COUNCIL or all(one in every for one in exchanges_in(log))
        self._add(conversation, log, some, is_whole and bool(every))

    def is_swept(self, conversation: str) -> bool:
        """Says whether a council goes whole for a later message, and not for its question."""
        if conversation not in self.erasure.places.conversations:
            return False
        first = exchanges_in(self.store.logs.text(conversation))[:1]
        return any(one not in self.exchanges.get(conversation, ()) for one in first)

    def has_made(self, record: Record) -> bool:
        """Says whether the record came of one of the messages."""
        conversation = record.origin.conversation
        if conversation in self.erasure.places.conversations and not self.is_swept(conversation):
            return True
        texts = [plain_form(one).strip(" .,!?") for one in quotes_of(record)]
        # What else stands in the message that asks for the erasure is not what is to go.
        for exchange in (one for one in self.exchanges.get(conversation, ()) if not one.to_erase):
            is_quoted = any(holds(plain_form(exchange.words), text) for text in texts[1:])
            calls = plain_form("\n".join(_calls(exchange)))
            if is_quoted or (not texts[1:] and holds(calls, texts[0])):
                return True
        return False

    def _add(self, conversation: str, log: str, some: Sequence[Exchange], is_whole: bool) -> None:
        places = self.erasure.places
        known = self.exchanges.setdefault(conversation, [])
        new = [one for one in some if one not in known]
        known += new
        places.journal.append(conversation)
        if is_whole:
            places.conversations.append(conversation)
        entries = [entry for one in new for entry in one.entries]
        places.entries += [(conversation, entry.id) for entry in entries]
        folder = self._folder_of(logs.persona_in(log))
        root = self.store.markdown.home
        for sent in sent_files(entries):
            path = self.documents.place_of(logs.persona_in(log), sent)
            self.files.append(path)
            if sent.content:
                places.contents.append(sent.content)
            elif (root / path).is_file():
                places.contents += self.documents.contents_of(path)
            else:
                self.erasure.files.append(path)
        for exchange in new:
            names = _OWN_FILE.findall("\n".join(one.body for one in exchange.answers))
            self.written.update(f"{folder}/{name}" for name in names)
            said = (one.body for one in exchange.message if one.speaker != logs.ATTACHMENT)
            self.erasure.words.phrases += [plain_form(one) for one in said if is_phrase(one, 6)]

    def _folder_of(self, persona: str) -> str:
        is_archived = not Path(self.store.markdown.home, "workspaces", persona).exists()
        return f"workspaces/{ARCHIVE}/{persona}" if is_archived else f"workspaces/{persona}"


def quotes_of(record: Record) -> list[str]:
    """Returns the record's own text, and then the person's words that it rests on, if any."""
    quote = getattr(record, "quote", "") or Row("board", record.typed.strip()).quote
    return [record.words.partition("\n")[0], *filter(None, [quote])]


def _calls(exchange: Exchange) -> Iterator[str]:
    """Yields each call without its result, which may be an older fact that was recalled."""
    for entry in exchange.answers:
        if entry.speaker == "tool":
            yield entry.body.partition("\n")[0]
