"""Records what personas have sent unasked."""

from datetime import datetime, timedelta

from msgspec import Struct

from state.db import Database

REMEMBERED_FOR = timedelta(days=7)


class Notice(Struct, frozen=True):
    id: int
    chat: str
    persona: str
    at: float
    text: str
    key: str
    """Two notices with one key are the same notice."""
    is_untrusted: bool
    is_seen: bool
    """The persona has had it in a chat's prompt."""


class Notices:
    def __init__(self, db: Database) -> None:
        self._db = db

    def add(
        self, chat: str, persona: str, now: datetime, text: str, key: str, is_untrusted: bool
    ) -> int:
        self._db.run("DELETE FROM notices WHERE at < ?", (now - REMEMBERED_FOR).timestamp())
        columns = {"chat": chat, "persona": persona, "text": text, "key": key}
        return self._db.insert("notices", at=now.timestamp(), is_untrusted=is_untrusted, **columns)

    def of(self, persona: str, now: datetime) -> list[Notice]:
        """Returns the persona's recent notices, oldest first."""
        sql = "SELECT * FROM notices WHERE persona = ? AND at >= ? ORDER BY id"
        return [
            Notice(*row) for row in self._db.run(sql, persona, (now - REMEMBERED_FOR).timestamp())
        ]

    def mark_seen(self, notice: Notice) -> None:
        self._db.run("UPDATE notices SET is_seen = 1 WHERE id = ?", notice.id)
