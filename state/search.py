"""The FTS5 index behind recall. It is derived from the files, and can be deleted at any time."""

import logging
import math
import os
import sqlite3
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from state import files, passages
from state.db import CACHE, is_damage
from state.stems import terms

log = logging.getLogger(__name__)

# Raise it with any change to the schema, the passages or the stems: the index is then rebuilt.
_VERSION = 1
_SCHEMA = f"""
CREATE TABLE owners (id INTEGER PRIMARY KEY, name TEXT UNIQUE);
CREATE TABLE folders (path TEXT PRIMARY KEY, stamp TEXT) WITHOUT ROWID;
CREATE TABLE files (folder TEXT, name TEXT, stamp TEXT, PRIMARY KEY (folder, name)) WITHOUT ROWID;
CREATE TABLE passages (
    id INTEGER PRIMARY KEY AUTOINCREMENT, path TEXT, source TEXT, text TEXT, is_firsthand INTEGER
);
CREATE INDEX passages_of ON passages (path);
CREATE TABLE vectors (id INTEGER PRIMARY KEY, vector BLOB);
CREATE VIRTUAL TABLE words USING fts5 (terms, content='', tokenize=ascii);
PRAGMA user_version = {_VERSION};
"""
# A passage's ID ends in its owner's, so that a match is kept or dropped without a look-up.
OWNERS = 1 << 16

_LOGS = "state/conversations/"
_NEWEST_LOGS = 500
_QUERY_TERMS = 40
_LARGE_FOLDER = 500
# In bytes: what takes a few hundredths of a second to index, and what any file costs.
_SMALL_FILE, _PER_FILE = 30_000, 500


@dataclass(frozen=True)
class Hit:
    id: int
    path: str
    source: str
    text: str
    is_firsthand: bool


class Effort:
    """How long a sync may take, and how many bytes it may index."""

    def __init__(self, seconds: float = math.inf, size: float = math.inf) -> None:
        self._deadline, self._left = time.monotonic() + seconds, size

    @property
    def is_over(self) -> bool:
        return time.monotonic() > self._deadline

    def allows(self, *stamps: str) -> bool:
        """Takes a file of the largest of those versions from what is left, if it fits."""
        size = _PER_FILE + max(int(stamp.split(":")[1]) if stamp else 0 for stamp in stamps)
        if fits := size <= self._left and not self.is_over:
            self._left -= size
        return fits


class SearchIndex:
    """Safe to use from several threads and processes."""

    def __init__(self, home: Path, read: Callable[[Path], str]) -> None:
        self._home, self._read = home, read
        self.path = home / "run" / "search.db"
        self._local = threading.local()
        self._too_common: dict[int, set[str]] = defaultdict(set)

    @property
    def db(self) -> sqlite3.Connection:
        """Follows the file if that is deleted, or built anew."""
        db: sqlite3.Connection | None = getattr(self._local, "db", None)
        if db is None or (not db.in_transaction and self._local.inode != _inode(self.path)):
            with files.locked(self.path.with_suffix(".lock")):
                self._local.db = db = self._open()
                self._local.inode = _inode(self.path)
        return db

    def damage(self) -> str:
        """What is wrong with the file, or "". Reads all of it."""
        try:
            with closing(sqlite3.connect(f"{self.path.as_uri()}?mode=rw", uri=True)) as db:
                verdict = str(db.execute("PRAGMA quick_check(1)").fetchone()[0])
        except sqlite3.DatabaseError as error:
            return str(error) if is_damage(error) else ""
        return "" if verdict == "ok" else verdict.splitlines()[-1]

    def discard(self) -> None:
        with files.locked(self.path.with_suffix(".lock")):
            for part in self.path.parent.glob("search.db*"):
                part.unlink(missing_ok=True)
        self._too_common.clear()

    def sync(self, effort: Effort, every_log: bool = False, is_hasty: bool = False) -> bool:
        """Follows the files, and says whether it got through them within the effort.

        An old month of logs is looked into only if its folder has changed, or with `every_log`.
        In haste that goes for every large folder, and old months are taken as they were.
        """
        if not (lock := files.try_lock(self.path.with_name("search-sync.lock"))):
            return False
        with lock:
            known = dict(self.db.execute("SELECT path, stamp FROM folders"))
            present, logs_seen, is_whole = set(), 0, True
            for folder in passages.folders(self._home):
                is_logs, is_newest = folder.startswith(_LOGS), _LOGS not in present
                present |= {folder, _LOGS} if is_logs else {folder}
                if is_hasty and is_logs and not is_newest and folder in known:
                    continue
                stamp = files.stamp(f"{self._home}/{folder}")
                is_old = is_logs and (is_hasty or logs_seen > _NEWEST_LOGS) and not every_log
                if is_old and stamp == known.get(folder):
                    continue
                if effort.is_over:
                    return False
                entries = _entries(f"{self._home}/{folder}")
                logs_seen += len(entries) if is_logs else 0
                if is_hasty and len(entries) > _LARGE_FOLDER:
                    is_whole &= stamp == known.get(folder)
                elif not self._sync_folder(folder, entries, effort):
                    is_whole = False
                elif stamp != known.get(folder):
                    self.db.execute("REPLACE INTO folders VALUES (?, ?)", (folder, stamp))
            indexed = (
                {name for (name,) in self.db.execute("SELECT DISTINCT folder FROM files")}
                if every_log
                else set()
            )
            for gone in (known.keys() | indexed) - present:
                if not self._sync_folder(gone, [], effort):
                    return False
                self.db.execute("DELETE FROM folders WHERE path = ?", (gone,))
            return is_whole

    def count(self) -> int:
        return int(self.db.execute("SELECT COUNT(*) FROM files").fetchone()[0])

    def by_words(self, query: str, owners: Collection[str], limit: int, effort: int) -> list[int]:
        """The best first. Takes the rarest words that occur in `effort` passages in all."""
        sql = "SELECT COUNT(*) FROM (SELECT 1 FROM words WHERE words MATCH ? LIMIT ?)"
        wanted = [f'"{term}"' for term in dict.fromkeys(terms(query))][:_QUERY_TERMS]
        # The commonest words are the slowest to count, and a home only grows.
        too_common = self._too_common[effort]
        counts = {
            term: self.db.execute(sql, (term, effort + 1)).fetchone()[0]
            for term in wanted
            if term not in too_common
        }
        too_common.update(term for term, count in counts.items() if count > effort)
        chosen, left = [], effort
        for term in sorted(filter(counts.__getitem__, counts), key=counts.__getitem__):
            if (left := left - counts[term]) >= 0:
                chosen.append(term)
        return self._matching(" OR ".join(chosen), "rank, rowid DESC", owners, limit)

    def newest_with(self, query: str, owners: Collection[str], limit: int) -> list[int]:
        """For words that are all too common to rank by."""
        wanted = [f'"{term}"' for term in terms(query)][:_QUERY_TERMS]
        return self._matching(" AND ".join(wanted), "rowid DESC", owners, limit)

    def owner_ids(self, owners: Collection[str]) -> list[int]:
        wanted = {owner.lower() for owner in owners}
        return [
            key for key, name in self.db.execute("SELECT * FROM owners") if name.lower() in wanted
        ]

    def hits(self, ids: list[int]) -> list[Hit]:
        """Only what the files still say."""
        found: list[tuple[int, str, str, str, bool]] = []
        for key in ids:
            for row in self.db.execute("SELECT * FROM passages WHERE id = ?", (key,)).fetchall():
                folder, _, name = row[1].rpartition("/")
                sql = "SELECT stamp FROM files WHERE folder = ? AND name = ?"
                stamp = files.stamp(f"{self._home}/{row[1]}")
                is_fresh = self.db.execute(sql, (folder, name)).fetchone() == (stamp,)
                if is_fresh or self._refresh(folder, name, stamp):
                    found += self.db.execute("SELECT * FROM passages WHERE id = ?", (key,))
        return [Hit(*row) for row in found]

    def scrub(self) -> None:
        """Leaves no trace on disk of what the files no longer say."""
        while not self.sync(Effort(), every_log=True):
            time.sleep(0.1)
        self._too_common.clear()
        self.db.executescript(
            "INSERT INTO words (words) VALUES ('optimize'); VACUUM; PRAGMA wal_checkpoint(TRUNCATE)"
        )

    @contextmanager
    def transaction(self) -> Iterator[None]:
        self.db.execute("BEGIN IMMEDIATE")
        with self.db:
            yield

    def _matching(self, match: str, order: str, owners: Collection[str], limit: int) -> list[int]:
        allowed = ", ".join(map(str, self.owner_ids(owners)))
        sql = (
            f"SELECT rowid FROM words WHERE words MATCH ? AND rowid % {OWNERS} IN ({allowed})"
            f" ORDER BY {order} LIMIT ?"
        )
        return [key for (key,) in self.db.execute(sql, (match, limit))] if match else []

    def _refresh(self, folder: str, name: str, stamp: str) -> bool:
        """False if that cannot be done at once."""
        is_small = Effort(size=_SMALL_FILE).allows(stamp)
        if not is_small or not (lock := files.try_lock(self.path.with_name("search-sync.lock"))):
            return False
        with lock, self.transaction():
            self._index_file(folder, name, stamp)
        return True

    def _sync_folder(self, folder: str, entries: list[os.DirEntry[str]], effort: Effort) -> bool:
        now = {e.name: files.stamp(e.path) for e in entries if passages.is_searched(folder, e)}
        known = dict(self.db.execute("SELECT name, stamp FROM files WHERE folder = ?", (folder,)))
        # A name that is not valid text cannot be stored.
        changed = [
            n for n in now.keys() | known.keys() if now.get(n) != known.get(n) and n.isprintable()
        ]
        for name in sorted(changed):
            # What was there has to be taken out word by word too.
            if not effort.allows(now.get(name, ""), known.get(name, "")):
                return False
            with self.transaction():
                self._index_file(folder, name, now.get(name, ""))
        return True

    def _index_file(self, folder: str, name: str, stamp: str) -> None:
        """Passages that have not changed keep their IDs, and so their vectors."""
        db, path = self.db, f"{folder}/{name}"
        is_text = stamp and (folder.startswith("state") or not (self._home / path).is_symlink())
        owner, cut = passages.cut(path, self._read(self._home / path) if is_text else "")
        db.execute("INSERT OR IGNORE INTO owners (name) VALUES (?)", (owner,))
        (owner_id,) = db.execute("SELECT id FROM owners WHERE name = ?", (owner,)).fetchone()
        fresh = dict.fromkeys((owner_id, p.source, p.text, p.is_firsthand) for p in cut)
        sql = "SELECT id, source, text, is_firsthand FROM passages WHERE path = ?"
        for key, source, text, is_firsthand in db.execute(sql, (path,)).fetchall():
            if fresh.pop((key % OWNERS, source, text, is_firsthand), "gone") == "gone":
                sql = "INSERT INTO words (words, rowid, terms) VALUES ('delete', ?, ?)"
                db.execute(sql, (key, _terms(text)))
                db.execute("DELETE FROM passages WHERE id = ?", (key,))
                db.execute("DELETE FROM vectors WHERE id = ?", (key,))
        (last,) = db.execute("SELECT TOTAL(seq) FROM sqlite_sequence").fetchone()
        for number, (_, source, text, is_firsthand) in enumerate(
            fresh, math.floor(last) // OWNERS + 1
        ):
            key = number * OWNERS + owner_id
            row = (key, path, source, text, is_firsthand)
            db.execute("INSERT INTO passages VALUES (?, ?, ?, ?, ?)", row)
            db.execute("INSERT INTO words (rowid, terms) VALUES (?, ?)", (key, _terms(text)))
        db.execute("DELETE FROM files WHERE folder = ? AND name = ?", (folder, name))
        if stamp:
            db.execute("INSERT INTO files VALUES (?, ?, ?)", (folder, name, stamp))

    def _open(self) -> sqlite3.Connection:
        if self.path.exists():
            db = sqlite3.connect(self.path, isolation_level=None, timeout=30)
            try:
                if db.execute("PRAGMA user_version").fetchone() == (_VERSION,):
                    for pragma in ("synchronous=NORMAL", "secure_delete=ON", CACHE):
                        db.execute(f"PRAGMA {pragma}")
                    return db
            except sqlite3.DatabaseError as error:
                log.info("The search index is built again, because %s", error)
            db.close()
        for stale in self.path.parent.glob("search.db*"):
            stale.unlink()
        db = sqlite3.connect(self.path, isolation_level=None)
        db.executescript(f"PRAGMA journal_mode=WAL; BEGIN; {_SCHEMA} COMMIT")
        db.close()
        return self._open()


def _entries(folder: str) -> list[os.DirEntry[str]]:
    try:
        return list(os.scandir(folder))
    except OSError:
        return []


def _inode(path: Path) -> str:
    return files.stamp(path).partition(":")[0]


def _terms(text: str) -> str:
    return " ".join(terms(text))
