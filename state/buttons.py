"""What buttons stand for. A button carries only the key to its row, in the table `offers`."""

import secrets
from dataclasses import dataclass
from datetime import datetime, timedelta

from state.db import Database

_LIFETIME = timedelta(days=30)


@dataclass(frozen=True)
class ButtonRow:
    id: str
    chat: str
    kind: str
    payload: str


class ButtonRows:
    def __init__(self, db: Database) -> None:
        self._db = db

    def add(self, chat: str, kind: str, payload: str, now: datetime) -> str:
        key, at = secrets.token_urlsafe(12), now.timestamp()
        self._db.insert("offers", id=key, chat=chat, kind=kind, payload=payload, at=at)
        return key

    def get(self, key: str) -> ButtonRow | None:
        sql = "SELECT id, chat, kind, payload FROM offers WHERE id = ?"
        row = self._db.run(sql, key).first()
        return ButtonRow(*row) if row else None

    def change(self, key: str, payload: str) -> None:
        self._db.run("UPDATE offers SET payload = ? WHERE id = ?", payload, key)

    def remove(self, key: str) -> None:
        self._db.run("DELETE FROM offers WHERE id = ?", key)

    def all(self) -> list[ButtonRow]:
        return [
            ButtonRow(*row) for row in self._db.run("SELECT id, chat, kind, payload FROM offers")
        ]

    def prune(self, now: datetime) -> None:
        self._db.run("DELETE FROM offers WHERE at < ?", (now - _LIFETIME).timestamp())
