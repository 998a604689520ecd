"""A plan is what would go without question, and a list of what else was found."""

from collections.abc import Collection
from typing import Literal

from msgspec import Struct, field

from bot.core.erasing.erasure import Erasure, Places, joined


class Found(Struct):
    kind: Literal["conversation", "word", "note", "record", "file", "card", "shared"]
    """The first three are sentences: of one conversation, with one word, or in one file."""
    name: str
    text: str
    is_ticked: bool
    count: int = 1
    if_ticked: Erasure = field(default_factory=Erasure)
    if_not: Erasure = field(default_factory=Erasure)


class Plan(Struct):
    erasure: Erasure = field(default_factory=Erasure)
    things: list[str] = []
    """These describe the facts, or name the series."""
    messages: list[str] = []
    sent_files: list[str] = []
    found: list[Found] = []
    paths: list[str] = []
    """Whatever is ticked, no other file would change."""
    unread: list[str] = []
    """Only a parser can tell whether these documents hold the words."""
    senders: dict[str, Places] = {}
    """A sent file that is ticked takes its message along, which has its text."""
    rivals: dict[str, str] = {}
    """If unrelated facts have the topic, it holds each one's page and claim, and nothing else."""

    @property
    def is_empty(self) -> bool:
        return not (self.paths or self.found or self.things)

    @property
    def first_ticks(self) -> set[int]:
        return {number for number, one in enumerate(self.found) if one.is_ticked}

    def with_ticks(self, ticks: Collection[int]) -> Erasure:
        erasure = self.erasure
        for number, one in enumerate(self.found):
            erasure = joined(erasure, one.if_ticked if number in ticks else one.if_not)
            if number in ticks and one.kind == "file" and one.name in self.senders:
                erasure = joined(erasure, Erasure(self.senders[one.name]))
        return erasure
