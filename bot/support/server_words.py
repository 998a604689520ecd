"""Finds a server's own words in its answer, so that an error can quote them."""

import html
import json
import re
from collections.abc import Iterable
from contextlib import suppress

import httpx

# OpenRouter has the real provider's words in `metadata.raw`.
_KEYS = ("error", "error_description", "message", "detail", "msg", "metadata", "raw")
_QUOTED = 300
_SHORTEST_SECRET = 8


def words_in(body: str) -> str:
    """Returns the message inside an error's JSON, XML or page, on one line."""
    with suppress(ValueError, RecursionError):
        body = _message(json.loads(body)) or body
    if re.match(r"\s*<[!?a-z]", body, re.IGNORECASE):
        markup = r"(?is)<(style|script).*?(?:</\1>|\Z)|<[^<>]*>"
        body = html.unescape(re.sub(markup, " ", body[:20_000]))
    return " ".join(body.split())[:2000]


def quote(words: str, secrets: Iterable[str] = ()) -> str:
    """Returns a short, printable line. Servers repeat what they refuse, so `secrets` are hidden."""
    for secret in sorted(secrets, key=len, reverse=True):
        if len(secret) >= _SHORTEST_SECRET:
            words = words.replace(secret, "[secret]")
    line = "".join(filter(str.isprintable, " ".join(words.split())))
    return line if len(line) <= _QUOTED else f"{line[:_QUOTED]}…"


def answer_of(response: httpx.Response, body: bytes, secrets: Iterable[str] = ()) -> str:
    """Returns the status with the server's words, as in `HTTP 429: Slow down`."""
    words = words_in(body[:100_000].decode(errors="replace")) or response.reason_phrase
    status = f"HTTP {response.status_code}"
    said = quote(words, secrets).rstrip(".")
    return f"{status}: {said}" if said else status


def _message(value: object) -> str:
    if isinstance(value, list):
        return "; ".join(filter(None, map(_message, value)))
    if isinstance(value, dict):
        return ": ".join(filter(None, (_message(value.get(key)) for key in _KEYS)))
    if isinstance(value, str) and value.startswith("{"):
        return words_in(value)
    return str(value or "")
