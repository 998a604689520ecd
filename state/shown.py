"""Keeps the text of recent messages for as long as their channel lets a bot delete them."""

from datetime import datetime

from msgspec import Struct

from state.db import Database

DELETABLE_FOR = 48 * 3600


class ShownMessage(Struct, frozen=True):
    chat: str
    message: str
    source: str
    """It is the key of the person's message that this one is, or answers."""
    text: str
    tag: str | None


class Shown:
    def __init__(self, db: Database) -> None:
        self._db = db

    def add(self, chat: str, message: str, source: str, text: str, at: float) -> None:
        self._db.run("REPLACE INTO shown VALUES (?, ?, ?, ?, ?)", chat, message, source, text, at)

    def edit(self, chat: str, message: str, text: str) -> None:
        self._db.run(
            "UPDATE shown SET text = ? WHERE chat = ? AND message = ?", text, chat, message
        )

    def all(self) -> list[ShownMessage]:
        sql = (
            "SELECT chat, message, shown.source, text, tag"
            " FROM shown LEFT JOIN sent USING (chat, message) ORDER BY shown.rowid"
        )
        return [ShownMessage(*row) for row in self._db.run(sql)]

    def remove(self, one: ShownMessage) -> None:
        for table in ("shown", "sent"):
            sql = f"DELETE FROM {table} WHERE chat = ? AND message = ?"
            self._db.run(sql, one.chat, one.message)

    def prune(self, now: datetime) -> None:
        self._db.run("DELETE FROM shown WHERE at < ?", now.timestamp() - DELETABLE_FOR)
