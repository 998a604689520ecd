"""Records every decision about a tool call, and keeps the ledger of outward actions."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from msgspec import Struct

from state.db import Database

State = Literal["reserved", "attempted", "verified", "failed", "uncertain"]


@dataclass(frozen=True)
class Decision:
    at: str
    persona: str
    conversation: str
    tool: str
    arguments: str
    decision: str
    detail: str


class Outward(Struct, frozen=True):
    id: int
    turn: int
    at: float
    is_approved: bool
    state: State
    url: str


class Audit:
    def __init__(self, db: Database) -> None:
        self._db = db

    def add(self, decision: Decision) -> None:
        self._db.insert("audit", **vars(decision))

    def latest(self, persona: str, count: int) -> list[Decision]:
        sql = "SELECT * FROM audit WHERE persona = ? ORDER BY rowid DESC LIMIT ?"
        return [Decision(*row) for row in self._db.run(sql, persona, count)]

    def all(self) -> list[Decision]:
        return [Decision(*row) for row in self._db.run("SELECT * FROM audit ORDER BY rowid")]


class Ledger:
    """An action's key is the same whenever its persona, tool and arguments are."""

    def __init__(self, db: Database) -> None:
        self._db = db

    def latest(self, key: str) -> Outward | None:
        sql = "SELECT id, turn, at, is_approved, state, url FROM ledger WHERE key = ?"
        row = self._db.run(f"{sql} ORDER BY id DESC LIMIT 1", key).first()
        return Outward(*row) if row else None

    def reserve(self, key: str, turn: int, now: datetime, is_approved: bool) -> None:
        """One that was reserved and never attempted is taken up again."""
        last = self.latest(key)
        if last and last.state == "reserved":
            sql = "UPDATE ledger SET turn = ?, is_approved = is_approved OR ? WHERE id = ?"
            self._db.run(sql, turn, is_approved, last.id)
        else:
            self._db.insert(
                "ledger", key=key, turn=turn, at=now.timestamp(), is_approved=is_approved
            )

    def advance(self, key: str, state: State, url: str = "") -> bool:
        """Returns False if the action is not at the step before."""
        before = "reserved" if state == "attempted" else "attempted"
        sql = "UPDATE ledger SET state = ?, url = ? WHERE key = ? AND state = ?"
        return self._db.run(sql, state, url, key, before).rowcount > 0

    def doubt_unfinished(self) -> None:
        """After a restore, what was allowed or under way may have been done since."""
        sql = "UPDATE ledger SET state = 'uncertain' WHERE state IN ('reserved', 'attempted')"
        self._db.run(sql)
