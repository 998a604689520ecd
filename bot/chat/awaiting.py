"""A question of Rada's own, which the chat's next message answers."""

import json
from typing import Literal

from bot.services import Services

Kind = Literal["correction", "council", "interview"]
_SECONDS = 600


def expect(services: Services, chat: str, kind: Kind, subject: str) -> None:
    until = services.clock.time() + _SECONDS
    services.store.db.set_note(f"awaiting:{chat}", json.dumps([kind, subject, until]))


def take(services: Services, chat: str) -> tuple[Kind | None, str]:
    """It is asked once: whatever comes next ends the wait."""
    if not (note := services.store.db.note(f"awaiting:{chat}")):
        return None, ""
    services.store.db.set_note(f"awaiting:{chat}", "")
    kind, subject, until = json.loads(note)
    return (kind, subject) if services.clock.time() < until else (None, "")
