"""Keeps the search index up to date: a little here, and much in a child process."""

import logging
import os
import sqlite3
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from bot.support import children
from state.db import is_damage
from state.search import Effort, SearchIndex
from workspaces.text import FileError, read_text

log = logging.getLogger(__name__)

T = TypeVar("T")

# Seconds and bytes, for a message's way in, and for a thread, which shares the interpreter.
_ON_THE_LOOP, _IN_A_THREAD = (0.03, 30_000), (5, 300_000)


class Indexer:
    def __init__(self, home: Path) -> None:
        self._home, self.index = home, SearchIndex(home, _read_or_skip)
        self._child: subprocess.Popen[bytes] | None = None
        self._starting = threading.Lock()
        self.is_behind = False

    @property
    def is_building(self) -> bool:
        return self._child is not None and self._child.poll() is None

    def glance(self) -> None:
        """Quick enough for the loop. What is left waits for `catch_up`."""
        self.is_behind |= not self.index.sync(Effort(*_ON_THE_LOOP), is_hasty=True)

    def catch_up(self, patience: float, every_log: bool = False) -> bool:
        """From a thread. Says whether the index is whole within `patience` seconds."""
        with self._starting:
            self.is_behind = False
            if not self.is_building:
                if self.mending(lambda: self.index.sync(Effort(*_IN_A_THREAD), every_log)):
                    return True
                command = children.command(__name__, str(self._home), str(os.getpid()))
                self._child = subprocess.Popen(
                    command, stdin=subprocess.DEVNULL, stderr=subprocess.DEVNULL
                )
        with suppress(subprocess.TimeoutExpired):
            return self._child is not None and self._child.wait(patience) == 0
        return False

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
        if self._child:
            self._child.kill()
            self._child.wait()


def _read_or_skip(path: Path) -> str:
    """`rada check` reports a file that cannot be read."""
    with suppress(FileError):
        return read_text(path)
    return ""


def _build(home: Path, parent: int) -> None:
    """In stretches, so that it does not outlive a Rada that was killed."""
    os.nice(15)
    indexer = Indexer(home)
    while os.getppid() == parent:
        if indexer.mending(lambda: indexer.index.sync(Effort(seconds=10), every_log=True)):
            return
        time.sleep(0.05)


if __name__ == "__main__":
    _build(Path(sys.argv[1]), int(sys.argv[2]))
