"""Rewrites the words that the database holds, when the person erases some."""

import json
from collections.abc import Callable, Iterator
from contextlib import suppress

from state.db import Database

_TEXTS = {
    "audit": ("arguments", "detail"),
    "notices": ("text",),
    "steps": ("said",),
    "unlogged": ("text",),
    "logged_in_git": ("text",),
    "conversations": ("summary",),
    "approvals": ("details",),
}
_PAYLOADS = {
    **dict.fromkeys(("steps", "inbox", "outbox"), ("payload",)),
    "approvals": ("call", "card"),
}
_TEXT_KEYS = ("text", "arguments", "quoted", "outcome", "reasoning", "details")


def rewrite_all(db: Database, edit: Callable[[str], str], conversation: str) -> None:
    """Edits the core's tables. The audit keeps no words of `conversation`, if one is given."""

    def edited(value: object, key: str = "") -> object:
        if isinstance(value, dict):
            return {name: edited(item, name) for name, item in value.items()}
        if isinstance(value, list):
            return [edited(item, key) for item in value]
        if not isinstance(value, str) or key not in _TEXT_KEYS:
            return value
        text = edit(value)
        # Reasoning is signed, so a part of it is of no use.
        return "" if key == "reasoning" and text != value else text

    def edit_payload(payload: str) -> str:
        return json.dumps(edited(json.loads(payload)))

    for tables, rewrite in ((_TEXTS, edit), (_PAYLOADS, edit_payload)):
        for table, columns in tables.items():
            for column in columns:
                rewrite_column(db, table, column, rewrite)
    sql = "UPDATE audit SET arguments = '', detail = '' WHERE conversation = NULLIF(?, '')"
    db.run(sql, conversation)
    db.run("DELETE FROM snapshots")


def rewrite_column(db: Database, table: str, column: str, edit: Callable[[str], str]) -> None:
    for row, old in db.run(f"SELECT rowid, {column} FROM {table} WHERE {column} != ''"):
        new = edit(old)
        if new != old:
            db.run(f"UPDATE OR REPLACE {table} SET {column} = ? WHERE rowid = ?", new, row)


def texts_in(value: object) -> Iterator[str]:
    """Yields every text in a payload, and in the payloads that it holds."""
    if isinstance(value, str) and value.startswith("{"):
        with suppress(ValueError):
            value = json.loads(value)
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from texts_in(item)
    elif isinstance(value, str):
        yield value
