"""What the wire formats share."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from typing import Any

from bot.home.model_settings import ModelSettings
from bot.models.base import AssistantMessage, Message


def call_ids(messages: Sequence[Message], origin: str) -> dict[str, str]:
    """Gives each call its ID on the wire.

    A server gets its own back, and others' in a strict form.
    """
    return {
        call.id: call.id if message.origin == origin else _digest(call.id)[:9]
        for message in messages
        if isinstance(message, AssistantMessage)
        for call in message.calls
    }


def own_reasoning(message: AssistantMessage, origin: str) -> Any:
    """Returns what this server wants back with the message, or None."""
    return json.loads(message.reasoning) if message.reasoning and message.origin == origin else None


def with_extra(body: Mapping[str, Any], settings: ModelSettings) -> dict[str, Any]:
    return {**body, **json.loads(settings.extra or "{}")}


def bearer(key: str) -> dict[str, str]:
    return {"authorization": f"Bearer {key}"} if key else {}


def _digest(call_id: str) -> str:
    return hashlib.sha256(json.dumps(call_id).encode()).hexdigest()
