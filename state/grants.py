"""Stores what the person has allowed with Always."""

import secrets

from msgspec import Struct

from state import payloads
from state.db import Database


class Grant(Struct, frozen=True, array_like=True):
    """A grant covers one tool of one persona, on these folders or this subject."""

    persona: str
    tool: str
    folders: tuple[str, ...] = ()
    subject: str = ""
    """The subject is a host, or a whole command."""


class Grants:
    def __init__(self, db: Database) -> None:
        self._db = db

    def add(self, grant: Grant) -> None:
        name = secrets.token_urlsafe(12)
        payload = payloads.dump(grant)
        self._db.run("INSERT OR IGNORE INTO grants VALUES (?, ?)", name, payload)

    def all(self) -> dict[str, Grant]:
        rows = self._db.run("SELECT id, payload FROM grants ORDER BY rowid")
        return {row["id"]: payloads.load(row["payload"], Grant) for row in rows}

    def of(self, persona: str, tool: str) -> tuple[Grant, ...]:
        return tuple(g for g in self.all().values() if (g.persona, g.tool) == (persona, tool))

    def revoke(self, grant: str) -> Grant | None:
        found = self.all().get(grant)
        self._db.run("DELETE FROM grants WHERE id = ?", grant)
        return found
