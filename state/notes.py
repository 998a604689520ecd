"""Notes are small typed values that survive a restart. Each is declared beside its only user."""

from dataclasses import dataclass
from typing import Generic, TypeVar, cast

from state import payloads
from state.db import Database

T = TypeVar("T")


@dataclass(frozen=True)
class Note(Generic[T]):
    name: str
    """The name is stored, so it never changes."""
    kind: type[T]


class Notes:
    """`key` tells apart the notes of one kind, such as each chat's."""

    def __init__(self, db: Database) -> None:
        self._db = db

    def get(self, note: Note[T], key: str = "") -> T | None:
        text = self._text(_full_name(note.name, key))
        if not text:
            return None
        return cast(T, text) if note.kind is str else payloads.load(text, note.kind)

    def set(self, note: Note[T], value: T | None, key: str = "") -> bool:
        """Says whether that changed it."""
        name = _full_name(note.name, key)
        text = ""
        if value is not None:
            text = value if isinstance(value, str) else payloads.dump(value)
        if text == self._text(name):
            return False
        if text:
            self._db.run("REPLACE INTO notes VALUES (?, ?)", name, text)
        else:
            self._db.run("DELETE FROM notes WHERE key = ?", name)
        return True

    def all(self, note: Note[T]) -> list[T]:
        """Returns the notes of that kind under every key."""
        rows = self._db.run(
            "SELECT value FROM notes WHERE key > ? AND key < ?", f"{note.name}:", f"{note.name};"
        )
        return [payloads.load(row["value"], note.kind) for row in rows if row["value"]]

    def has_any(self, note: Note[T]) -> bool:
        sql = "SELECT 1 FROM notes WHERE key > ? AND key < ? LIMIT 1"
        return self._db.run(sql, f"{note.name}:", f"{note.name};").first() is not None

    def by_key(self, note: Note[T]) -> dict[str, T]:
        sql = "SELECT key FROM notes WHERE key > ? AND key < ?"
        rows = self._db.run(sql, f"{note.name}:", f"{note.name};")
        keys = (row["key"].removeprefix(f"{note.name}:") for row in rows)
        return {key: value for key in keys if (value := self.get(note, key)) is not None}

    def discard(self, name: str) -> None:
        """Removes a kind of note under every key."""
        sql = "DELETE FROM notes WHERE key = ?1 OR (key > ?1 || ':' AND key < ?1 || ';')"
        self._db.run(sql, name)

    def _text(self, name: str) -> str:
        row = self._db.run("SELECT value FROM notes WHERE key = ?", name).first()
        return str(row["value"]) if row else ""


def _full_name(name: str, key: str) -> str:
    return f"{name}:{key}" if key else name
