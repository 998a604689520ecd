"""Stores what a turn has done so far, and the approvals that it waits for."""

import secrets
from dataclasses import asdict, dataclass
from datetime import datetime, timedelta
from typing import Literal

from state.db import Database

Verdict = Literal["approved", "denied", "expired"]


@dataclass
class Progress:
    """A turn runs from a message to its answer, across taps and restarts."""

    id: int
    conversation: str
    model_calls: int
    nudges: int
    files: int
    downloaded: int
    footnotes: str
    wary: bool
    spoke: bool
    running: str | None


@dataclass(frozen=True)
class Approval:
    id: str
    turn: int
    chat: str
    call: str
    fingerprint: str
    card: str
    details: str
    always: str
    at: float
    until: float
    status: Verdict | Literal["pending", "held", "settled"]

    def has_expired(self, now: datetime) -> bool:
        return now.timestamp() > self.until


class Turns:
    def __init__(self, db: Database) -> None:
        self._db = db

    def start(self, conversation: str) -> int:
        return self._db.insert("turns", conversation=conversation)

    def get(self, turn: int) -> Progress:
        return Progress(**self._db.run("SELECT * FROM turns WHERE id = ?", turn)[0])

    def conversation_of(self, turn: int) -> str:
        """Returns "" if it has been erased or pruned."""
        row = self._db.run("SELECT conversation FROM turns WHERE id = ?", turn).first()
        return str(row["conversation"]) if row else ""

    def before(self, turn: int) -> int | None:
        """Returns the turn before it in the same conversation."""
        sql = (
            "SELECT MAX(id) FROM turns WHERE id < ?1"
            " AND conversation = (SELECT conversation FROM turns WHERE id = ?1)"
        )
        found: int | None = self._db.run(sql, turn)[0][0]
        return found

    def save(self, progress: Progress) -> None:
        columns = asdict(progress)
        assignments = ", ".join(f"{column} = ?" for column in columns)
        self._db.run(f"UPDATE turns SET {assignments} WHERE id = ?", *columns.values(), progress.id)


class Approvals:
    def __init__(self, db: Database) -> None:
        self._db = db

    def add(
        self, turn: int, chat: str, now: datetime, lifetime: timedelta, **texts: str
    ) -> Approval:
        name = secrets.token_urlsafe(12)
        at = now.timestamp()
        approval = Approval(
            name, turn, chat, at=at, until=at + lifetime.total_seconds(), status="pending", **texts
        )
        self._db.insert("approvals", **asdict(approval))
        return approval

    def get(self, approval: str) -> Approval | None:
        return next(iter(self._where("id = ?", approval)), None)

    def pending(self, chat: str | None = None) -> list[Approval]:
        return self._where("status = 'pending' AND chat = COALESCE(?, chat)", chat)

    def decide(self, approval: Approval, verdict: Verdict, status: str = "pending") -> bool:
        """Returns True for the first decision only."""
        sql = "UPDATE approvals SET status = ? WHERE id = ? AND status = ?"
        return self._db.run(sql, verdict, approval.id, status).rowcount > 0

    def hold_all(self, fingerprint: str) -> list[Approval]:
        """No tap on their cards counts any more, whether it has come already or comes later."""
        sql = "UPDATE approvals SET status = 'held', fingerprint = ? WHERE status IN (?, ?)"
        self._db.run(sql, fingerprint, "pending", "approved")
        # One that had expired may have been asked again since.
        self._db.run("UPDATE approvals SET fingerprint = '' WHERE status = 'settled'")
        return self._where("status = 'held'")

    def decided(self, turn: int) -> Approval | None:
        """Returns one that has its decision, and has not been acted on."""
        found = self._where("turn = ? AND status NOT IN ('pending', 'held', 'settled')", turn)
        return next(iter(found), None)

    def of_turn(self, turn: int) -> list[Approval]:
        return self._where("turn = ?", turn)

    def rewrite(self, approval: Approval) -> None:
        """One of several calls on its card has been dealt with."""
        sql = "UPDATE approvals SET call = ?, card = ? WHERE id = ?"
        self._db.run(sql, approval.call, approval.card, approval.id)

    def mark(self, approval: Approval, status: str, fingerprint: str) -> None:
        sql = "UPDATE approvals SET status = ?, fingerprint = ? WHERE id = ?"
        self._db.run(sql, status, fingerprint, approval.id)

    def marked(self, fingerprint: str) -> list[Approval]:
        """Returns the settled ones with that in place of their fingerprint."""
        return self._where("status = 'settled' AND fingerprint = ?", fingerprint)

    def settle(self, approval: Approval) -> None:
        self._db.run("UPDATE approvals SET status = 'settled' WHERE id = ?", approval.id)

    def _where(self, condition: str, *values: object) -> list[Approval]:
        rows = self._db.run(f"SELECT * FROM approvals WHERE {condition} ORDER BY rowid", *values)
        return [Approval(**row) for row in rows]
