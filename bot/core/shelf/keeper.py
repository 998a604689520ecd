"""Puts documents on the shelf. Each step needs a transaction, and is safe to repeat."""

import os
import shutil
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase

from bot.core.records.book import Book, Change
from bot.core.records.record import Origin, id_for
from bot.core.shelf.card import DOCUMENTS, Card, cards_in
from bot.home.home import Home
from state import files, shelf
from state.notes import Note
from state.store import Store

MOST_TEXT = 100_000
"""A card holds this many characters of its document."""
MOST_SENT = 50_000_000  # Telegram's limit for a bot.
UNREAD = Note("shelf-unread", list[str])
"""These cards still lack some of their text."""


class CardBook(Book[Card]):
    def __init__(self, home: Home, store: Store) -> None:
        super().__init__(DOCUMENTS, home, store.markdown)
        self._store = store

    def noted_in(self, conversation: str) -> list[Card]:
        """The log names them, unless it is from before there was a shelf."""
        unwritten = self._store.conversations.unwritten(conversation)
        log = "".join([self._store.logs.text(conversation), *unwritten])
        if f"`{shelf.RECEIVED}/" in log:
            return super().noted_in(conversation)
        root = self._home.root
        digests = set(shelf.HANDLE.findall(log))
        folders = (folder for digest in digests for folder in shelf.folders_of(root, digest))
        cards = (card for one in folders for card in cards_in(root, shelf.card_in(one)))
        return [card for card in cards if card.origin.conversation == conversation]

    def edit(self, file: str, edit: Callable[[str], str], message: str = "") -> list[Change]:
        changes = super().edit(file, edit, message)
        with suppress(FileNotFoundError):
            # The index looks into a month of the shelf only when that has changed.
            os.utime((self._home.root / file).parents[1])
        return changes


@dataclass(eq=False, repr=False)
class Keeper:
    home: Home
    store: Store
    book: CardBook

    def keep(self, card: Card, data: bytes, text: str, is_whole: bool) -> Card:
        """Returns the card as it stands, which is an earlier one if its audience had the file."""
        root = self.home.root
        digest = files.digest(data)
        folder = shelf.folder_of(root, digest) or f"{shelf.FOLDER}/{card.sent:%Y-%m}/{digest}"
        file = shelf.card_in(folder)
        known = cards_in(root, file)
        self._write(file, card.name, data)
        if same := [one for one in known if one.owner == card.owner]:
            return same[0]
        card = replace(card, id=id_for(digest, card.origin), file=file)
        is_whole = is_whole and len(text) <= MOST_TEXT

        def edit(old: str) -> str:
            new = self.book.layout.added(old, [card])
            return new if known else shelf.with_text(new, text[:MOST_TEXT], is_whole)

        self.book.edit(file, edit, "Put a document on the shelf")
        if not (known or is_whole):
            self.store.notes.set(UNREAD, [*(self.store.notes.get(UNREAD) or ()), file])
        return card

    def give_to(self, card: Card, persona: str, conversation: str) -> None:
        """That persona has been shown the document there, and may find it again."""
        known = cards_in(self.home.root, card.file)
        origin = Origin(persona, True, conversation)
        if all(one.origin.persona != persona for one in known):
            # Another audience's description is not its own to read.
            own = Card(title=card.name, name=card.name, sent=card.sent, file=card.file)
            self.book.put(replace(own, id=id_for(card.digest, origin), origin=origin))

    def take_off(self, card: Card) -> None:
        """The document goes with its last card."""
        self.book.remove(card)
        if not cards_in(self.home.root, card.file):
            shutil.rmtree((self.home.root / card.file).parent, ignore_errors=True)
            self.store.markdown.forget(card.file)

    def _write(self, card: str, name: str, data: bytes) -> None:
        """The person may have edited the file that is there, which then stays beside this one."""
        path = self.home.root / card
        beside = list(shelf.files_beside(path))
        if any(one.stat().st_size == len(data) and one.read_bytes() == data for one in beside):
            return
        own = path.with_name(f"_{name}" if fnmatchcase(name.lower(), shelf.CARD_NAME) else name)
        names = map(path.with_name, files.numbered(own.stem, own.suffix))
        files.replace(next(one for one in names if not os.path.lexists(one)), data)
