"""The Markdown files of the state: reading them, changing them, and noticing hand edits."""

from collections.abc import Callable, Iterable
from pathlib import Path

from state import files
from state.db import Database


class MarkdownFiles:
    def __init__(self, root: Path, db: Database, read: Callable[[Path], str]) -> None:
        self.root, self.read, self._db = root, read, db

    def change(self, path: Path, edit: Callable[[str], str]) -> None:
        """Applies `edit` to what is on disk now. The transaction locks out other processes."""
        with self._db.transaction():
            while True:
                self.edition([path])
                stamp, before = files.stamp(path), self.read(path)
                after = edit(before)
                # An editor takes no lock, so look again at the last moment.
                if files.stamp(path) == stamp:
                    break
            if after != before:
                files.replace(path, after)
                self._db.set_note(self._stamp_key(path), files.stamp(path))

    def edition(self, paths: Iterable[Path]) -> int:
        """A number that rises when one of the files is changed by anything but `change`."""
        edition = int(self._db.note("edition") or 0)
        for path in paths:
            if self._db.set_note(self._stamp_key(path), files.stamp(path)):
                edition += 1
                self._db.set_note("edition", str(edition))
        return edition

    def _stamp_key(self, path: Path) -> str:
        return f"stamp:{path.parent.name}/{path.name}"
