"""A conversation keeps its newest messages as they came, so that a colleague can get them too."""

from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct, field

from bot.core.received import File, Received
from channels.base import Incoming
from state.notes import Note


class _File(Struct):
    name: str
    copy: str
    pictures: list[str]
    text: str
    table: str


class _Message(Struct):
    incoming: Incoming
    text: str
    spoken: str
    files: list[_File]
    problems: list[str]


class Owed(Struct):
    """These notes are given only once, and came with a message that the persona may pass on."""

    own: list[str] = []
    for_whoever_answers: list[str] = []
    is_untrusted: bool = False


class LastQuestion(Struct):
    messages: list[_Message]
    step: int
    """This is the first of its steps, and `entry` the first in the log."""
    entry: str
    saved: list[str]
    """Its files lie under these names in the persona's folder."""
    may_pass: bool
    was_chosen: bool
    """The person said whom it was for."""
    owed: Owed = field(default_factory=Owed)
    said_before: str = ""
    """The person wrote this just before, to the advisor that has passed it on."""
    handed_over: str = ""
    """That advisor has told this one so much, with the person's tap."""

    @property
    def keys(self) -> list[str]:
        """An edited message goes by the key of its first version."""
        return [one.incoming.first_key or one.incoming.key for one in self.messages]

    @property
    def batch(self) -> list[Received]:
        return [
            Received(
                one.incoming, one.text, one.spoken, list(map(_opened, one.files)), one.problems
            )
            for one in self.messages
        ]


class GivenEntry(Struct):
    """The model gave it along with an answer, and it is on the whole conversation."""

    text: str
    step: int = 0
    """It holds for as long as the history ends here."""
    turn: int = 0
    """It does not hold yet, since that turn waits for a tap."""
    messages: int = 0
    """The person had then written so many."""


ENTRY = Note("entry", GivenEntry)
LAST_QUESTION = Note("question", LastQuestion)
OWED = Note("owed", Owed)
"""For each persona, it holds what its next conversation is still to be told."""


def stored(batch: Sequence[Received]) -> list[_Message]:
    return [
        _Message(one.message, one.text, one.spoken, list(map(_stored, one.files)), one.problems)
        for one in batch
    ]


def _stored(file: File) -> _File:
    return _File(file.name, str(file.copy), list(map(str, file.pictures)), file.text, file.table)


def _opened(file: _File) -> File:
    return File(file.name, Path(file.copy), tuple(map(Path, file.pictures)), file.text, file.table)
