"""Brings reminders back from the logs, after damage to the database."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime, timedelta

from bot.support.clock import Clock
from state.logs import persona_in
from state.store import Store
from workspaces.cron import next_firing

_READ_BACK = timedelta(days=366)
_SET = r"Set for \S+ (?P<when>\S+ \S+) \(.*?\)(?:[^`\n]*`(?P<cron>[^`]+)`\.)?"
_LOGGED = re.compile(
    r"(?m)^(?:remind `+ ?(?P<arguments>\{.*\}) ?`+\n\n→ `+ ?"
    r'|change_reminder .*\n\n→ `+ ?(?P<verb>Cancelled|Moved|Once) (?P<text>"(?:[^"\\]|\\.)*")\. ?)'
    rf"(?:{_SET})?"
)


def read_back(store: Store, clock: Clock, chat: str, damaged: Sequence[str]) -> None:
    """Those still ahead. The logs do not tell which were cancelled with a button."""
    now, found = clock.now(), dict[str, tuple[str, float, str]]()
    for path in store.logs.since(now - _READ_BACK) if "reminders" in damaged else ():
        log = path.read_text("utf-8", "replace")
        for call in _LOGGED.finditer(log):
            with suppress(ValueError, KeyError):
                text = (
                    json.loads(call["text"])
                    if call["verb"]
                    else json.loads(call["arguments"])["text"]
                )
                if call["verb"] == "Cancelled":
                    found.pop(text, None)
                elif call["when"] and call["verb"] != "Once":
                    first = datetime.fromisoformat(call["when"]).replace(tzinfo=now.tzinfo)
                    due = next_firing(call["cron"], now) if call["cron"] else first
                    found[text] = (persona_in(log), due.timestamp(), call["cron"] or "")
    kept = {reminder.text for reminder in store.reminders.until()}
    for text, (persona, moment, cron) in found.items():
        if moment > now.timestamp() and text not in kept:
            store.reminders.add(chat, persona, text, moment, cron)
