"""What lies in the sandbox's folders. A look follows no link, and enters nothing hidden."""

import os
import stat
from collections import deque
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from typing import NamedTuple

from bot.support.fairness import give_way

MAX_BYTES = 200_000_000
MAX_FILES = 10_000
"""Folders and links count as files."""


class TooLarge(Exception):
    """The folders hold more than is copied for one command."""


class Unreadable(Exception):
    """A command could delete something that Rada cannot read, and so cannot copy."""


class Entry(NamedTuple):
    mode: int
    size: int
    inode: int
    modified: int
    changed: int
    """This is the inode's time, which no command can set back."""

    @property
    def is_folder(self) -> bool:
        return stat.S_ISDIR(self.mode)


class Area(NamedTuple):
    roots: list[str]
    mounts: list[str]
    """These places have a rule of their own. A walk enters one only if it is a root."""


def look(path: str) -> Entry | None:
    try:
        status = os.lstat(path)
    except OSError:
        return None
    return Entry(
        status.st_mode, status.st_size, status.st_ino, status.st_mtime_ns, status.st_ctime_ns
    )


def walk(
    area: Area, on_closed: Callable[[str], None] = lambda folder: None
) -> Iterator[os.DirEntry[str]]:
    """Yields what is inside the roots, the shallowest first."""
    waiting = deque(root for root in area.roots if os.path.realpath(root) == root)
    mounts: Collection[str] = set(area.mounts)
    while waiting:
        folder = waiting.popleft()
        give_way()
        try:
            with suppress(FileNotFoundError, NotADirectoryError), os.scandir(folder) as items:
                for item in items:
                    if item.path in mounts:
                        continue
                    if item.is_dir(follow_symlinks=False):
                        waiting.append(item.path)
                    yield item
        except OSError:
            on_closed(folder)


def survey(area: Area) -> dict[str, Entry]:
    """Lists the files, folders and links. Raises TooLarge or Unreadable as soon as it knows."""
    entries: dict[str, Entry] = {}
    size = 0
    for path in _paths(area):
        entry = look(path)
        if entry is None:
            if not _is_gone(path):
                raise Unreadable
            continue
        if stat.S_ISREG(entry.mode):
            if not os.access(path, os.R_OK):
                raise Unreadable
            size += entry.size
        elif not (entry.is_folder or stat.S_ISLNK(entry.mode)):
            continue
        entries[path] = entry
        if size > MAX_BYTES or len(entries) > MAX_FILES + len(area.roots):
            raise TooLarge
    return entries


def _paths(area: Area) -> Iterator[str]:
    yield from area.roots
    yield from (item.path for item in walk(area, _require_out_of_reach))


def _is_gone(path: str) -> bool:
    try:
        os.lstat(path)
    except OSError as error:
        return isinstance(error, FileNotFoundError)
    return False


def _require_out_of_reach(folder: str) -> None:
    """Another user's closed folder, such as lost+found, is closed to a command too."""
    if os.lstat(folder).st_uid == os.getuid() or os.access(folder, os.X_OK):
        raise Unreadable
