"""Writes a persona's new name into every row that has its old one."""

import json
import re
from collections.abc import Callable, Sequence
from pathlib import Path

from state.db import Database

_TABLES = ("conversations", "outbox", "sent", "audit", "notices", "usage")
# The core's notes whose key ends with a persona's name, or whose value is one.
_NAME_LAST = ("topic", "unanswered")
_NAMING = ("persona:", "topic-of:")


def rename_persona(
    db: Database, workspaces: Path, old: str, new: str, notes: Sequence[str]
) -> None:
    """Runs in the caller's transaction. `notes` names those whose keys begin with a persona."""
    folder = re.compile(
        rf"(?:^|(?<=:)|^{re.escape(str(workspaces.parent))}/)workspaces/{re.escape(old)}(?=/|$)"
    )

    def moved(text: str) -> str:
        text = folder.sub(lambda found: found[0].removesuffix(old) + new, text)
        return f"state/pages/{new}.md" if text == f"state/pages/{old}.md" else text

    def edited(value: object, key: str = "") -> object:
        if isinstance(value, dict):
            return {name: edited(item, name) for name, item in value.items()}
        if isinstance(value, list):
            return [edited(item) for item in value]
        if key == "persona" and value == old:
            return new
        return moved(value) if isinstance(value, str) else value

    def edit_payload(payload: str) -> str:
        return json.dumps(edited(json.loads(payload))) if payload else payload

    def edit_grant(payload: str) -> str:
        persona, *rest = json.loads(payload)
        return json.dumps(edited([new if persona == old else persona, *rest]))

    for table in _TABLES:
        db.run(f"UPDATE {table} SET persona = ? WHERE persona = ?", new, old)
    for table in ("offers", "inbox"):
        _rewrite_column(db, table, "payload", edit_payload)
    _rewrite_column(db, "grants", "payload", edit_grant)
    _rewrite_column(db, "approvals", "always", edit_grant)
    _rewrite_column(db, "commits", "path", moved)
    for key, value in db.run("SELECT key, value FROM notes"):
        kind, _, rest = key.partition(":")
        if kind in notes and rest.partition(":")[0] == old:
            rest = new + rest.removeprefix(old)
        elif kind in _NAME_LAST and rest.rpartition(":")[2] == old:
            rest = rest.removesuffix(old) + new
        if value.startswith(("{", "[")) and f'"persona": {json.dumps(old)}' in value:
            value = edit_payload(value)
            db.run("UPDATE notes SET value = ? WHERE key = ?", value, key)
        renamed = f"{kind}:{moved(rest)}" if rest else key
        if renamed != key or (value == old and key.startswith(_NAMING)):
            db.run("DELETE FROM notes WHERE key = ?", key)
            db.run("REPLACE INTO notes VALUES (?, ?)", renamed, new if value == old else value)


def _rewrite_column(db: Database, table: str, column: str, edit: Callable[[str], str]) -> None:
    for row, old in db.run(f"SELECT rowid, {column} FROM {table} WHERE {column} != ''"):
        new = edit(old)
        if new != old:
            db.run(f"UPDATE OR REPLACE {table} SET {column} = ? WHERE rowid = ?", new, row)
