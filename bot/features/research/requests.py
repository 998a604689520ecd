"""What is stored of research that an advisor or a council waits for."""

from pathlib import Path

from msgspec import Struct

from bot.core.shelf.card import Card, cards_in
from state.notes import Note


class Shelved(Struct):
    file: str
    id: str

    def card(self, home: Path) -> Card | None:
        """Returns None once the report has been deleted or erased."""
        return next((one for one in cards_in(home, self.file) if one.id == self.id), None)


class Request(Struct):
    conversation: str
    """The research was asked for in this conversation."""
    chat: str
    report: Shelved | None = None
    call: str = ""
    """This is the ID of the advisor's call, which has the brief."""


REQUEST = Note("research", Request)
"""Its key is the name of the researcher's task, and then of the advisor's."""
