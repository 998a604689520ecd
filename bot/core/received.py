"""A received message has its files downloaded and its speech transcribed."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from bot.models.base import well_formed
from bot.support.languages import phrase
from channels.base import Incoming

_CANNOT_OPEN = phrase("I can take text, voice, photos and documents, but not a video or the like.")


@dataclass(frozen=True)
class File:
    name: str
    copy: Path
    """The copy lies in run/, where no persona can change it."""
    pictures: tuple[Path, ...] = ()
    """These show the file, or its scanned pages, in a form that a model takes."""
    text: str = ""
    table: str = ""
    """This has its columns and first rows, if it is a table."""
    take: "Callable[[Received, File, str], str] | None" = None
    """This is the `take` of the `Upload` that has claimed the file."""


@dataclass
class Received:
    message: Incoming
    text: str
    """The text holds what was typed and what was spoken."""
    spoken: str = ""
    files: list[File] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    """These are worded for the person."""

    @property
    def own_words(self) -> str:
        return "" if self.message.forwarded else self.text

    @property
    def is_empty(self) -> bool:
        return not (self.text.strip() or self.files or self.message.described)


def own_words(batch: Sequence[Received]) -> str:
    """Returns "" unless the batch is nothing but new words of the person's."""
    is_plain = not batch[0].message.edited and not any(received.files for received in batch)
    return "\n".join(received.own_words for received in batch).strip() if is_plain else ""


def bare(message: Incoming) -> Received:
    problems = [_CANNOT_OPEN()] if message.is_unreadable else []
    return Received(message, well_formed(message.text), problems=problems)


def again(key: str) -> str:
    """Returns the key that a message has with a second advisor, whom the person asks instead."""
    return f"{key}:again"
