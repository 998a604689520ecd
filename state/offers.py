"""What the buttons that start no turn stand for. A button carries only the key to its row."""

import json
import secrets
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from state.db import Database

_LIFETIME = timedelta(days=30)


@dataclass(frozen=True)
class Offer:
    id: str
    kind: str
    facts: dict[str, Any]


class Offers:
    def __init__(self, db: Database) -> None:
        self._db = db

    def add(self, chat: str, kind: str, now: datetime, **facts: object) -> str:
        name, payload = secrets.token_urlsafe(12), json.dumps(facts)
        self._db.insert(
            "offers", id=name, chat=chat, kind=kind, payload=payload, at=now.timestamp()
        )
        return name

    def get(self, chat: str, offer: str) -> Offer | None:
        return next(iter(self._where("chat = ? AND id = ?", chat, offer)), None)

    def chat_of(self, offer: str) -> str:
        row = self._db.run("SELECT chat FROM offers WHERE id = ?", offer).fetchone()
        return str(row["chat"]) if row else ""

    def close(self, offer: Offer) -> None:
        self._db.run("DELETE FROM offers WHERE id = ?", offer.id)

    def prune(self, now: datetime) -> None:
        self._db.run("DELETE FROM offers WHERE at < ?", (now - _LIFETIME).timestamp())

    def _where(self, condition: str, *values: object) -> list[Offer]:
        sql = f"SELECT id, kind, payload FROM offers WHERE {condition} ORDER BY rowid"
        return [Offer(row[0], row[1], json.loads(row[2])) for row in self._db.run(sql, *values)]
