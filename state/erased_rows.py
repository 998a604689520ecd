"""Rewrites the words that the database holds, when the person erases some."""

import json
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress

from state.db import Database

Edit = Callable[[str], str]

_TEXTS = (
    ("audit", "arguments", "TRUE"),
    ("audit", "detail", "TRUE"),
    ("notices", "text", "TRUE"),
    ("notices", "key", "TRUE"),
    ("steps", "said", "TRUE"),
    ("unlogged", "text", "TRUE"),
    ("logged_in_git", "text", "TRUE"),
    ("conversations", "summary", "TRUE"),
    ("turns", "footnotes", "TRUE"),
    ("ledger", "url", "TRUE"),
    ("approvals", "details", "status = 'settled'"),
)
# A message that is not read yet, and a card that waits, are never changed in part.
_PAYLOADS = (
    ("steps", "payload", "TRUE"),
    ("conversations", "job", "TRUE"),
    ("inbox", "payload", "status != 'waiting' OR turn"),
    ("outbox", "payload", "TRUE"),
    ("approvals", "call", "status = 'settled'"),
    ("approvals", "card", "status = 'settled'"),
    ("notes", "value", "key != 'erasures'"),
)
# Under any other key, a single word may be a name that the code goes by.
_TEXT_KEYS = ("text", "quoted", "outcome", "quote", "topic", "query", "title", "label", "arguments")


def rewrite_all(db: Database, edit: Edit, may_change: Callable[[str], bool]) -> None:
    for table, column, rows in (*_TEXTS, *_PAYLOADS):
        sql = f"SELECT rowid, {column} FROM {table} WHERE {column} != '' AND ({rows})"
        key = "key" if table == "notes" else "rowid"
        found = db.run(sql.replace("rowid", key, 1))
        # One look at a whole table is much quicker than one at each row.
        if not may_change("\n".join(old for _, old in found)):
            continue
        is_text = (table, column, rows) in _TEXTS
        for row, old in found:
            if may_change(old):
                new = edit(old) if is_text else str(_edited(old, edit))
                db.run(f"UPDATE {table} SET {column} = ? WHERE {key} = ?", new, row)
    db.run("DELETE FROM snapshots")


def blank_calls(db: Database, goes: Callable[[str], bool]) -> None:
    """Takes all the arguments from each tool call that `goes` by them."""
    for row, arguments in db.run("SELECT rowid, arguments FROM audit WHERE arguments != ''"):
        if goes(arguments):
            db.run("UPDATE audit SET arguments = '' WHERE rowid = ?", row)
    for row, payload in db.run(
        "SELECT rowid, payload FROM steps WHERE instr(payload, 'arguments')"
    ):
        message = json.loads(payload)
        going = [call for call in message.get("calls", ()) if goes(call["arguments"])]
        for call in going:
            call["arguments"] = "{}"
        if going:
            db.run("UPDATE steps SET payload = ? WHERE rowid = ?", json.dumps(message), row)


def drop_attached(db: Database) -> None:
    """A sum or a last value in a message's notes may come of what goes, with none of its words.

    A conversation that goes on gets fresh notes with its next message.
    """
    for row, payload in db.run("SELECT rowid, payload FROM steps WHERE instr(payload, 'attached')"):
        message = json.loads(payload)
        if attached := message.pop("attached", ""):
            message["text"] = message["text"].replace(attached, "", 1)
            db.run("UPDATE steps SET payload = ? WHERE rowid = ?", json.dumps(message), row)


def blank_conversations(db: Database, conversations: Collection[str]) -> None:
    """The audit keeps its decisions about them, and no words. Their summaries are made anew."""
    for name in conversations:
        db.run("UPDATE audit SET arguments = '', detail = '' WHERE conversation = ?", name)
        db.run("UPDATE conversations SET first_step = 0, summary = '' WHERE id = ?", name)
        db.run("DELETE FROM logged_in_git WHERE conversation = ?", name)
        for note in ("sent-links", "question", "entry"):
            db.run("DELETE FROM notes WHERE key = ?", f"{note}:{name}")
        own = "turn IN (SELECT id FROM turns WHERE conversation = ?)"
        db.run(f"DELETE FROM approvals WHERE status = 'settled' AND {own}", name)


def drop_messages(db: Database, keys: Collection[str]) -> None:
    """Drops what the queues still hold of these messages of the person's, and their answers."""
    for key in keys:
        db.run("UPDATE inbox SET status = 'done', payload = '' WHERE key = ? AND turn", key)
        db.run("UPDATE inbox SET payload = '' WHERE key = ? AND status = 'failed'", key)
        db.run("DELETE FROM outbox WHERE source = ?", key)


def is_mentioned(db: Database, name: str) -> bool:
    """Says whether work in flight, or the page's chat, still needs the file of that name."""
    places = (("steps", "payload"), ("inbox", "payload"), ("outbox", "payload"), ("notes", "value"))
    wanted = json.dumps(name)[1:-1]
    return any(
        db.run(f"SELECT 1 FROM {table} WHERE instr({column}, ?) LIMIT 1", wanted)
        for table, column in (*places, ("offers", "payload"))
    )


def texts_in(value: object) -> Iterator[str]:
    """Yields every text in a payload, and in the payloads that it holds."""
    value = _parsed(value)
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from texts_in(item)
    elif isinstance(value, str):
        yield value


def _edited(value: object, edit: Edit, key: str = "") -> object:
    if isinstance(value, dict):
        inherited = key if key == "arguments" else ""
        return {name: _edited(item, edit, inherited or name) for name, item in value.items()}
    if isinstance(value, list):
        return [_edited(item, edit, key) for item in value]
    if not isinstance(value, str):
        return value
    inner = _parsed(value)
    if inner is value:
        text = edit(value) if key in _TEXT_KEYS or " " in value else value
    else:
        changed = _edited(inner, edit, key)
        text = value if changed == inner else json.dumps(changed)
    # Reasoning is signed, so a part of it is of no use.
    return "" if key == "reasoning" and text != value else text


def _parsed(value: object) -> object:
    if isinstance(value, str) and value.startswith(("{", "[")):
        with suppress(ValueError):
            return json.loads(value)
    return value
