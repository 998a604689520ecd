"""This FTS5 index serves recall. It is derived from the files, and can be deleted at any time."""

import itertools
import logging
import sqlite3
import threading
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager
from datetime import date
from functools import lru_cache
from pathlib import Path

from common.text import Text, dump_text, load_text
from state import files
from state.db import is_damage
from state.passages import ON_THE_SHELF, Passage
from state.stems import terms

log = logging.getLogger(__name__)

# Raise it with any change to the schema, the passages or the stems: the index is then rebuilt.
_VERSION = 5
_SCHEMA = f"""
CREATE TABLE owners (id INTEGER PRIMARY KEY, name TEXT UNIQUE);
CREATE TABLE folders (path TEXT PRIMARY KEY, stamp TEXT) WITHOUT ROWID;
CREATE TABLE files (
    id INTEGER PRIMARY KEY, folder TEXT, name TEXT, stamp TEXT, changed INTEGER, problem TEXT,
    UNIQUE (folder, name)
);
CREATE INDEX newest_files ON files (changed);
CREATE TABLE names (file INTEGER, name TEXT, PRIMARY KEY (file, name)) WITHOUT ROWID;
CREATE INDEX files_named ON names (name);
CREATE TABLE passages (
    place INTEGER PRIMARY KEY, file INTEGER, owner INTEGER, depth INTEGER, kind TEXT, source TEXT,
    about TEXT, text TEXT, lacks_vector INTEGER
);
CREATE INDEX passages_of ON passages (file);
CREATE INDEX lacking_vectors ON passages (place) WHERE lacks_vector;
CREATE TABLE vectors (
    id INTEGER PRIMARY KEY AUTOINCREMENT, place INTEGER UNIQUE, owner INTEGER, vector BLOB
);
CREATE VIRTUAL TABLE words USING fts5 (
    terms, content='', detail=none, columnsize=0, tokenize=ascii
);
PRAGMA user_version = {_VERSION};
"""
# A passage's place is its day, its file and its position there, and a row of `words` is that and
# its owner. So a match is dated, checked and set beside its neighbours with no look-up.
OWNER_BITS = 13
POSITION_BITS = 14
_FILE_BITS = 20
_FIRST_DAY = date(1940, 1, 1).toordinal()
LAST_PLACE = (1 << (16 + _FILE_BITS + POSITION_BITS)) - 1
_MOST_SEGMENTS = 8
_MERGED_PAGES = 50
_MOST_PASSAGES = 8000
IN_ORDER = ("said", "answer", "note")
"""In these kinds, neighbours are about the same thing. Others get every fourth position."""
ANSWERS = 1 << (POSITION_BITS - 1)
"""Answers and documents stand from this position on, so that they can be searched apart."""


def first_place(day: date | None) -> int:
    """What has no day stands before all days."""
    number = min(max(day.toordinal() - _FIRST_DAY, 1), 0xFFFF) if day else 0
    return number << (_FILE_BITS + POSITION_BITS)


def day_at(place: int) -> date | None:
    number = place >> (_FILE_BITS + POSITION_BITS)
    return date.fromordinal(_FIRST_DAY + number) if number else None


class SearchIndex:
    """It is safe to use from several threads and processes."""

    def __init__(self, home: Path) -> None:
        self.path = home / "run" / "search.db"
        self._local = threading.local()

    @staticmethod
    @lru_cache(maxsize=2)
    def of(home: Path) -> "SearchIndex":
        """Serves callers that come and go, so that they need not each open the file."""
        return SearchIndex(home)

    @property
    def db(self) -> sqlite3.Connection:
        """Follows the file if that is deleted, or built anew."""
        db: sqlite3.Connection | None = getattr(self._local, "db", None)
        if db is None or (not db.in_transaction and self._local.inode != self.inode):
            with files.locked(self.path.with_suffix(".lock")):
                self._local.db = db = self._open()
                self._local.inode = self.inode
        return db

    @property
    def inode(self) -> str:
        return files.stamp(self.path).partition(":")[0]

    def damage(self) -> str:
        """Returns what is wrong with the file, or "". It reads all of it."""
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

    def count(self, most: int = -1) -> int:
        sql = "SELECT COUNT(*) FROM (SELECT 1 FROM files LIMIT ?)"
        return int(self.db.execute(sql, (most,)).fetchone()[0])

    def owners(self) -> dict[str, int]:
        """Leaves out the owners of the rows that only `ShelfQuery` asks for."""
        sql = "SELECT name, id FROM owners WHERE name NOT GLOB ?"
        return dict(self.db.execute(sql, (f"{ON_THE_SHELF}*",)))

    def named(self, name: str) -> list[str]:
        """Returns the notes that a key may mean. Names come before aliases, short paths first."""
        sql = (
            "SELECT folder || '/' || files.name AS path FROM names JOIN files ON id = file"
            " WHERE names.name = ?1 ORDER BY NOT instr(lower(path), ?1), length(folder), path"
        )
        return [path for (path,) in self.db.execute(sql, (name,))]

    def problems(self) -> list[str]:
        """Says why some files could not be read."""
        rows = self.db.execute("SELECT problem FROM files WHERE problem != ''")
        return [load_text(why) for (why,) in rows]

    def is_scattered(self) -> bool:
        """A word is looked up in every segment, and a dozen take three times as long as one."""
        segments = self.db.execute("SELECT COUNT(DISTINCT segid) FROM words_idx").fetchone()[0]
        return bool(segments > _MOST_SEGMENTS)

    def merge(self, begins: bool = False) -> bool:
        """Merges the segments a little further, and says whether there may be more to do."""
        before = self.db.total_changes
        pages = -_MERGED_PAGES if begins else _MERGED_PAGES  # The sign takes in all segments.
        self.db.execute("INSERT INTO words (words, rank) VALUES ('merge', ?)", (pages,))
        return self.db.total_changes - before > 1

    def scrub(self) -> None:
        """Leaves no trace on disk of what has been taken out."""
        self.db.executescript(
            "INSERT INTO words (words) VALUES ('optimize'); VACUUM; PRAGMA wal_checkpoint(TRUNCATE)"
        )

    @contextmanager
    def transaction(self) -> Iterator[None]:
        self.db.execute("BEGIN IMMEDIATE")
        with self.db:
            yield

    def put(
        self, path: str, stamp: str, cut: list[Passage], names: Collection[str], problem: str
    ) -> None:
        """It needs a transaction. With no stamp, the file is taken out."""
        db = self.db
        folder, _, name = path.rpartition("/")
        if len(cut) > _MOST_PASSAGES:
            problem = Text(
                "{path}: only its first {most:,} passages are searched. Split it.",
                path=path,
                most=_MOST_PASSAGES,
            )
        (file,) = db.execute(
            "INSERT INTO files VALUES (NULL, ?1, ?2, ?3, ?4, ?5) ON CONFLICT (folder, name)"
            " DO UPDATE SET stamp = ?3, changed = ?4, problem = ?5 RETURNING id",
            (folder, name, stamp, int(stamp.rpartition(":")[2] or 0), dump_text(problem)),
        ).fetchall()[0]
        self._put_passages(file, cut)
        db.execute("DELETE FROM names WHERE file = ?", (file,))
        db.executemany("INSERT INTO names VALUES (?, ?)", [(file, one) for one in names])
        if not stamp:
            db.execute("DELETE FROM files WHERE id = ?", (file,))

    def _put_passages(self, file: int, cut: list[Passage]) -> None:
        """Those that have not changed stay, and so keep their vectors."""
        db = self.db
        owners = {name: self._owner_id(name) for name in {p.owner for p in cut}}
        sql = "SELECT place, owner, depth, kind, source, about, text FROM passages WHERE file = ?"
        old = {row[0]: row[1:] for row in db.execute(sql, (file,))}
        loose = {row: place for place, row in old.items() if row[2] not in IN_ORDER}
        new = {}
        answers = itertools.count(ANSWERS)
        others = itertools.count()
        for one in cut[:_MOST_PASSAGES]:
            position = next(answers if one.kind == "answer" else others)
            row = (owners[one.owner], one.depth, one.kind, one.source, one.about, one.text)
            start = first_place(one.day) | (file % (1 << _FILE_BITS)) << POSITION_BITS
            if one.kind in IN_ORDER:
                new[start + position] = row
            elif row in loose:
                new[loose[row]] = row
            else:
                free = (at for at in _spaced(start, position) if at not in old and at not in new)
                new[next(free)] = row
        for place, row in sorted(old.items() - new.items()):
            sql = "INSERT INTO words (words, rowid, terms) VALUES ('delete', ?, ?)"
            db.execute(sql, (place << OWNER_BITS | row[0], _terms(*row[4:])))
            db.execute("DELETE FROM passages WHERE place = ?", (place,))
            db.execute("DELETE FROM vectors WHERE place = ?", (place,))
        for place, row in sorted(new.items() - old.items()):
            values = (place, file, *row, row[2] not in ("answer", "instruction"))
            db.execute("INSERT INTO passages VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", values)
            sql = "INSERT INTO words (rowid, terms) VALUES (?, ?)"
            db.execute(sql, (place << OWNER_BITS | row[0], _terms(*row[4:])))

    def _owner_id(self, name: str) -> int:
        """Past the last number it is nobody's, rather than somebody else's."""
        self.db.execute("INSERT OR IGNORE INTO owners (name) VALUES (?)", (name,))
        (number,) = self.db.execute("SELECT id FROM owners WHERE name = ?", (name,)).fetchone()
        return number if number < 1 << OWNER_BITS else 0

    def _open(self) -> sqlite3.Connection:
        if self.path.exists():
            db = sqlite3.connect(self.path, isolation_level=None, timeout=30)
            try:
                if db.execute("PRAGMA user_version").fetchone() == (_VERSION,):
                    for pragma in ("synchronous=NORMAL", "secure_delete=ON", "cache_size=-1500"):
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


def _spaced(start: int, position: int) -> Iterator[int]:
    """Yields a file's positions before its answers, those first that have no neighbours."""
    size = ANSWERS
    return (start + (4 * (position + n) + 4 * n // size) % size for n in range(size))


def _terms(about: str, text: str) -> str:
    return " ".join(dict.fromkeys(terms(f"{about}\n{text}")))
