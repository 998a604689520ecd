"""Stores what buttons stand for. A button carries only the key to its row in `offers`."""

import json
import secrets
from datetime import datetime, timedelta

from msgspec import Struct

from state.db import Database

_LIFETIME = timedelta(days=30)


class ButtonRow(Struct, frozen=True):
    id: str
    chat: str
    kind: str
    payload: str


class ButtonRows:
    def __init__(self, db: Database) -> None:
        self._db = db

    def add(self, chat: str, kind: str, payload: str, now: datetime, key: str = "") -> str:
        key = key or secrets.token_urlsafe(12)
        sql = "REPLACE INTO offers (id, chat, kind, payload, at) VALUES (?, ?, ?, ?, ?)"
        self._db.run(sql, key, chat, kind, payload, now.timestamp())
        return key

    def holding(self, kind: str, value: str = "") -> list[ButtonRow]:
        """Returns the rows of a kind, oldest first. With a value, only those that hold it."""
        sql = (
            "SELECT id, chat, kind, payload FROM offers WHERE kind = ? AND instr(payload, ?)"
            " ORDER BY rowid"
        )
        return [ButtonRow(*row) for row in self._db.run(sql, kind, json.dumps(value)[:-1])]

    def get(self, key: str) -> ButtonRow | None:
        sql = "SELECT id, chat, kind, payload FROM offers WHERE id = ?"
        row = self._db.run(sql, key).first()
        return ButtonRow(*row) if row else None

    def change(self, key: str, payload: str, kind: str | None = None) -> None:
        sql = "UPDATE offers SET payload = ?, kind = COALESCE(?, kind) WHERE id = ?"
        self._db.run(sql, payload, kind, key)

    def remove(self, key: str) -> None:
        self._db.run("DELETE FROM offers WHERE id = ?", key)

    def all(self) -> list[ButtonRow]:
        return [
            ButtonRow(*row) for row in self._db.run("SELECT id, chat, kind, payload FROM offers")
        ]

    def prune(self, now: datetime) -> None:
        self._db.run("DELETE FROM offers WHERE at < ?", (now - _LIFETIME).timestamp())
