"""The tokens that each model call took."""

from datetime import datetime
from typing import Literal

from state.db import Database

Cause = Literal["chat", "closing", "heartbeat"]


class UsageLedger:
    def __init__(self, db: Database) -> None:
        self._db = db

    def add(
        self, now: datetime, persona: str, cause: Cause, model: str, tokens: tuple[int, int, int]
    ) -> None:
        """`tokens` are the input, the cached part of it, and the output."""
        sql = "INSERT INTO usage VALUES (?, ?, ?, ?, ?, ?, ?, ?)"
        self._db.run(sql, now.timestamp(), f"{now:%F}", persona, cause, model, *tokens)

    def spent_today(self, now: datetime, cause: Cause | None = None) -> int:
        sql = "SELECT TOTAL(input + output) FROM usage WHERE day = ? AND cause = COALESCE(?, cause)"
        return int(self._db.run(sql, f"{now:%F}", cause).fetchone()[0])

    def today_by_persona(self, now: datetime) -> list[tuple[str, int, int, int]]:
        rows = self._db.run(
            "SELECT persona, SUM(input), SUM(cached), SUM(output) FROM usage"
            " WHERE day = ? GROUP BY persona",
            f"{now:%F}",
        )
        return [tuple(row) for row in rows]
