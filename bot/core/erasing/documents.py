"""Finds on the shelf the files that a log names, and what it takes to erase one."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from bot.core.erasing import kinds
from bot.core.erasing.exchanges import SentFile
from bot.core.shelf.card import DOCUMENTS, Card, cards_in
from state import shelf
from workspaces.persona import ARCHIVE


@dataclass(eq=False)
class Documents:
    root: Path

    def place_of(self, persona: str, sent: SentFile) -> str:
        """Returns its path from the home. There may be no file by now."""
        is_archived = not (self.root / "workspaces" / persona).exists()
        folder = f"workspaces/{ARCHIVE}/{persona}" if is_archived else f"workspaces/{persona}"
        old = f"{folder}/{sent.path}"
        if not shelf.names_document(sent.path) and (self.root / old).is_file():
            return old
        card = self.card_of(sent.content[1]) if sent.content else self._moved(persona, sent)
        return self.file_beside(card) if card else old

    def card_of(self, digest: str) -> str:
        folder = shelf.folder_of(self.root, digest)
        return shelf.card_in(folder) if folder else ""

    def file_beside(self, card: str) -> str:
        """The card stands for a document that has been deleted by hand."""
        beside = next(shelf.files_beside(self.root / card), None)
        return f"{Path(card).parent}/{beside.name}" if beside else card

    def contents_of(self, path: str) -> list[tuple[int, str]]:
        """A document that was edited by hand no longer has its folder's digest."""
        size, digest = kinds.content_of(self.root / path)
        return list(dict.fromkeys([(size, digest), (size, shelf.digest_in(path) or digest)]))

    def _moved(self, persona: str, sent: SentFile) -> str:
        own = (one for one in self._cards if one.origin.persona == persona)
        return next((one.file for one in own if one.name == Path(sent.path).name), "")

    @cached_property
    def _cards(self) -> list[Card]:
        files = (str(path.relative_to(self.root)) for path in DOCUMENTS.format.files(self.root))
        return [card for file in files for card in cards_in(self.root, file)]
