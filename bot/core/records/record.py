"""A record, and where it came from."""

import hashlib
from dataclasses import dataclass, field, fields
from typing import Self, TypeVar

from bot.memory.audience import SHARED
from state.conversations import Conversation
from workspaces.persona import Persona


@dataclass(frozen=True)
class Origin:
    """The stamp that a record gets when it is written. A row that the person typed has none."""

    persona: str = ""
    is_private: bool = False
    conversation: str = ""

    @classmethod
    def of(cls, persona: Persona, conversation: Conversation) -> Self:
        return cls(persona.name, not (persona.is_heard and conversation.shared), conversation.id)

    @property
    def owner(self) -> str:
        """Says who may see it, for `Audience.may_find`."""
        if self.is_private:
            return f"own:{self.persona}"
        return f"record:{self.persona}" if self.persona else SHARED


NOBODY = "?"
"""Stands for the persona in a stamp that cannot be read. No persona can have that name."""


@dataclass(frozen=True, kw_only=True)
class Record:
    """A collection's own type adds its fields. Each has a default, and is merged by itself."""

    id: str = ""
    """It is unique in its file, and stays the same while the record changes."""
    origin: Origin = Origin()
    file: str = field(default="", compare=False)
    """The path from the home."""
    typed: str = field(default="", compare=False, repr=False)
    """Its lines as they stand in the file."""
    problem: str = field(default="", compare=False, repr=False)
    """What the person should mend in it, for `rada check`."""

    @property
    def words(self) -> str:
        """Returns all its free text, which erasing and privacy look at."""
        raise NotImplementedError

    @property
    def summary(self) -> str:
        """Names it in one line."""
        return self.words.partition("\n")[0]

    @property
    def is_prose(self) -> bool:
        """An account of a conversation loses only sentences to an erasure. Any other goes whole."""
        return False

    @property
    def version(self) -> str:
        """Returns a digest that changes with its content, and not with a persona's name."""
        own = (one.name for one in fields(self) if one.compare and one.name not in ("id", "origin"))
        return id_for(*(getattr(self, name) for name in own))


R = TypeVar("R", bound=Record)


def id_for(*parts: object) -> str:
    """Returns an ID that is the same on every machine, and after a crash."""
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:6]
