"""Reads the rest of a long document, and a picture's words, after the answer has gone out."""

import logging
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from bot.core.erasing.eraser import Eraser
from bot.core.records.book import Book
from bot.core.shelf.card import Card
from bot.core.shelf.keeper import MOST_TEXT, UNREAD
from bot.documents import document_reader
from bot.documents.base import Wanted
from bot.home.home import Home
from bot.models.base import well_formed
from state import shelf
from state.store import Store
from workspaces.text import FileError

log = logging.getLogger(__name__)


@dataclass(eq=False, repr=False)
class TextReader:
    home: Home
    store: Store
    book: Book[Card]
    eraser: Eraser

    def has_work(self) -> bool:
        is_waiting = bool(self.store.notes.get(UNREAD))
        return is_waiting and not (self.store.inbox.has_begun() or self.eraser.is_at_work())

    async def read_next(self) -> None:
        """Each document gets one try. What cannot be read is still found by its card."""
        notes = self.store.notes
        for file in (notes.get(UNREAD) or [])[-1:]:
            path = next(shelf.files_beside(self.home.root / file), None)
            text, is_whole = await self._text_of(path) if path else ("", False)
            with self.store.db.transaction():
                notes.set(UNREAD, [one for one in notes.get(UNREAD) or () if one != file] or None)
                if text.strip() and not self.eraser.is_at_work():
                    self.book.edit(file, partial(_completed, text, is_whole), "Read a document")

    async def _text_of(self, path: Path) -> tuple[str, bool]:
        wanted = Wanted(self.home.settings.language, characters=MOST_TEXT)
        try:
            document = await document_reader.read(path, wanted)
        except (FileError, OSError) as error:
            log.info("A document's text is not on its card, because of %s", type(error).__name__)
            return "", False
        is_whole = not (document.next_page or document.unread) and len(document.text) <= MOST_TEXT
        return well_formed(document.text[:MOST_TEXT]), is_whole


def _completed(text: str, is_whole: bool, card: str) -> str:
    """The card may have gone meanwhile."""
    own = shelf.sections(card)
    is_more = own.parts and len(text) >= len(own.text)
    return shelf.with_text(card, text, is_whole) if is_more else card
