"""What the wire formats share."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from typing import Any

from bot.home.model_settings import ModelSettings
from bot.models.base import AssistantMessage, Message, Usage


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


def usage_of(counts: Any, input_key: str, output_key: str) -> Usage | None:
    """Reads usage in either of OpenAI's forms. Where it cannot, Rada estimates."""
    if not counts:
        return None
    try:
        details = counts.get(f"{input_key}_details") or {}
        read = int(counts.get(input_key) or 0)
        # Gemini and xAI count their reasoning only in the total.
        rest = int(counts.get("total_tokens") or 0) - read
        cached = int(details.get("cached_tokens") or counts.get("prompt_cache_hit_tokens") or 0)
        # A gateway may count a token both as written to the cache and as read from it.
        written = min(int(details.get("cache_write_tokens") or 0), max(read - cached, 0))
        return Usage(
            input=read,
            cached=cached,
            output=max(int(counts.get(output_key) or 0), rest),
            cache_writes=written,
        )
    except (AttributeError, TypeError, ValueError):
        return None


def _digest(call_id: str) -> str:
    return hashlib.sha256(json.dumps(call_id).encode()).hexdigest()
