"""Reads and changes the home's Markdown files, and notices hand edits."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

from state import files
from state.db import Database
from state.history import Change, Commits
from state.notes import Note, Notes


class Reader(NamedTuple):
    """A reader opens what people have saved. A missing file reads as empty."""

    read: Callable[[Path], str]
    read_or_last: Callable[[Path], str]
    """This is for a prompt, never for an edit: a broken file may give its last good text."""
    find: Callable[[Path, str], Path]
    """This finds a folder's file of that name, in any letter case."""


_STAMP = Note("stamp", str)
_EDITION = Note("edition", int)


class MarkdownFiles:
    def __init__(self, home: Path, db: Database, reader: Reader) -> None:
        self.home = home
        self._db = db
        self._notes = Notes(db)
        self.read, self.read_or_last, self.find = reader

    def change(self, path: Path, edit: Callable[[str], str], message: str) -> None:
        """Applies `edit` to what is on disk now, and queues the commit.

        The transaction locks out other processes. An editor takes no lock, so if it saves
        meanwhile, `edit` is applied again.
        """
        with self._db.transaction():
            while True:
                self.edition([path])
                stamp = files.stamp(path)
                before = self.read(path)
                after = edit(before)
                if after == before:
                    return
                before = files.as_saved(path, before)
                after = files.as_saved(path, after)
                if written := files.replace(path, after, expecting=stamp):
                    break
            self._notes.set(_STAMP, written, self.name(path))
            Commits(self._db).add(Change(message, self.name(path), before, after))

    def edition(self, paths: Iterable[Path] = ()) -> int:
        """Returns a number that rises when one of the files is changed by anything but `change`."""
        changes = [self._notes.set(_STAMP, files.stamp(path), self.name(path)) for path in paths]
        if any(changes):
            self.new_edition()
        return self._notes.get(_EDITION) or 0

    def forget(self, name: str) -> None:
        """Keeps nothing of a file that is gone, not even its name."""
        self._notes.set(_STAMP, None, name)

    def new_edition(self) -> None:
        """Open conversations will read the files again, as after a hand edit."""
        self._notes.set(_EDITION, self.edition() + 1)

    def name(self, path: Path) -> str:
        return str(path).removeprefix(f"{self.home}/")
