"""Keeps the search index up to date: a little here, and much in a child process."""

import logging
import os
import sqlite3
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from bot.support import children
from bot.support.fairness import give_way
from common.text import text_of
from state.db import is_damage
from state.file_watch import Effort, Follower
from state.search import SearchIndex
from workspaces.text import FileError, read_text

log = logging.getLogger(__name__)

T = TypeVar("T")

# For a message's way in, and for a thread, which shares the interpreter.
_ON_THE_LOOP = (0.03, 30_000, 500)
_IN_A_THREAD = (5, 300_000)
# How many of the files that were changed last are looked at, short of all.
_GLANCED_AT = 20
_LOOKED_AT = 100
_SMALL_HOME = 1000


class Indexer:
    def __init__(self, home: Path, vaults: Callable[[], Sequence[str]]) -> None:
        self._home = home
        self._vaults = vaults
        self.index = SearchIndex(home)
        self._child: subprocess.Popen[bytes] | None = None
        self._starting = threading.Lock()
        self.is_behind = False
        self._is_closed = False

    @property
    def is_building(self) -> bool:
        return self._child is not None and self._child.poll() is None

    @property
    def follower(self) -> Follower:
        return Follower(self._home, self.index, self._vaults(), _read)

    def glance(self) -> None:
        """It is quick enough for the loop. What is left waits for `catch_up`."""
        _ = self.index.db  # Making a new one does not count against the time.
        self.is_behind |= not self.follower.sync(Effort(*_ON_THE_LOOP), _GLANCED_AT, vaults=False)

    def refresh(self, paths: Collection[str]) -> None:
        """It is quick enough for the loop too."""
        self.follower.refresh(paths, Effort(*_ON_THE_LOOP))

    def catch_up(self, patience: float, every_file: bool = False) -> bool:
        """Says whether the index is whole within `patience` seconds. Call it from a thread."""
        with self._starting:
            self.is_behind = False
            if not self.is_building:
                is_small = self.mending(lambda: self.index.count(_SMALL_HOME)) < _SMALL_HOME
                newest = None if every_file or is_small else _LOOKED_AT
                if self.mending(lambda: self.follower.sync(Effort(*_IN_A_THREAD), newest)):
                    return True
                about = (str(self._home), str(os.getpid()), *self._vaults())
                self._child = subprocess.Popen(
                    children.command(__name__, *about),
                    stdin=subprocess.DEVNULL,
                    stderr=subprocess.DEVNULL,
                )
        with suppress(subprocess.TimeoutExpired):
            return self._child is not None and self._child.wait(patience) == 0
        return False

    def merge(self) -> None:
        """It works in short steps, between which others may write. Call it from a thread."""
        has_more = self.mending(lambda: self.index.is_scattered() and self.index.merge(begins=True))
        while has_more and not self._is_closed:
            time.sleep(0.01)
            has_more = self.mending(self.index.merge)

    def scrub(self) -> None:
        """Leaves no trace on disk of what the files no longer say."""
        while not self.mending(lambda: self.follower.sync(Effort())):
            time.sleep(0.1)
        self.index.scrub()

    def mending(self, work: Callable[[], T]) -> T:
        """If the index turns out to be damaged, the work is done again on a new one."""
        try:
            return work()
        except sqlite3.DatabaseError as error:
            if not is_damage(error):
                raise
            log.info("The search index is built again, because %s", error)
            self.index.discard()
            self.is_behind = True
            return work()

    def close(self) -> None:
        self._is_closed = True
        if self._child:
            self._child.kill()
            self._child.wait()


def _read(path: Path) -> tuple[str, str]:
    give_way()
    try:
        return read_text(path), ""
    except FileError as error:
        return "", text_of(error)


def _build(home: Path, parent: int, vaults: list[str]) -> None:
    """Works in stretches, so that it does not outlive a Rada that was killed."""
    os.nice(5)
    indexer = Indexer(home, lambda: vaults)
    while os.getppid() == parent:
        if indexer.mending(lambda: indexer.follower.sync(Effort(seconds=10))):
            return
        time.sleep(0.05)


if __name__ == "__main__":
    _build(Path(sys.argv[1]), int(sys.argv[2]), sys.argv[3:])
