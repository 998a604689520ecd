"""Keeps conversations in the database: their steps, and what their logs still lack."""

import json
from collections.abc import Callable
from dataclasses import dataclass, fields
from datetime import datetime, timedelta
from pathlib import Path
from typing import Self

from msgspec import Struct

from state import files, git, logs
from state.db import Database

_OPENED = 1
_ATTACHED = 2
_NO_CARD_WAITS = (
    "id NOT IN (SELECT conversation FROM turns WHERE id IN"
    " (SELECT turn FROM approvals WHERE status = 'pending'))"
)


@dataclass(frozen=True)
class Conversation:
    id: str
    chat: str
    persona: str
    background: bool
    job: str
    shared: bool
    last_at: float
    news_at: float
    first_step: int
    summary: str
    untrusted: int
    """It is 0 if the model has been shown no stranger's text, and else says how that came."""
    close_failures: int

    @property
    def has_read_untrusted(self) -> bool:
        return bool(self.untrusted)

    @property
    def has_opened_untrusted(self) -> bool:
        """A note that Rada has attached by itself does not count."""
        return self.untrusted == _OPENED

    @classmethod
    def unstored(cls, name: str, chat: str, persona: str) -> Self:
        """Describes work outside any conversation. It shares nothing, and is not trusted."""
        return cls(
            id=name,
            chat=chat,
            persona=persona,
            background=True,
            job="",
            shared=False,
            last_at=0,
            news_at=0,
            first_step=0,
            summary="",
            untrusted=_OPENED,
            close_failures=0,
        )


_STORED_AS = {"untrusted": "has_read_untrusted"}
_COLUMNS = ", ".join(_STORED_AS.get(one.name, one.name) for one in fields(Conversation))
_NO_TURN_RUNS = (
    "id NOT IN (SELECT conversation FROM turns WHERE id IN (SELECT turn FROM inbox"
    " WHERE status = 'waiting' UNION SELECT turn FROM inbox WHERE status = 'deferred'))"
)


class Step(Struct, frozen=True):
    id: int
    payload: str
    said: str
    message: str
    """A message of the person's has the key of its first version."""


class Source(Struct, frozen=True):
    """A source is a message of the person's, from which something is noted."""

    message: str = ""
    """This is the key of the message's first version."""
    sent_at: float = 0
    words: str = ""
    step: int = 0


class Conversations:
    def __init__(self, db: Database, log_files: logs.Logs, home: Path) -> None:
        self._db = db
        self._logs = log_files
        self._home = home

    def open(
        self,
        chat: str,
        persona: str,
        now: datetime,
        *,
        shared: bool,
        background: bool = False,
        job: str = "",
        is_local: bool = False,
    ) -> Conversation:
        head = logs.Head(persona, "" if background else logs.mark_for(shared, is_local))
        with self._db.transaction():
            name = next(filter(self._is_free, files.numbered(f"{now:%Y-%m-%dT%H-%M-%S}")))
            self._db.insert(
                "conversations",
                id=name,
                chat=chat,
                persona=persona,
                background=background,
                job=job,
                shared=shared,
                last_at=now.timestamp(),
            )
            self._db.insert("unlogged", conversation=name, text=logs.title(name, head))
        return self.get(name)

    def adopt(self, name: str, chat: str, persona: str, shared: bool, last_at: float) -> None:
        """Stores a conversation that only its log still knows of."""
        known = {"chat": chat, "persona": persona, "shared": shared, "last_at": last_at}
        size = self._logs.path(name).stat().st_size
        self._db.insert("conversations", id=name, background=False, log_size=size, **known)

    def find(self, conversation: str) -> Conversation | None:
        return next(iter(self._where("id = ?", conversation)), None)

    def unclosed(self) -> list[Conversation]:
        return self._where("status != 'closed' AND NOT background")

    def get(self, conversation: str) -> Conversation:
        return self._where("id = ?", conversation)[0]

    def current(self, chat: str) -> Conversation | None:
        found = self._where("status != 'closed' AND status = 'open' AND chat = ?", chat)
        return next((conversation for conversation in found if not conversation.background), None)

    def without_entry(self) -> list[Conversation]:
        """Returns those that the stream will hear of, and has not yet."""
        return self._where("status != 'closed' AND shared AND NOT background")

    def recently_closed(self, since: float) -> list[Conversation]:
        return self._where("status = 'closed' AND shared AND close_after > ?", since)

    def due_to_close(self, now: datetime | None) -> list[Conversation]:
        """With no time, it includes those that are put off or still wait for a tap."""
        due = f"status != 'closed' AND status = 'closing' AND {_NO_TURN_RUNS}"
        if now is None:
            return self._where(due)
        return self._where(f"{due} AND close_after <= ? AND {_NO_CARD_WAITS}", now.timestamp())

    def end(self, conversation: Conversation, is_talk: bool = True) -> None:
        """No new message joins it. A talk is closed once its entry is written."""
        status = "closed" if conversation.background or not is_talk else "closing"
        sql = "UPDATE conversations SET status = ? WHERE id = ? AND status = 'open'"
        self._db.run(sql, status, conversation.id)

    def reopen(self, conversation: str) -> None:
        self._db.run("UPDATE conversations SET status = 'open' WHERE id = ?", conversation)

    def longest_idle(self) -> float | None:
        """Returns when the open conversation that has been silent the longest was last heard."""
        idle = self._where(f"status != 'closed' AND status = 'open' AND {_NO_TURN_RUNS}")
        return min((one.last_at for one in idle), default=None)

    def has_logged_in_git(self) -> bool:
        return bool(self._db.run("SELECT 1 FROM logged_in_git LIMIT 1"))

    def end_idle(self, now: datetime, gap: timedelta) -> None:
        idle = self._where(
            f"status = 'open' AND last_at < ? AND {_NO_TURN_RUNS}",
            now.timestamp() - gap.total_seconds(),
        )
        for conversation in idle:
            self.end(conversation)

    def mark_closed(self, conversation: Conversation, now: datetime) -> None:
        sql = "UPDATE conversations SET status = 'closed', close_after = ? WHERE id = ?"
        self._db.run(sql, now.timestamp(), conversation.id)

    def postpone_closing(self, conversation: Conversation, until: datetime) -> None:
        self._db.run(
            "UPDATE conversations SET close_failures = close_failures + 1, close_after = ?"
            " WHERE id = ?",
            until.timestamp(),
            conversation.id,
        )

    def snapshot(self, conversation: str) -> str:
        sql = "SELECT payload FROM snapshots WHERE conversation = ?"
        row = self._db.run(sql, conversation).first()
        return str(row["payload"]) if row else ""

    def set_snapshot(self, conversation: str, payload: str) -> None:
        self._db.run("REPLACE INTO snapshots VALUES (?, ?)", conversation, payload)

    def mark_untrusted(self, conversation: str) -> None:
        sql = "UPDATE conversations SET has_read_untrusted = ? WHERE id = ?"
        self._db.run(sql, _OPENED, conversation)

    def mark_attached(self, conversation: str) -> None:
        """Rada has shown the model one of the person's notes, which may hold a clipped page."""
        sql = "UPDATE conversations SET has_read_untrusted = ? WHERE id = ?"
        self._db.run(f"{sql} AND NOT has_read_untrusted", _ATTACHED, conversation)

    def mark_news_seen(self, conversation: str, now: datetime) -> None:
        sql = "UPDATE conversations SET news_at = ? WHERE id = ?"
        self._db.run(sql, now.timestamp(), conversation)

    def compact(self, conversation: str, first_step: int, summary: str) -> None:
        sql = "UPDATE conversations SET first_step = ?, summary = ? WHERE id = ?"
        self._db.run(sql, first_step, summary, conversation)

    def touch(self, conversation: str, at: float) -> None:
        self._db.run("UPDATE conversations SET last_at = ? WHERE id = ?", at, conversation)

    def add_step(self, conversation: str, payload: str, now: datetime, said: str = "") -> int:
        self.touch(conversation, now.timestamp())
        return self._db.insert("steps", conversation=conversation, payload=payload, said=said)

    def reader_of(self, message: str) -> str:
        """Returns the persona that has read the message, while its conversation is kept."""
        found = self._where("id IN (SELECT conversation FROM steps WHERE message = ?)", message)
        return found[0].persona if found else ""

    def versions_of(self, message: str) -> list[tuple[str, str]]:
        """Returns the conversation and the words of the message, as long as they are kept."""
        sql = "SELECT conversation, said FROM steps WHERE message = ? AND said != ''"
        return [(row[0], row[1]) for row in self._db.run(sql, message)] if message else []

    def set_source(self, step: int, message: str, sent_at: float) -> None:
        """An edit takes the place of the earlier version, whose words then prove nothing."""
        sql = "SELECT sent_at FROM steps WHERE message = ? ORDER BY id"
        first = self._db.run(sql, message).first()
        if message and first:
            sent_at = first["sent_at"]
            self._db.run("UPDATE steps SET said = '' WHERE message = ?", message)
        sql = "UPDATE steps SET message = ?, sent_at = ? WHERE id = ?"
        self._db.run(sql, message, sent_at, step)

    def sources(self, conversation: str) -> list[Source]:
        sql = (
            "SELECT message, sent_at, said, id FROM steps WHERE conversation = ? AND said != ''"
            " ORDER BY id"
        )
        return [Source(*row) for row in self._db.run(sql, conversation)]

    def newest_message(self, conversation: str) -> str:
        """Returns the key of the person's newest message in it, if any."""
        sql = "SELECT message FROM steps WHERE conversation = ? AND message != '' ORDER BY id DESC"
        row = self._db.run(f"{sql} LIMIT 1", conversation).first()
        return str(row["message"]) if row else ""

    def last_answer(self, conversation: str) -> int:
        """Returns the step of the last answer, after which the newest messages stand."""
        sql = (
            "SELECT MAX(id) FROM steps WHERE conversation = ?1 AND message = '' AND id <"
            " (SELECT MAX(id) FROM steps WHERE conversation = ?1 AND message != '')"
        )
        return int(self._db.run(sql, conversation)[0][0] or 0)

    def is_trusted(self, chat: str, persona: str) -> bool:
        """Says whether it is talking there, and has read no stranger's text in any open talk."""
        found = self._where("status != 'closed' AND status = 'open' AND persona = ?", persona)
        is_talking = any(one.chat == chat for one in found)
        return is_talking and not any(one.has_read_untrusted for one in found)

    def rewrite_step(self, step: int, payload: str) -> None:
        self._db.run("UPDATE steps SET payload = ? WHERE id = ?", payload, step)

    def erase_step(self, step: int, payload: str) -> None:
        self._db.run("UPDATE steps SET payload = ?, said = '' WHERE id = ?", payload, step)

    def latest(self, chat: str) -> list[Conversation]:
        """Returns the chat's newest one, open or not. A mere line of the journal does not count."""
        has_steps = "EXISTS (SELECT 1 FROM steps WHERE conversation = conversations.id)"
        return self._where(f"chat = ? AND NOT background AND {has_steps}", chat)[-1:]

    def make_private(self, conversation: str) -> None:
        """Marks the log too, whether or not it is written yet. It needs a transaction."""
        self._set_shared(conversation, False, logs.as_private)

    def make_shared(self, conversation: str) -> None:
        self._set_shared(conversation, True, logs.as_shared)

    def _set_shared(self, conversation: str, shared: bool, edit: Callable[[str], str]) -> None:
        self._db.run("UPDATE conversations SET shared = ? WHERE id = ?", shared, conversation)
        path = self._logs.path(conversation)
        if path.exists():
            files.replace(path, edit(self._logs.text(conversation)))
            sql = "UPDATE conversations SET log_size = ? WHERE id = ? AND log_size"
            self._db.run(sql, path.stat().st_size, conversation)
        sql = "SELECT id, text FROM unlogged WHERE conversation = ? AND text LIKE '# %'"
        for row, title in self._db.run(sql, conversation):
            self._db.run("UPDATE unlogged SET text = ? WHERE id = ?", edit(title), row)

    def steps(self, conversation: str) -> list[Step]:
        sql = "SELECT id, payload, said, message FROM steps WHERE conversation = ? ORDER BY id"
        return [Step(*row) for row in self._db.run(sql, conversation)]

    def log(self, conversation: str, now: datetime, speaker: str, text: str) -> None:
        """Queues an entry in the caller's transaction. `write_log` brings it into the file."""
        self._db.insert("unlogged", conversation=conversation, text=logs.entry(now, speaker, text))

    def unwritten(self, conversation: str) -> list[str]:
        sql = "SELECT text FROM unlogged WHERE conversation = ? ORDER BY id"
        return [text for (text,) in self._db.run(sql, conversation)]

    def cut_back(self, conversation: str, step: int, entry: str) -> None:
        """Takes out that step, that entry of the log, and all after them. It is safe to repeat.

        A conversation that had nothing before them goes whole.
        """
        path = self._logs.path(conversation)
        self._db.run("DELETE FROM steps WHERE conversation = ? AND id >= ?", conversation, step)
        self._db.run("DELETE FROM logged_in_git WHERE conversation = ?", conversation)
        if not self.steps(conversation):
            self.discard(conversation)
            path.unlink(missing_ok=True)
            return
        sql = "SELECT MAX(id) FROM unlogged WHERE conversation = ? AND text = ?"
        first = self._db.run(sql, conversation, entry)[0][0]
        sql = "DELETE FROM unlogged WHERE conversation = ? AND id >= ?"
        self._db.run(sql, conversation, first or 0)
        if first is None and path.exists():
            before, found, _ = self._logs.text(conversation).rpartition(entry)
            if found:
                files.replace(path, before)
            sql = "UPDATE conversations SET log_size = ? WHERE id = ?"
            self._db.run(sql, path.stat().st_size, conversation)

    def mentions(self, persona: str, words: str) -> bool:
        """Says whether a step of any stored conversation of the persona's holds the words."""
        sql = (
            "SELECT 1 FROM steps JOIN conversations ON conversations.id = conversation"
            " WHERE persona = ? AND instr(payload, ?) LIMIT 1"
        )
        return bool(self._db.run(sql, persona, json.dumps(words)[1:-1]))

    def write_log(self, conversation: str) -> None:
        """Writes each entry exactly once, wherever a crash falls."""
        with self._db.transaction(is_repeatable=True):
            self.put_back_logs()
            sql = "SELECT text FROM unlogged WHERE conversation = ? ORDER BY id"
            text = "".join(row["text"] for row in self._db.run(sql, conversation))
            if not text:
                return
            self._append(conversation, text)
            if git.is_at_work(self._home):
                self._db.insert("logged_in_git", conversation=conversation, text=text)
            self._db.run("DELETE FROM unlogged WHERE conversation = ?", conversation)

    def put_back_logs(self) -> None:
        """Writes again what was logged during the person's work in git, if its end took it back."""
        sql = "SELECT conversation, text FROM logged_in_git ORDER BY id"
        if not self._db.run(sql) or git.is_at_work(self._home):
            return
        with self._db.transaction():
            cut = set()
            for conversation, text in self._db.run(sql):
                if conversation in cut or text not in self._logs.text(conversation):
                    cut.add(conversation)
                    self._append(conversation, text)
            self._db.run("DELETE FROM logged_in_git")

    def _append(self, conversation: str, text: str) -> None:
        sql = "SELECT log_size FROM conversations WHERE id = ?"
        size = self._logs.append(conversation, text, self._db.run(sql, conversation)[0][0])
        self._db.run("UPDATE conversations SET log_size = ? WHERE id = ?", size, conversation)

    def write_logs(self) -> None:
        """Catches up after a crash. A running heartbeat may yet turn out to need no log."""
        behind = (
            "id IN (SELECT conversation FROM unlogged) AND NOT (background AND status = 'open')"
        )
        for conversation in self._where(behind):
            self.write_log(conversation.id)

    def rename(self, old: str, new: str) -> None:
        """Renames it in the database alone, as part of the caller's transaction."""
        self._db.run("PRAGMA defer_foreign_keys=ON")
        self._db.run("UPDATE conversations SET id = ? WHERE id = ?", new, old)
        for table in ("snapshots", "steps", "unlogged", "logged_in_git", "turns", "audit", "usage"):
            self._db.run(f"UPDATE {table} SET conversation = ? WHERE conversation = ?", new, old)

    def discard(self, conversation: str) -> None:
        self._db.run("DELETE FROM conversations WHERE id = ?", conversation)

    def prune(self, now: datetime) -> None:
        """The log is the lasting record; the database keeps a closed conversation for a week."""
        self._db.run(
            "DELETE FROM conversations WHERE status = 'closed' AND MAX(last_at, close_after) < ?"
            f" AND id NOT IN (SELECT conversation FROM unlogged) AND {_NO_TURN_RUNS}"
            " AND id NOT IN (SELECT conversation FROM turns WHERE id IN"
            " (SELECT turn FROM approvals WHERE status IN ('pending', 'held')))",
            (now - timedelta(days=7)).timestamp(),
        )

    def _is_free(self, name: str) -> bool:
        return not self._where("id = ?", name) and not self._logs.path(name).exists()

    def _where(self, condition: str, *values: object) -> list[Conversation]:
        rows = self._db.run(
            f"SELECT {_COLUMNS} FROM conversations WHERE {condition} ORDER BY rowid", *values
        )
        return [Conversation(*row) for row in rows]
