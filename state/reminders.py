"""Reminders, and when each is due."""

from collections.abc import Callable
from dataclasses import dataclass

from state import erased_rows
from state.db import Database


@dataclass(frozen=True)
class Reminder:
    id: int
    chat: str
    persona: str
    text: str
    due: float
    cron: str


class Reminders:
    def __init__(self, db: Database) -> None:
        self._db = db

    def add(self, chat: str, persona: str, text: str, due: float, cron: str = "") -> int:
        return self._db.insert(
            "reminders", chat=chat, persona=persona, text=text, due=due, cron=cron
        )

    def until(self, moment: float = float("inf")) -> list[Reminder]:
        rows = self._db.run("SELECT * FROM reminders WHERE due <= ? ORDER BY due, id", moment)
        return [Reminder(*row) for row in rows]

    def remove(self, reminder: int) -> bool:
        return self._db.run("DELETE FROM reminders WHERE id = ?", reminder).rowcount > 0

    def move(self, reminder: Reminder, due: float) -> bool:
        """False if another process has moved it first."""
        sql = "UPDATE reminders SET due = ? WHERE id = ? AND due = ?"
        return self._db.run(sql, due, reminder.id, reminder.due).rowcount > 0

    def rewrite(self, edit: Callable[[str], str]) -> None:
        erased_rows.rewrite_column(self._db, "reminders", "text", edit)
