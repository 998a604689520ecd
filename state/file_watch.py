"""Knows which files are searched, and brings the index up to date with them."""

import math
import os
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import IO

from msgspec import Struct

from state import files, passages, shelf
from state.search import SearchIndex

_IDENTITY = ("agents.md", "soul.md", "memory.md")
_ALWAYS_OPENED = ("state", "state/pages")
_PER_FILE = 500
_IN_ONE_TRANSACTION = 100


class Effort:
    """An effort is what a sync may spend: seconds, bytes to index, and one folder's entries."""

    def __init__(
        self, seconds: float = math.inf, size: float = math.inf, entries: float = math.inf
    ) -> None:
        self._deadline = time.monotonic() + seconds
        self._left = size
        self.entries = entries

    @property
    def is_over(self) -> bool:
        return time.monotonic() > self._deadline

    def allows(self, *stamps: str) -> bool:
        """Takes a file of the largest of those versions from what is left, if it fits."""
        size = _PER_FILE + max(int(stamp.split(":")[1]) if stamp else 0 for stamp in stamps)
        fits = size <= self._left and not self.is_over
        if fits:
            self._left -= size
        return fits


class Follower(Struct, frozen=True):
    """Paths are from the home, but absolute in a vault."""

    home: Path
    index: SearchIndex
    vaults: Sequence[str]
    read: Callable[[Path], tuple[str, str]]
    """It gives a file's text, or else why it cannot be read."""

    def sync(self, effort: Effort, newest: int | None = None, vaults: bool = True) -> bool:
        """Says whether it got through within the effort.

        With `newest`, a folder is opened only if files have come or gone, and of the other files
        only that many are looked at: those that were changed last. Old months of logs are not.
        """
        lock = self._lock()
        if not lock:
            return False
        with lock:
            db = self.index.db
            inside = defaultdict(list)
            recent: dict[str, dict[str, str]] = defaultdict(dict)
            known = dict(db.execute("SELECT path, stamp FROM folders"))
            for folder in known:
                inside[folder.rpartition("/")[0]].append(folder)
            sql = "SELECT folder, name, stamp FROM files ORDER BY changed DESC LIMIT ?"
            for folder, name, stamp in db.execute(sql, (newest or 0,)):
                recent[shelf.month_of(folder)][f"{folder}/{name}"] = stamp
            old_months = set(sorted(inside["state/conversations"])[:-2])
            waiting = [*(self.vaults if vaults else ()), "workspaces", "state"]
            is_whole = True
            present = set() if vaults else {folder for folder in known if folder[0] == "/"}
            while waiting:
                folder = waiting.pop()
                if folder in present:
                    continue
                present.add(folder)
                if newest and folder in old_months and known[folder] != "?":
                    continue
                stamp = files.stamp(self._at(folder))
                if newest and stamp == known.get(folder) and folder not in _ALWAYS_OPENED:
                    waiting += inside.get(folder, ())
                    if watched := recent.get(folder):
                        is_whole &= self._update(watched, self._stamps(watched), effort)
                    continue
                if effort.is_over:
                    return False
                below, is_done = self._open(folder, effort)
                # A second change within the clock's tick would leave the stamp as it is.
                is_settled = time.time_ns() - int(stamp.rpartition(":")[2] or 0) > 2 * 10**7
                marks = {one: "?" for one in below if one not in known}
                marks[folder] = stamp if is_done and is_settled else "?"
                self._mark({path: mark for path, mark in marks.items() if mark != known.get(path)})
                waiting += below
                is_whole &= is_done
            for gone in known.keys() - present:
                if not self._update(self._indexed(gone), {}, effort):
                    return False
                db.execute("DELETE FROM folders WHERE path = ?", (gone,))
            return is_whole

    def changed(self, indexed: Mapping[str, str]) -> set[str]:
        """Returns those of the files whose stamp differs from the one in the index."""
        return {path for path, stamp in self._stamps(indexed).items() if stamp != indexed[path]}

    def refresh(self, paths: Iterable[str], effort: Effort) -> None:
        if lock := self._lock():
            with lock:
                self._update(dict.fromkeys(paths, "0:0:0"), self._stamps(paths), effort)

    def _lock(self) -> IO[str] | None:
        return files.try_lock(self.index.path.with_name("search-sync.lock"))

    def _at(self, path: str) -> str:
        return path if path[0] == "/" else f"{self.home}/{path}"

    def _stamps(self, paths: Iterable[str]) -> dict[str, str]:
        return {path: files.stamp(self._at(path)) for path in paths}

    def _mark(self, stamps: dict[str, str]) -> None:
        if stamps:
            with self.index.transaction():
                self.index.db.executemany("REPLACE INTO folders VALUES (?, ?)", stamps.items())

    def _indexed(self, folder: str) -> dict[str, str]:
        """A month of the shelf stands for its documents' folders, which are too many to watch."""
        where = "> ?1 || '/' AND folder < ?1 || '0'" if _is_shelfs_month(folder) else "= ?1"
        sql = f"SELECT folder || '/' || name, stamp FROM files WHERE folder {where}"
        return dict(self.index.db.execute(sql, (folder,)))

    def _open(self, folder: str, effort: Effort) -> tuple[list[str], bool]:
        """Returns the folders in it, the newest month last, and whether all its files are done."""
        try:
            # A name that is not valid text cannot be stored.
            entries = [e for e in os.scandir(self._at(folder)) if _is_visible(e.name)]
        except OSError:
            entries = []
        below = sorted(f"{folder}/{e.name}" for e in entries if self._leads_on(folder, e))
        if len(entries) > effort.entries:
            return below, False
        if _is_shelfs_month(folder):
            cards = filter(shelf.is_card, (shelf.card_in(f"{folder}/{e.name}") for e in entries))
            now = {path: stamp for path, stamp in self._stamps(cards).items() if stamp}
        else:
            now = self._stamps(f"{folder}/{e.name}" for e in entries if _is_searched(folder, e))
        return below, self._update(self._indexed(folder), now, effort)

    def _leads_on(self, folder: str, entry: os.DirEntry[str]) -> bool:
        """A link in a persona's folder or a vault is not followed: it could lead anywhere."""
        match folder.split("/"):
            case ["state"]:
                return entry.name in ("pages", "stream", "conversations", "documents")
            case ["state", "conversations" | "documents"] | ["workspaces"]:
                return entry.is_dir()
            case ["state", *_]:
                return False
            case ["workspaces", _] if entry.name not in ("memory", "knowledge"):
                return False
        return entry.is_dir(follow_symlinks=False) and entry.path != str(self.home)

    def _update(self, known: Mapping[str, str], now: Mapping[str, str], effort: Effort) -> bool:
        if now == known:
            return True
        changed = sorted(path for path in {*now, *known} if now.get(path) != known.get(path))
        for first in range(0, len(changed), _IN_ONE_TRANSACTION):
            with self.index.transaction():
                for path in changed[first : first + _IN_ONE_TRANSACTION]:
                    # What was there has to be taken out word by word too.
                    if not effort.allows(now.get(path, ""), known.get(path, "")):
                        return False
                    self._put(path, now.get(path, ""))
        return True

    def _put(self, path: str, stamp: str) -> None:
        file = Path(self._at(path))
        is_text = stamp and (path.startswith("state") or not file.is_symlink())
        text, problem = self.read(file) if is_text else ("", "")
        cut = passages.cut(path, text, self.vaults) if text or (is_text and path[0] == "/") else []
        names = passages.names(path, text, self.vaults) if is_text else ()
        self.index.put(path, stamp, cut, names, problem)


def _is_shelfs_month(folder: str) -> bool:
    return folder.rpartition("/")[0] == shelf.FOLDER


def _is_visible(name: str) -> bool:
    return name[0] != "." and name.encode(errors="ignore").decode() == name


def _is_searched(folder: str, entry: os.DirEntry[str]) -> bool:
    name = entry.name.lower()
    if folder in ("state", "workspaces", shelf.FOLDER):
        return folder == "state" and name == "profile.md"
    if folder.startswith("workspaces/") and folder.count("/") == 1 and name not in _IDENTITY:
        return False
    may_be_link = folder.startswith("state")
    return name.endswith((".md", ".txt")) and entry.is_file(follow_symlinks=may_be_link)
