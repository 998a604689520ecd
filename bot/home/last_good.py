"""After a broken edit, a running Rada goes on with the file's last good version, and says so."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from common.folders import is_settled
from workspaces.text import FileError

T = TypeVar("T")


class LastGood:
    def __init__(self) -> None:
        self._values: dict[Path, Any] = {}
        self._versions: dict[Path, tuple[int, ...] | None] = {}
        self.problems: dict[Path, FileError] = {}
        """The last good version of each of these files is in use."""

    def load(
        self, path: Path, read: Callable[[Path], T], bridges: bool = True, reuses: bool = True
    ) -> T:
        """With `reuses`, a file that has not changed is not read again.

        Raises FileError if there has never been a good version, or without `bridges`.
        """
        version = _version(path) if reuses else None
        try:
            is_known = version is not None and self._versions.get(path) == version
            value: T = self._values[path] if is_known else read(path)
        except FileError as error:
            if path not in self._values or not bridges:
                raise
            error.is_bridged = True
            self.problems[path] = error
            value = self._values[path]
            version = None
        else:
            self.problems.pop(path, None)
        self._values[path] = value
        self._versions[path] = version
        return value


def _version(path: Path) -> tuple[int, ...] | None:
    """Returns None for a file that is too new for its times to tell."""
    try:
        status = path.stat()
    except OSError as error:
        return () if isinstance(error, FileNotFoundError) else None
    if not is_settled(status):
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
