"""What an erasure takes. All but its words are IDs, which may travel to other machines."""

from typing import TypeVar

from msgspec import Struct, field, structs

from bot.core.erasing.words import Words
from bot.core.records.record import Record, id_for

S = TypeVar("S", bound=Struct)


class Places(Struct):
    conversations: list[str] = []
    """These go whole."""
    entries: list[tuple[str, str]] = []
    """Each is a conversation, and the ID of an entry in its log."""
    journal: list[str] = []
    """These conversations lose their entries in the journal and in Story."""
    records: list[str] = []
    contents: list[tuple[int, str]] = []
    """Each is a file's size and digest, and stands for every copy of it."""
    notes: list[str] = []
    """These documents lose the sentences that hold the words."""
    tags: list[str] = []
    """Another person has withdrawn these things. Whatever bears one of the tags is a copy."""
    shared: list[str] = []
    """These things of the person's own leave household/."""

    @property
    def sources(self) -> set[str]:
        return {*self.conversations, *self.journal, *(name for name, _ in self.entries)}

    @property
    def digests(self) -> set[str]:
        """The shelf's folders of these names go whole, with their cards."""
        return {digest for _, digest in self.contents}


class Erasure(Struct):
    places: Places = field(default_factory=Places)
    words: Words = field(default_factory=Words)
    files: list[str] = []
    """These paths go, with all their earlier versions."""
    cards: list[str] = []
    """These approvals are withdrawn."""
    kept_records: list[str] = []
    """These stay, though their conversation goes."""
    kept_files: list[str] = []


def joined(first: S, second: S) -> S:
    """Returns what either holds."""
    fields = {}
    for name, value in structs.asdict(first).items():
        other = getattr(second, name)
        is_nested = isinstance(value, Struct)
        fields[name] = joined(value, other) if is_nested else list(dict.fromkeys(value + other))
    return type(first)(**fields)


def record_key(file: str, record: Record) -> str:
    return f"{path_key(file)}:{record.id}"


def path_key(file: str) -> str:
    """Names a file without its name, which may tell too much."""
    return id_for(file.lower())
