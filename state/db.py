"""Holds the SQLite connection, with its transactions and its migrations.

Calls are synchronous on purpose: with no `await` inside a transaction, no task can be cancelled
in one or slip its writes into another's.
"""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, nullcontext, suppress
from functools import cached_property
from pathlib import Path

from common.text import Text
from state.files import locked
from state.schema import MIGRATIONS

# In KiB, for each connection. The system caches the file as well, and can take that memory back.
CACHE = "cache_size=-512"
# In ms. Rada's own commands hold the lock for less. A longer wait must not stop the loop.
_BRIEF_WAIT = 60
_LOST = "INSERT INTO notes VALUES ('lost', 'deleted')"
_PASSING = ("BUSY", "LOCKED", "FULL", "IOERR", "CANTOPEN", "READONLY", "PROTOCOL", "NOMEM")


class DatabaseError(Exception):
    pass


class Unavailable(DatabaseError):
    """Nothing is wrong with what was asked, so it can be asked again later."""


class Held(Unavailable):
    """Another process has the write lock."""


class Damaged(Unavailable):
    pass


class Rows(list[sqlite3.Row]):
    """Rows are read whole, so that damage shows at the statement and not at some later row."""

    rowcount = lastrowid = 0

    def first(self) -> sqlite3.Row | None:
        return self[0] if self else None


class Database:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.is_damaged = False
        self.on_change: Callable[[], None] = lambda: None
        """This hears of each statement of this process that has changed a row."""
        self._after_commit: list[Callable[[], None]] = []
        self._is_impatient = self.is_held = False
        self._inode = 0

    @cached_property
    def _connection(self) -> sqlite3.Connection:
        path = self.path
        lock = self.path.with_suffix(".lock")
        for private in (path.parent, path.parent.with_name("state")):
            private.mkdir(mode=0o700, parents=True, exist_ok=True)
        # Outside run/ too, which may go as a whole. A clone does not get this one.
        traces = [lock, path.parent.with_name(".git") / "rada-has-run-here"]
        with locked(lock):
            found = [trace for trace in traces if trace.exists() and trace.stat().st_size]
            connection = connect(path, was_lost=bool(found))
            for trace in {*traces} - {*found}:
                with suppress(OSError):
                    trace.write_text("There has been a database in this home.\n")
        self._inode = path.stat().st_ino
        return connection

    def run(self, sql: str, *values: object) -> Rows:
        """Raises Unavailable."""
        try:
            cursor = self._connection.execute(sql, values)
            rows = Rows(cursor)
        except sqlite3.DatabaseError as error:
            raise self._classified(error) from error
        rows.rowcount = cursor.rowcount
        rows.lastrowid = cursor.lastrowid or 0
        if rows.rowcount > 0:
            self.on_change()
        return rows

    def version(self) -> int:
        """Returns a number that changes when another process has written."""
        return int(self.run("PRAGMA data_version")[0][0])

    def insert(self, table: str, **columns: object) -> int:
        marks = ", ".join("?" * len(columns))
        sql = f"INSERT INTO {table} ({', '.join(columns)}) VALUES ({marks})"
        return self.run(sql, *columns.values()).lastrowid

    @contextmanager
    def transaction(self, is_repeatable: bool = False) -> Iterator[None]:
        """All is on disk when the outermost block ends. An inner block joins the outer one.

        A repeatable one survives a kill, but reaches the disk only with the next ordinary one. It
        is for a step in the middle of a turn, which after a power cut would only be taken again.
        """
        if self._is_in_transaction:
            yield
            return
        with self._unsynced() if is_repeatable else nullcontext():
            self.run("BEGIN IMMEDIATE")
            self._set_held(False)
            try:
                yield
                self.run("COMMIT")
            except BaseException:
                self._connection.rollback()
                self._after_commit.clear()
                raise
        callbacks = self._after_commit
        self._after_commit = []
        for callback in callbacks:
            callback()

    @contextmanager
    def _unsynced(self) -> Iterator[None]:
        self.run("PRAGMA synchronous=NORMAL")
        try:
            yield
        finally:
            self.run("PRAGMA synchronous=FULL")

    @contextmanager
    def trial(self) -> Iterator[None]:
        """Works like a transaction that is always taken back."""
        self.run("BEGIN IMMEDIATE")
        try:
            yield
        finally:
            self._connection.rollback()
            self._after_commit.clear()

    def after_commit(self, callback: Callable[[], None]) -> None:
        if self._is_in_transaction:
            self._after_commit.append(callback)
        else:
            callback()

    def require_writable(self) -> None:
        """Raises Unavailable."""
        with self.transaction():
            pass

    def is_locked(self) -> bool:
        """Says at once whether another program holds it, where opening it would wait."""
        if not self.path.exists():
            return False
        try:
            with closing(sqlite3.connect(self.path, isolation_level=None, timeout=0)) as probe:
                probe.execute("BEGIN IMMEDIATE")
        except sqlite3.DatabaseError as error:
            return code_of(error) in ("BUSY", "LOCKED")
        return False

    def stop_waiting(self) -> None:
        """Makes a lasting lock raise Held, for callers that can wait without blocking."""
        self._is_impatient = True
        self.run(f"PRAGMA busy_timeout={_BRIEF_WAIT}")

    def check(self) -> None:
        """Reads all of it. Raises Damaged."""
        verdict = self.run("PRAGMA integrity_check(1)")[0][0]
        if verdict != "ok":
            raise self._damaged(verdict.splitlines()[-1])

    @property
    def is_replaced(self) -> bool:
        """Says whether another file has taken the place of the one that is open."""
        with suppress(FileNotFoundError):
            return self._inode not in (0, self.path.stat().st_ino)
        return False

    @property
    def has_moved(self) -> bool:
        return self.is_replaced or not self.path.exists()

    @property
    def was_lost(self) -> bool:
        """Says whether it was begun anew in the place of one that was deleted or emptied."""
        return bool(self.run("SELECT 1 FROM notes WHERE key = 'lost' AND value = 'deleted'"))

    def mark_lost(self) -> None:
        self.run(_LOST)

    def copy_to(self, path: Path) -> None:
        self.run("VACUUM INTO ?", str(path))

    def scrub(self) -> None:
        """Leaves no trace on disk of deleted rows."""
        self.run("VACUUM")
        self.run("PRAGMA wal_checkpoint(TRUNCATE)")

    def close(self) -> None:
        """The next statement opens it again."""
        if connection := vars(self).pop("_connection", None):
            connection.close()
        self.is_damaged = self._is_impatient = self.is_held = False
        self._inode = 0

    @property
    def _is_in_transaction(self) -> bool:
        return "_connection" in vars(self) and self._connection.in_transaction

    def _set_held(self, is_held: bool) -> None:
        if self._is_impatient and is_held != self.is_held:
            self.is_held = is_held
            self._connection.execute(f"PRAGMA busy_timeout={0 if is_held else _BRIEF_WAIT}")

    def _classified(self, error: sqlite3.DatabaseError) -> Exception:
        if is_damage(error):
            return self._damaged(str(error))
        if code_of(error) in ("BUSY", "LOCKED"):
            self._set_held(True)
            return Held(f"{self.path}: another program holds it. End that, or try again.")
        if code_of(error) in _PASSING:
            return Unavailable(f"{self.path}: cannot be written ({error}). Check the disk.")
        return error

    def _damaged(self, how: str) -> Damaged:
        self.is_damaged = True
        return Damaged(
            Text(
                "{path}: is damaged ({how}). Start `rada serve` or `rada chat`, which sets "
                "it aside, rescues what can be read, and rebuilds the rest from your Markdown.",
                path=self.path,
                how=how,
            )
        )


def connect(path: Path, was_lost: bool = False) -> sqlite3.Connection:
    """Opens and migrates it. With `was_lost`, an empty one is marked as having had a forerunner."""
    connection = sqlite3.connect(path, isolation_level=None, timeout=30)
    try:
        connection.row_factory = sqlite3.Row
        for pragma in ("journal_mode=WAL", "synchronous=FULL", "foreign_keys=ON", CACHE):
            connection.execute(f"PRAGMA {pragma}")
        version = connection.execute("PRAGMA user_version").fetchone()[0]
        if version > len(MIGRATIONS):
            raise DatabaseError(
                Text("{path}: was written by a newer Rada. Upgrade Rada to open it.", path=path)
            )
        for number, script in enumerate(MIGRATIONS[version:], start=version + 1):
            if was_lost and number == 1:
                script += f"; {_LOST}"
            connection.executescript(f"BEGIN; {script}; PRAGMA user_version={number}; COMMIT")
    except BaseException:
        connection.close()
        raise
    return connection


def code_of(error: sqlite3.Error) -> str:
    return f"{getattr(error, 'sqlite_errorname', '')}_".split("_")[1]


def cannot_write(error: Exception) -> bool:
    """Says whether SQLite has met a full or failing disk, in any database."""
    return isinstance(error, sqlite3.Error) and code_of(error) in _PASSING and not is_damage(error)


def is_damage(error: sqlite3.Error) -> bool:
    is_short = getattr(error, "sqlite_errorname", "") == "SQLITE_IOERR_SHORT_READ"
    words = ("no such table", "Could not decode", "unsupported file format", "malformed")
    return (
        is_short or code_of(error) in ("CORRUPT", "NOTADB") or any(w in str(error) for w in words)
    )
