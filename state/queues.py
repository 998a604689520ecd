"""Holds the inbox and the outbox. Their payloads are text that only the application reads."""

from collections.abc import Callable
from datetime import datetime, timedelta
from functools import partial
from typing import Literal

from msgspec import Struct

from state.db import Database

# Telegram repeats an update for 24 hours at most.
_REMEMBER_KEYS = timedelta(days=7)
# What has failed is kept for a while, so that its text can still be rescued.
_KEEP_FAILED = timedelta(days=30)
_MOST_FAILED_SENDS = 100


class InboxItem(Struct, frozen=True):
    id: int
    payload: str
    turn: int | None
    stopped: bool


class OutboxItem(Struct, frozen=True):
    id: int
    chat: str
    payload: str
    persona: str | None
    tag: str | None
    is_edit: bool
    parts_sent: int
    thread: str
    stamp: str
    source: str
    deletes: str


class SentMessage(Struct, frozen=True):
    persona: str | None
    tag: str | None
    stamp: str
    at: float


class Inbox:
    def __init__(self, db: Database) -> None:
        self._db = db
        self.on_added: Callable[[str], None] = lambda lane: None

    def add(self, key: str, lane: str, payload: str, now: datetime) -> bool:
        """Returns False if the key has been here before."""
        sql = "INSERT OR IGNORE INTO inbox (key, lane, payload, at) VALUES (?, ?, ?, ?)"
        added = self._db.run(sql, key, lane, payload, now.timestamp()).rowcount > 0
        self._db.after_commit(lambda: self.on_added(lane))
        return added

    def lanes(self, status: Literal["waiting", "deferred"] = "waiting") -> list[str]:
        # Written out, since SQLite uses a partial index only for a literal.
        rows = self._db.run(f"SELECT DISTINCT lane FROM inbox WHERE status = '{status}'")
        return [row["lane"] for row in rows]

    def oldest(self, lane: str, after: int = 0) -> InboxItem | None:
        row = self._db.run(
            "SELECT id, payload, turn, stopped FROM inbox"
            " WHERE lane = ? AND status = 'waiting' AND id > ? ORDER BY id LIMIT 1",
            lane,
            after,
        ).first()
        return InboxItem(*row) if row else None

    def waiting(self, lane: str) -> tuple[int, int]:
        """Returns how many wait, and the ID of the newest."""
        sql = "SELECT COUNT(*), MAX(id) FROM inbox WHERE lane = ? AND status = 'waiting'"
        count, newest = self._db.run(sql, lane)[0]
        return count, newest or 0

    def is_unanswered(self, conversation: str) -> bool:
        sql = (
            "SELECT 1 FROM inbox JOIN turns ON turns.id = turn"
            " WHERE status = 'deferred' AND conversation = ?"
        )
        return bool(self._db.run(sql, conversation))

    def begin(self, item: InboxItem, turn: int) -> None:
        self._db.run("UPDATE inbox SET turn = ? WHERE id = ?", turn, item.id)

    def move(self, old_turn: int, new_turn: int) -> None:
        """Has another turn answer the item that is under way."""
        sql = "UPDATE inbox SET turn = ? WHERE turn = ? AND status = 'waiting'"
        self._db.run(sql, new_turn, old_turn)

    def defer(self, item: InboxItem) -> None:
        """Takes a begun item out of its lane until `release`."""
        self._db.run("UPDATE inbox SET status = 'deferred' WHERE id = ?", item.id)

    def release(self, lane: str) -> bool:
        sql = "UPDATE inbox SET status = 'waiting' WHERE lane = ? AND status = 'deferred'"
        return self._db.run(sql, lane).rowcount > 0

    def hold_all(self) -> list[InboxItem]:
        """Takes all that waits out of its lane until `end_hold`."""
        self._db.run("UPDATE inbox SET status = 'held' WHERE status = 'waiting'")
        sql = "SELECT id, payload, turn, stopped FROM inbox WHERE status = 'held' ORDER BY id"
        return [InboxItem(*row) for row in self._db.run(sql)]

    def end_hold(self, item: int, status: Literal["waiting", "done"]) -> None:
        sql = "UPDATE inbox SET status = ? WHERE id = ? AND status = 'held'"
        self._db.run(sql, status, item)
        for (lane,) in self._db.run("SELECT lane FROM inbox WHERE id = ?", item):
            self._db.after_commit(partial(self.on_added, lane))

    def has_unfinished_turn(self, lane: str) -> bool:
        sql = (
            "SELECT 1 FROM inbox WHERE lane = ?1 AND status = 'deferred' UNION ALL"
            " SELECT 1 FROM inbox WHERE lane = ?1 AND status = 'waiting' AND turn"
        )
        return self._db.run(sql, lane).first() is not None

    def has_begun(self) -> bool:
        """Says whether a turn is under way."""
        return bool(self._db.run("SELECT 1 FROM inbox WHERE status = 'waiting' AND turn LIMIT 1"))

    def has_unread_files(self) -> bool:
        sql = "SELECT 1 FROM inbox WHERE status = 'waiting' AND turn IS NULL AND instr(payload, ?)"
        return bool(self._db.run(sql, '"files": [{'))

    def supersede(self, conversation: str) -> None:
        """Finishes its deferred turns: a newer turn reads their messages, and answers all."""
        self._db.run(
            "UPDATE inbox SET status = 'done', payload = '' WHERE status = 'deferred'"
            " AND turn IN (SELECT id FROM turns WHERE conversation = ?)",
            conversation,
        )

    def stop(self, lane: str) -> bool:
        """Marks all that waits in the lane, and says whether anything does."""
        sql = "UPDATE inbox SET stopped = 1 WHERE lane = ? AND status = 'waiting'"
        return self._db.run(sql, lane).rowcount > 0

    def finish(self, item: InboxItem) -> None:
        self._db.run("UPDATE inbox SET status = 'done', payload = '' WHERE id = ?", item.id)

    def fail(self, item: InboxItem) -> None:
        """Keeps the payload."""
        self._db.run("UPDATE inbox SET status = 'failed' WHERE id = ?", item.id)

    def find(self, item: int) -> InboxItem | None:
        sql = "SELECT id, payload, turn, stopped FROM inbox WHERE id = ?"
        row = self._db.run(sql, item).first()
        return InboxItem(*row) if row else None

    def prune(self, now: datetime) -> None:
        sql = "DELETE FROM inbox WHERE status = ? AND at < ?"
        self._db.run(sql, "done", (now - _REMEMBER_KEYS).timestamp())
        self._db.run(sql, "failed", (now - _KEEP_FAILED).timestamp())


class Outbox:
    def __init__(self, db: Database) -> None:
        self._db = db
        self.on_added: Callable[[str], None] = lambda chat: None

    def add(self, chat: str, payload: str, is_held: bool, **columns: object) -> None:
        """`columns` are OutboxItem's. An edit replaces the messages sent with the same tag."""
        status = "held" if is_held else "waiting"
        self._db.insert("outbox", status=status, chat=chat, payload=payload, **columns)
        self._db.after_commit(lambda: self.on_added(chat))

    def hold(self, item: OutboxItem) -> None:
        self._db.run("UPDATE outbox SET status = 'held' WHERE id = ?", item.id)

    def release(self, chat: str) -> None:
        self._db.run(
            "UPDATE outbox SET status = 'waiting' WHERE chat = ? AND status = 'held'", chat
        )
        self.on_added(chat)

    def last_sent(self, chat: str) -> tuple[str, str]:
        """Returns the persona and the tag of the newest message that has arrived."""
        sql = "SELECT persona, tag FROM sent NOT INDEXED WHERE chat = ? ORDER BY rowid DESC LIMIT 1"
        row = self._db.run(sql, chat).first()
        return (row["persona"] or "", row["tag"] or "") if row else ("", "")

    def mark(self) -> int:
        """Returns a number from which `sent_since` can go on."""
        return int(self._db.run("SELECT MAX(rowid) FROM sent")[0][0] or 0)

    def sent_since(self, chat: str, mark: int) -> list[SentMessage]:
        """Returns the last few, newest first."""
        sql = (
            "SELECT persona, tag, stamp, at FROM sent NOT INDEXED WHERE rowid > ? AND chat = ?"
            " ORDER BY rowid DESC LIMIT 30"
        )
        return [SentMessage(*row) for row in self._db.run(sql, mark, chat)]

    def chats(self, status: str = "waiting") -> list[str]:
        rows = self._db.run("SELECT DISTINCT chat FROM outbox WHERE status = ?", status)
        return [row["chat"] for row in rows]

    def oldest(self, chat: str) -> OutboxItem | None:
        row = self._db.run(
            "SELECT id, chat, payload, persona, tag, is_edit, parts_sent, thread, stamp, source,"
            " deletes FROM outbox WHERE chat = ? AND status = 'waiting' ORDER BY id LIMIT 1",
            chat,
        ).first()
        return OutboxItem(*row) if row else None

    def part_sent(self, item: OutboxItem, chat: str, message: str, at: float) -> None:
        with self._db.transaction():
            self._db.run("UPDATE outbox SET parts_sent = parts_sent + 1 WHERE id = ?", item.id)
            about = (item.id, item.persona, item.tag, item.stamp, item.source, at)
            self._db.run("REPLACE INTO sent VALUES (?, ?, ?, ?, ?, ?, ?, ?)", chat, message, *about)

    def finish(self, item: OutboxItem) -> None:
        self._db.run("DELETE FROM outbox WHERE id = ?", item.id)

    def fail(self, item: OutboxItem) -> None:
        """Keeps the payload, until many later ones have failed too."""
        self._db.run("UPDATE outbox SET status = 'failed' WHERE id = ?", item.id)
        older = "SELECT id FROM outbox WHERE status = 'failed' ORDER BY id DESC LIMIT -1 OFFSET ?"
        self._db.run(f"DELETE FROM outbox WHERE id IN ({older})", _MOST_FAILED_SENDS)

    def tagged(self, tag: str) -> list[tuple[str, str]]:
        """Returns the chat and the last part of each message that was sent with the tag."""
        sql = "SELECT chat, message, MAX(rowid) FROM sent WHERE tag = ? GROUP BY outbox"
        return [(row["chat"], row["message"]) for row in self._db.run(sql, tag)]

    def forget_tag(self, tag: str) -> None:
        """No edit reaches the messages that were sent with it, and those still unsent stay so."""
        self._db.run("UPDATE sent SET tag = NULL WHERE tag = ?", tag)
        self._db.run("DELETE FROM outbox WHERE tag = ?", tag)

    def tag_of(self, chat: str, message: str) -> str:
        row = self._db.run(
            "SELECT tag FROM sent WHERE chat = ? AND message = ?", chat, message
        ).first()
        return (row["tag"] or "") if row else ""

    def stamp_of(self, chat: str, message: str) -> str | None:
        """Returns None for a message that Rada did not send."""
        sql = "SELECT stamp FROM sent WHERE chat = ? AND message = ?"
        row = self._db.run(sql, chat, message).first()
        return str(row["stamp"]) if row else None

    def restamp(self, source: str, stamp: str) -> None:
        """Gives the answers to that message of the person's another audience."""
        for table in ("outbox", "sent"):
            self._db.run(f"UPDATE {table} SET stamp = ? WHERE source = ?", stamp, source)

    def speaker_of(self, chat: str, message: str) -> str | None:
        sql = "SELECT persona FROM sent WHERE chat = ? AND message = ?"
        row = self._db.run(sql, chat, message).first()
        return row["persona"] if row else None
