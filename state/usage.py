"""The tokens that each model call took, and its cost where that is known."""

from dataclasses import dataclass
from datetime import date, datetime
from typing import Literal

from state.db import Database

Cause = Literal["chat", "closing", "heartbeat", "job", "council", "probe"]


@dataclass(frozen=True)
class Total:
    persona: str
    cause: Cause
    calls: int
    input: int
    """With the cached ones."""
    cached: int
    output: int
    cost: float | None
    """Of the calls whose model had prices."""


class UsageLedger:
    def __init__(self, db: Database) -> None:
        self._db = db

    def add(
        self,
        now: datetime,
        persona: str,
        cause: Cause,
        model: str,
        tokens: tuple[int, int, int],
        cost: float | None,
    ) -> None:
        """`tokens` are the input, the cached part of it, and the output."""
        sql = "INSERT INTO usage VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)"
        self._db.run(sql, now.timestamp(), f"{now:%F}", persona, cause, model, *tokens, cost)

    def totals(self, first: date, last: date) -> list[Total]:
        rows = self._db.run(
            "SELECT persona, cause, COUNT(*), SUM(input), SUM(cached), SUM(output), SUM(cost)"
            " FROM usage WHERE day BETWEEN ? AND ? GROUP BY persona, cause",
            first.isoformat(),
            last.isoformat(),
        )
        return [Total(*row) for row in rows]
