"""The SQLite connection, its transactions and its migrations.

Calls are synchronous on purpose: with no `await` inside a transaction, no task can be cancelled
in one or slip its writes into another's.
"""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

from state.files import locked
from state.schema import MIGRATIONS

# In KiB, for each connection. The system caches the file as well, and can take that memory back.
CACHE = "cache_size=-512"


class DatabaseError(Exception):
    pass


class Database:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._after_commit: list[Callable[[], None]] = []

    @cached_property
    def _connection(self) -> sqlite3.Connection:
        path = self._path
        for private in (path.parent, path.parent.with_name("state")):
            private.mkdir(mode=0o700, parents=True, exist_ok=True)
        try:
            connection = sqlite3.connect(path, isolation_level=None, timeout=30)
            connection.row_factory = sqlite3.Row
            with locked(path.with_suffix(".lock")):
                for pragma in ("journal_mode=WAL", "synchronous=FULL", "foreign_keys=ON", CACHE):
                    connection.execute(f"PRAGMA {pragma}")
                _migrate(connection, path)
        except sqlite3.DatabaseError as error:
            raise DatabaseError(
                f"{path}: cannot be opened ({error}). Check the disk, or move the file away: "
                "it holds queues and open conversations, and your Markdown does not depend on it."
            ) from error
        return connection

    def run(self, sql: str, *values: object) -> sqlite3.Cursor:
        return self._connection.execute(sql, values)

    def insert(self, table: str, **columns: object) -> int:
        marks = ", ".join("?" * len(columns))
        sql = f"INSERT INTO {table} ({', '.join(columns)}) VALUES ({marks})"
        return self.run(sql, *columns.values()).lastrowid or 0

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """On disk when the outermost block ends. An inner block joins the outer one."""
        if self._connection.in_transaction:
            yield
            return
        self.run("BEGIN IMMEDIATE")
        try:
            yield
            self.run("COMMIT")
        except BaseException:
            self._connection.rollback()
            self._after_commit.clear()
            raise
        callbacks, self._after_commit = self._after_commit, []
        for callback in callbacks:
            callback()

    def after_commit(self, callback: Callable[[], None]) -> None:
        if self._connection.in_transaction:
            self._after_commit.append(callback)
        else:
            callback()

    def copy_to(self, path: Path) -> None:
        self.run("VACUUM INTO ?", str(path))

    def scrub(self) -> None:
        """Leaves no trace on disk of deleted rows."""
        self.run("VACUUM")
        self.run("PRAGMA wal_checkpoint(TRUNCATE)")

    def close(self) -> None:
        if "_connection" in vars(self):
            self._connection.close()


def _migrate(connection: sqlite3.Connection, path: Path) -> None:
    version = connection.execute("PRAGMA user_version").fetchone()[0]
    if version > len(MIGRATIONS):
        raise DatabaseError(f"{path}: was written by a newer Rada. Upgrade Rada to open it.")
    for number, script in enumerate(MIGRATIONS[version:], start=version + 1):
        connection.executescript(f"BEGIN; {script}; PRAGMA user_version={number}; COMMIT")
