"""The home's Markdown files: reading them, changing them, and noticing hand edits."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

from state import files
from state.db import Database
from state.history import Change, Commits
from state.notes import Note, Notes


class Reader(NamedTuple):
    """How to read what people have saved. A missing file reads as empty."""

    read: Callable[[Path], str]
    read_or_last: Callable[[Path], str]
    """For a prompt, never for an edit: a broken file may give its last good text."""
    find: Callable[[Path, str], Path]
    """A folder's file of that name, in any letter case."""


_STAMP, _EDITION = Note("stamp", str), Note("edition", int)


class MarkdownFiles:
    def __init__(self, home: Path, db: Database, reader: Reader) -> None:
        self.home, self._db, self._notes = home, db, Notes(db)
        self.read, self.read_or_last, self.find = reader

    def change(self, path: Path, edit: Callable[[str], str], message: str) -> None:
        """Applies `edit` to what is on disk now, and queues the commit.

        The transaction locks out other processes. An editor takes no lock, so if it saves
        meanwhile, `edit` is applied again.
        """
        with self._db.transaction():
            while True:
                self.edition([path])
                stamp, before = files.stamp(path), self.read(path)
                if (after := edit(before)) == before:
                    return
                if written := files.replace(path, after, expecting=stamp):
                    break
            self._notes.set(_STAMP, written, self.name(path))
            Commits(self._db).add(Change(message, self.name(path), before, after))

    def edition(self, paths: Iterable[Path] = ()) -> int:
        """A number that rises when one of the files is changed by anything but `change`."""
        if [path for path in paths if self._notes.set(_STAMP, files.stamp(path), self.name(path))]:
            self.new_edition()
        return self._notes.get(_EDITION) or 0

    def new_edition(self) -> None:
        """Open conversations will read the files again, as after a hand edit."""
        self._notes.set(_EDITION, self.edition() + 1)

    def name(self, path: Path) -> str:
        return str(path).removeprefix(f"{self.home}/")
