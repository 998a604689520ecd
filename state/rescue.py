"""Sets a damaged database aside, and copies every row that can still be read into a new one."""

import json
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from msgspec import Struct

from state import files, payloads
from state.db import Database, connect
from state.notes import Note

ABANDONED = Note("abandoned", list[int])
"""These items of the inbox were under way at the backup."""
RESTORED = Note("restored", float)
"""It holds the time of the backup, from a restore until the next start."""
BACKED_UP_IN = Note("backed-up-in", str)
"""It says where the home lay at its last backup."""

_JSON = ("payload", "call", "card")
_WITH_PATHS = (
    *((table, "payload") for table in ("outbox", "offers", "steps", "grants")),
    ("notes", "value"),
)
_TURN_TABLES = {"inbox", "conversations", "steps", "turns", "approvals", "ledger"}


class Loss(Struct):
    tables: list[str]
    """These tables could not be read whole."""
    kept_in: str = ""


def _tables_of(db: sqlite3.Connection) -> list[str]:
    sql = "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%'"
    return [name for (name,) in db.execute(sql)]


def unreported_loss(db: Database) -> Loss | None:
    row = db.run("SELECT value FROM notes WHERE key = 'lost'").first()
    if not row:
        return None
    if db.was_lost:
        names = db.run("SELECT name FROM sqlite_master WHERE type = 'table'")
        return Loss([name for (name,) in names])
    return payloads.load(row[0], Loss)


def mark_reported(db: Database) -> None:
    db.run("DELETE FROM notes WHERE key = 'lost'")


def write_back(db: Database) -> None:
    """Saves a database that was deleted while it was open, and can be read until it is closed."""
    db.path.parent.mkdir(mode=0o700, exist_ok=True)
    with files.locked(db.path.with_suffix(".lock")):
        if not db.path.exists():
            draft = db.path.with_suffix(".new")
            draft.unlink(missing_ok=True)
            db.copy_to(draft)
            _take_the_place(draft, db.path)
    db.close()


def rescue(db: Database, aside: Path) -> None:
    """The damaged files go to the folder `aside`, and stay in place until the new one is whole."""
    path = db.path
    draft = db.path.with_suffix(".new")
    with files.locked(path.with_suffix(".lock")):
        aside.mkdir(parents=True, exist_ok=True)
        scratch = aside / "reading"
        scratch.mkdir(exist_ok=True)
        # Before it is closed, which would write the journal into the damaged file.
        for part in filter(Path.exists, (path, Path(f"{path}-wal"))):
            shutil.copy2(shutil.copy2(part, aside), scratch)
        db.close()
        for stale in path.parent.glob(f"{draft.name}*"):
            stale.unlink()
        with closing(sqlite3.connect(scratch / path.name)) as old, closing(connect(draft)) as new:
            loss = Loss(_copy(old, new), str(aside))
            new.execute("REPLACE INTO notes VALUES ('lost', ?)", (payloads.dump(loss),))
        shutil.rmtree(scratch)
        if _TURN_TABLES.intersection(loss.tables):
            abandon_begun_work(draft)
        _take_the_place(draft, path)


def abandon_begun_work(database: Path) -> list[int]:
    """What was under way in a restored or rescued copy may have been done since."""
    with closing(sqlite3.connect(f"{database.as_uri()}?mode=rw", uri=True)) as db, db:
        begun = (
            "WHERE status NOT IN ('done', 'failed')"
            " AND (turn IS NOT NULL OR json_extract(payload, '$.kind') = 'tap')"
        )
        items = [item for (item,) in db.execute(f"SELECT id FROM inbox {begun}")]
        db.execute(f"UPDATE inbox SET status = 'failed' {begun}")
        return items


def mark_restored(database: Path, backup_at: float, home: Path) -> None:
    """Marks a restored copy, which is about to become the database of `home`."""
    abandoned = abandon_begun_work(database)
    with closing(sqlite3.connect(database)) as db, db:
        db.execute("REPLACE INTO notes VALUES (?, ?)", (ABANDONED.name, payloads.dump(abandoned)))
        db.execute("REPLACE INTO notes VALUES (?, ?)", (RESTORED.name, payloads.dump(backup_at)))
        sql = "SELECT value FROM notes WHERE key = ?"
        for (old,) in db.execute(sql, (BACKED_UP_IN.name,)).fetchall():
            # What waits names its files by their whole paths, in JSON.
            before, after = (json.dumps(f"{root}/")[:-1] for root in (old, home))
            for table, column in _WITH_PATHS:
                sql = f"UPDATE OR REPLACE {table} SET {column} = replace({column}, ?, ?)"
                db.execute(sql, (before, after))


def _take_the_place(draft: Path, path: Path) -> None:
    for journal in ("-wal", "-shm"):
        Path(f"{path}{journal}").unlink(missing_ok=True)
    draft.replace(path)
    files.sync_folder(path.parent)


def _copy(old: sqlite3.Connection, new: sqlite3.Connection) -> list[str]:
    """Gives the tables that could not be read whole."""
    with suppress(sqlite3.DatabaseError):
        old.execute("PRAGMA writable_schema=ON")  # It then reads a file that is cut short.
    new.executescript("PRAGMA foreign_keys=OFF; BEGIN")
    broken = set()
    for table in _tables_of(new):
        for row in _rows(old, table):
            if row is None or not _insert(new, table, row):
                broken.add(table)
    if "steps" in broken:  # A history with holes would be refused, and its log is whole.
        new.execute("DELETE FROM steps")
        new.execute("UPDATE conversations SET first_step = 0, summary = ''")
    while orphans := new.execute("PRAGMA foreign_key_check").fetchall():
        for table, rowid, *_ in orphans:
            new.execute(f"DELETE FROM {table} WHERE rowid = ?", (rowid,))
            broken.add(table)
    new.execute("COMMIT")
    return sorted(broken)


def _rows(old: sqlite3.Connection, table: str) -> Iterator[dict[str, Any] | None]:
    """Yields None for each failure. Past one it seeks further and further on, then from the end."""
    key = "key" if table == "notes" else "rowid"

    def scan(where: str) -> Iterator[dict[str, Any]]:
        cursor = old.execute(f"SELECT {key} AS _key, * FROM {table} NOT INDEXED {where}")
        names = [column[0] for column in cursor.description]
        yield from (dict(zip(names, row, strict=True)) for row in cursor)

    last = 0
    step = 1
    where = ""
    while step < 2**32:
        try:
            for row in scan(where):
                if isinstance(row["_key"], int) and row["_key"] > last:
                    last = row["_key"]
                    step = 1
                yield row
            break
        except sqlite3.DatabaseError:
            yield None
            # Python reads a row ahead, so the last before the damage takes a query of its own.
            with suppress(sqlite3.DatabaseError):
                yield from scan(f"WHERE rowid = {last + step}")
            step += 1 + step // 4
            where = f"WHERE rowid >= {last + step}"
    if where:
        with suppress(sqlite3.DatabaseError):
            yield from scan(f"ORDER BY {key} DESC")


def _insert(new: sqlite3.Connection, table: str, row: dict[str, Any]) -> bool:
    key = row.pop("_key")
    if isinstance(key, int):
        row["rowid"] = key  # So that a row which is read twice stands once.
    try:
        for column in filter(row.get, _JSON):
            json.loads(row[column])
        marks = ", ".join("?" * len(row))
        new.execute(f"REPLACE INTO {table} ({', '.join(row)}) VALUES ({marks})", [*row.values()])
    except (ValueError, TypeError, sqlite3.DatabaseError):
        return False
    return True
