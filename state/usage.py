"""Records the tokens that each model call took, and its cost where that is known."""

from dataclasses import dataclass
from datetime import date, datetime

from state.db import Database

Cause = str
"""The caller names what a model call is for, such as `chat` or `heartbeat`."""


@dataclass(frozen=True)
class Total:
    persona: str
    cause: Cause
    calls: int
    input: int
    """The input includes the cached tokens."""
    cached: int
    output: int
    cost: float | None
    """The cost covers only the calls whose model had prices."""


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
        conversation: str = "",
    ) -> None:
        """`tokens` are the input, the cached part of it, and the output."""
        sql = "INSERT INTO usage VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"
        when = (now.timestamp(), f"{now:%F}")
        self._db.run(sql, *when, persona, cause, model, *tokens, cost, conversation)

    def totals(self, first: date, last: date) -> list[Total]:
        return self._where("day BETWEEN ? AND ?", first.isoformat(), last.isoformat())

    def by_day(self, first: date) -> list[tuple[date, int, float | None]]:
        """Returns each day's tokens, and their cost where it is known."""
        sql = "SELECT day, SUM(input + output), SUM(cost) FROM usage WHERE day >= ? GROUP BY day"
        return [
            (date.fromisoformat(day), tokens, cost)
            for day, tokens, cost in self._db.run(sql, str(first))
        ]

    def of(self, conversation: str) -> list[Total]:
        return self._where("day >= ? AND conversation = ?", conversation[:10], conversation)

    def _where(self, condition: str, *values: object) -> list[Total]:
        rows = self._db.run(
            "SELECT persona, cause, COUNT(*), SUM(input), SUM(cached), SUM(output), SUM(cost)"
            f" FROM usage WHERE {condition} GROUP BY persona, cause",
            *values,
        )
        return [Total(*row) for row in rows]
