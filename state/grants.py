"""What the person has allowed with Always."""

import json
import secrets
from dataclasses import dataclass

from state.db import Database


@dataclass(frozen=True)
class Grant:
    """One tool of one persona, on these folders or this subject."""

    persona: str
    tool: str
    folders: tuple[str, ...] = ()
    subject: str = ""
    """A host, or a whole command."""

    def dump(self) -> str:
        return json.dumps([self.persona, self.tool, self.folders, self.subject])

    @classmethod
    def load(cls, payload: str) -> "Grant":
        persona, tool, folders, subject = json.loads(payload)
        return cls(persona, tool, tuple(folders), subject)


class Grants:
    def __init__(self, db: Database) -> None:
        self._db = db

    def add(self, grant: Grant) -> None:
        self._db.run(
            "INSERT OR IGNORE INTO grants VALUES (?, ?)", secrets.token_urlsafe(12), grant.dump()
        )

    def all(self) -> dict[str, Grant]:
        rows = self._db.run("SELECT id, payload FROM grants ORDER BY rowid")
        return {row["id"]: Grant.load(row["payload"]) for row in rows}

    def of(self, persona: str, tool: str) -> tuple[Grant, ...]:
        return tuple(g for g in self.all().values() if (g.persona, g.tool) == (persona, tool))

    def revoke(self, grant: str) -> Grant | None:
        found = self.all().get(grant)
        self._db.run("DELETE FROM grants WHERE id = ?", grant)
        return found
