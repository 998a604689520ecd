"""Lines of a message that Rada writes from what it keeps, such as a brief."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Line:
    text: str
    """Markdown."""
    owner: str = "shared:"
    """Says who may see it, for `Audience.may_find`."""
    is_minor: bool = False
    """It is not worth a message by itself."""
    is_untrusted: bool = False
    """A stranger may have written it, such as an event's title."""


@dataclass(frozen=True)
class Section:
    title: str
    lines: Sequence[Line]
