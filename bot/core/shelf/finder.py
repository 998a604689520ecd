"""Finds documents by a handle, a name or some words, among those that the asker may see."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import date
from itertools import islice
from pathlib import Path, PurePosixPath

from bot.core.shelf.card import Card, cards_in
from bot.home.home import COUNCIL, Home
from bot.memory.audience import Audience
from state import shelf
from state.search import SearchIndex
from state.shelf_query import ShelfQuery
from workspaces.persona import Persona

_MOST = 10


@dataclass(eq=False, repr=False)
class Finder:
    """With no `may_find`, it searches for the person, from whom nothing is kept."""

    root: Path
    may_find: Callable[[str], bool] = lambda owner: True
    conversation: str = ""
    """What was sent in this conversation is found whoever owns it, as on a council."""

    def __post_init__(self) -> None:
        self._query = ShelfQuery(SearchIndex.of(self.root))

    @classmethod
    def of(cls, home: Home, persona: Persona, conversation: str = "") -> "Finder":
        return cls(home.root, Audience(home, persona, is_searching=True).may_find, conversation)

    def meant_by(self, path: str) -> list[Card]:
        """Returns what a tool's path may mean, the newest first. Only one result is an answer."""
        if found := shelf.HANDLE.match(path.strip()):
            return self.with_digest(found[1])[:1]
        if not shelf.names_document(path):
            return self._sent_as(PurePosixPath(path).name)[:1]
        words = path.partition(":")[2].strip()
        return (
            self._sent_as(words)[:1]
            or self._called(words)
            or self._cards(self._query.described_by(words, self._may_look))
            or self._cards(self._query.holding(words, self._may_look))
        )

    def search(self, words: str, most: int = _MOST, skip: int = 0) -> list[Card]:
        """Returns those with all the words: first on their cards, and then in their text."""
        query = self._query
        limit = skip + most
        files = query.described_by(words, self._may_look, limit)
        if words.strip() and len(files) < limit:
            files += query.holding(words, self._may_look, limit)
        return self._cards(list(dict.fromkeys(files))[skip:], most)

    def near(self, words: str) -> list[Card]:
        """Returns those whose cards have some of the words, or else the newest."""
        return self._cards(self._query.touching(words, self._may_look)) or self.search("")

    def with_digest(self, digest: str) -> list[Card]:
        """Returns each record of that document that the asker may see, the fullest first."""
        files = map(shelf.card_in, shelf.folders_of(self.root, digest))
        return [card for file in files for card in self._seen_in(file)]

    def _sent_as(self, name: str) -> list[Card]:
        """A name that was sent twice means the newer file."""
        cards = [card for card in self._named(name) if card.name.casefold() == name.casefold()]
        return sorted(cards, key=self._recency, reverse=True)

    def _called(self, words: str) -> list[Card]:
        key = shelf.name_key(words)
        cards = (one for one in self._named(words) if key in shelf.name_keys(one.title, one.name))
        return _distinct(cards, _MOST)

    def _named(self, words: str) -> Iterable[Card]:
        files = self._query.named(shelf.name_key(words))
        return (card for file in files for card in self._seen_in(file))

    def _recency(self, card: Card) -> tuple[bool, date, float]:
        path = card.path(self.root)
        is_here = card.origin.conversation == self.conversation
        return is_here, card.sent or date.min, path.stat().st_mtime if path else 0

    def _cards(self, files: Iterable[str], most: int = _MOST) -> list[Card]:
        """The card itself has the last word on who may see it, since the index may be behind."""
        return _distinct((card for file in files for card in self._seen_in(file)), most)

    def _seen_in(self, file: str) -> list[Card]:
        seen = filter(self._may_see, cards_in(self.root, file))
        return sorted(seen, key=lambda card: not card.is_described)

    def _may_see(self, card: Card) -> bool:
        is_here = bool(self.conversation) and card.origin.conversation == self.conversation
        return is_here or self.may_find(card.owner)

    def _may_look(self, owner: str) -> bool:
        return owner.partition(":")[2] == COUNCIL or self.may_find(owner)


def described(card: Card) -> str:
    """Names the document for a model, in one line. A stranger may have worded it."""
    facts = (
        card.title if card.is_described else "",
        card.kind,
        f"of {card.day}" if card.day else "",
        ", ".join(card.parties),
        *(f"deadline {one.day}: {one.what}" for one in card.deadlines),
        f"sent {card.sent}" if card.sent else "",
    )
    return f"{card.handle} ({'; '.join(filter(None, facts))})"


def _distinct(cards: Iterable[Card], most: int) -> list[Card]:
    seen = set()

    def is_new(card: Card) -> bool:
        was_seen = card.digest in seen
        seen.add(card.digest)
        return not was_seen

    return list(islice(filter(is_new, cards), most))
