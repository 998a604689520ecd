"""A feature's part of the morning brief or of the weekly review."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Line:
    text: str
    """Markdown."""
    owner: str = "shared:"
    """As a passage's: which personas may see it."""
    is_minor: bool = False
    """It is not worth a message by itself."""


@dataclass(frozen=True)
class Section:
    title: str
    lines: Sequence[Line]
