"""After a broken edit, a running Rada goes on with the file's last good version, and says so."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from workspaces.text import FileError

T = TypeVar("T")


class LastGood:
    def __init__(self) -> None:
        self._values: dict[Path, Any] = {}
        self.problems: dict[Path, FileError] = {}
        """The files whose last good version is in use."""

    def load(self, path: Path, read: Callable[[Path], T], bridges: bool = True) -> T:
        """Raises FileError if there has never been a good version, or without `bridges`."""
        try:
            value = read(path)
        except FileError as error:
            if path not in self._values or not bridges:
                raise
            error.is_bridged, self.problems[path] = True, error
            value = self._values[path]
        else:
            self.problems.pop(path, None)
        self._values[path] = value
        return value
