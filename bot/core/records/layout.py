"""How records stand in a file, and the edits to its text that all collections share.

Whatever an edit is not about stays as it was typed.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Generic

from bot.core.records.record import R, Record
from workspaces.text import FileError


class Heading(str):
    """A line that says how the others are read, such as a table's first. A file has one."""


class Layout(ABC, Generic[R]):
    """A sync takes it to a child process, so it holds nothing of a home."""

    title = ""
    """The heading of a new file."""
    texts: tuple[str, ...] = ()
    """The fields in which both values are kept, if two machines have changed them."""
    together: tuple[str, ...] = ()
    """The fields that all come from one machine, if both have changed one of them."""
    has_ids = True
    """False if the file holds no IDs, so that a record's own may change with its neighbours."""

    @abstractmethod
    def read(self, file: str, text: str) -> Sequence[R | str]:
        """Cuts the text into records and other lines, which together are the text again.

        Each ends with a line break. Raises FileError if the file as a whole cannot be read.
        """

    @abstractmethod
    def row(self, record: R, old: R | None, text: str) -> str:
        """Writes the record's lines for the file `text`, keeping what it can of `old.typed`."""

    def alone(self, record: R) -> str:
        """Returns a text from which just that record can be read, as it was typed."""
        return record.typed

    def with_room_for(self, text: str, records: Sequence[R]) -> str:
        """Gives the file what those records need, such as a column."""
        return text

    def added(self, text: str, records: Sequence[R]) -> str:
        """Puts them at the end. One that has been in a file goes in as it was typed."""
        rows = "".join(one.typed or self.row(one, None, text) for one in records)
        if not text.strip():
            return f"# {self.title}\n\n{rows}" if self.title else rows
        is_only_a_title = "\n" not in text.strip() and text.startswith("#")
        return text.rstrip() + ("\n\n" if is_only_a_title else "\n") + rows

    def is_called(self, file: str, name: str) -> bool:
        """Says whether the person means the whole file by that name, as when they erase it."""
        return False

    def without_copies(self, text: str, tags: Sequence[str]) -> str:
        """Takes out what a record has copied from those things of household/."""
        return text

    def pieces(self, file: str, text: str) -> Sequence[R | str]:
        return self.read(file, text if text.endswith("\n") or not text else f"{text}\n")

    def records(self, file: str, text: str) -> list[R]:
        return [one for one in self.pieces(file, text) if not isinstance(one, str)]

    def rewritten(self, file: str, text: str, change: Callable[[R], R | None]) -> str:
        """Replaces each record with what `change` makes of it. None removes it."""
        changed = {old.id: new for old in self.records(file, text) if (new := change(old)) != old}
        if not changed:
            return text
        text = self.with_room_for(text, list(filter(None, changed.values())))
        lines = []
        for old in self.pieces(file, text):
            if isinstance(old, str) or old.id not in changed:
                lines.append(text_of(old))
            elif new := changed[old.id]:
                lines.append(self.row(new, old, text))
        return "".join(lines)

    def problems(self, path: Path, text: str) -> Iterator[FileError]:
        try:
            for line, piece in numbered(self.pieces(str(path), text)):
                if isinstance(piece, Record) and piece.problem:
                    yield FileError(path, piece.problem, line)
        except FileError as error:
            yield error

    def rename(self, path: Path, text: str, old: str, new: str) -> str:
        def renamed(record: R) -> R:
            if record.origin.persona != old:
                return record
            return replace(record, origin=replace(record.origin, persona=new))

        return self.rewritten(str(path), text, renamed)


def text_of(piece: Record | str) -> str:
    return piece if isinstance(piece, str) else piece.typed


def numbered(pieces: Sequence[R | str]) -> Iterator[tuple[int, R | str]]:
    """Yields each piece with the number of its first line."""
    line = 1
    for piece in pieces:
        yield line, piece
        line += text_of(piece).count("\n")
