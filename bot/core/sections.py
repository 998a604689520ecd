"""Rada writes some messages, such as a brief, line by line from what it keeps."""

from collections.abc import Sequence
from dataclasses import dataclass

from msgspec import Struct

from state.notes import Note

BRIEF_RANG = Note("brief-rang", float)
"""The morning brief last made a sound at this time, so what it lists need not ring again."""


@dataclass(frozen=True)
class Line:
    text: str
    """The text is Markdown."""
    owner: str = "shared:"
    """The owner tells `Audience.may_find` who may see the line."""
    is_minor: bool = False
    """It is not worth a message by itself."""
    is_untrusted: bool = False
    """A stranger may have written it, such as an event's title."""
    is_quiet: bool = False
    """It is worth a message, but no sound."""


class Section(Struct, frozen=True):
    title: str
    lines: Sequence[Line]
    is_last: bool = False
    """It has nothing to act on today, and so stands below the others."""
