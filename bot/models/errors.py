"""A server's failure as a ModelError: its kind, the server's own words, and the wait."""

import json
import math
import re
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress

from bot.models.base import BadRequest, ContextTooLong, ModelError
from common.text import Text

# These only save tries: a refusal in other words is repaired all the same.
_TOO_LONG = re.compile(
    r"context.{0,20}(length|size|window)|(prompt|input|request).{0,12}too (long|large)"
    r"|too many (input )?tokens|token count.{0,30}exceeds",
    re.IGNORECASE,
)
_NO_CREDIT = re.compile(
    r"insufficient.(quota|credits|balance|funds)|billing.(hard.limit|not.active)"
    r"|(account|credit).balance|exceeded_current_quota|(any|no|enough|out of) credits",
    re.IGNORECASE,
)
_BAD_KEY = re.compile(r"(?i)api.key.(is.)?(not.valid|invalid|expired)|(valid|incorrect).api.key")
_CANNOT_RENDER = re.compile(r"image|vision|multimodal|template|jinja|alternate", re.IGNORECASE)
_STATUS_OF_TYPE = {
    "invalid_request_error": 400,
    "invalid_prompt": 400,
    "authentication_error": 401,
    "permission_error": 403,
    "not_found_error": 404,
    "request_too_large": 413,
    "rate_limit_error": 429,
    "rate_limit_exceeded": 429,
    "overloaded_error": 529,
}


def failure(
    status: int, body: str, headers: Mapping[str, str] | None = None, key_env: str = ""
) -> ModelError:
    error = _classified(status, body, key_env)
    error.status = status
    error.said = _words(body) or f"HTTP {status}"
    error.wait = _wait(headers or {}, body) if error.may_pass else None
    return error


def failure_in_stream(error: object, key_env: str = "") -> ModelError:
    """Classifies an error that comes after the status 200."""
    facts = error if isinstance(error, dict) else {}
    code = str(facts.get("code"))
    named = _STATUS_OF_TYPE.get(code) or _STATUS_OF_TYPE.get(str(facts.get("type")), 500)
    status = int(code) if re.fullmatch("[45][0-9][0-9]", code) else named
    return failure(status, json.dumps(error), key_env=key_env)


def unfinished(reason: str = "", detail: str = "") -> ModelError:
    reason = reason or Text("the model's answer broke off")
    return ModelError(reason, detail, may_pass=True, was_billed=True)


@contextmanager
def expecting_format() -> Iterator[None]:
    """Guards code that reads events, which a server is free to send in any shape."""
    try:
        yield
    except (ValueError, KeyError, TypeError, AttributeError, IndexError) as error:
        reason = Text("the model's server sent something unreadable")
        raise unfinished(reason, repr(error)) from error


def _classified(status: int, body: str, key_env: str) -> ModelError:
    detail = f"HTTP {status} {' '.join(body.split())[:400]}"
    refused = Text("the model's server refused the request")
    if status == 402 or _NO_CREDIT.search(body):
        fix = Text("Add credit on the provider's billing page, then write again.")
        return ModelError(Text("the model's account has run out of credit"), detail, fix=fix)
    if status == 401 or (status < 429 and _BAD_KEY.search(body)):
        return ModelError(Text("the model's server refused the key"), detail, fix=key_fix(key_env))
    if status == 413 or (status in (400, 422, 429, 500) and _TOO_LONG.search(body)):
        return ContextTooLong(detail)
    is_unknown = re.search(r"(?i)model.{0,80}(not found|does not exist)", body)
    if status in (404, 500) and _CANNOT_RENDER.search(body) and not is_unknown:
        return BadRequest(refused, detail)
    if status == 403:  # A key without the right, or a filter that dislikes the history.
        return BadRequest(Text("the model's server refused the key"), detail, fix=key_fix(key_env))
    if status == 404:
        reason = Text("the server does not know the model or address in the settings")
        return BadRequest(
            reason, detail, fix=Text("Correct `model` in rada.yaml, then write again.")
        )
    if status == 429:
        return ModelError(Text("the model's rate limit was reached"), detail, may_pass=True)
    if status in (408, 409) or status >= 500:
        return ModelError(Text("the model's server is in trouble"), detail, may_pass=True)
    if wants_responses(body):
        return BadRequest(
            refused, detail, fix=Text("Set `api: responses` under `model` in rada.yaml.")
        )
    return BadRequest(refused, detail)


def wants_responses(words: str) -> bool:
    return bool(re.search("/responses|responses api", words, re.IGNORECASE))


def key_fix(key_env: str) -> str:
    if not key_env:
        return Text("Run `rada model` and give it the server's key, then write again.")
    name = f"`{key_env}=`"
    return Text("Put a working key after {name} in the home's .env, then write again.", name=name)


def _words(body: str) -> str:
    """Finds the message inside an error's JSON or page."""

    def inner(value: object) -> str:
        if isinstance(value, list):
            return "; ".join(filter(None, map(inner, value)))
        if isinstance(value, dict):
            # OpenRouter has the real provider's words in `metadata.raw`.
            keys = ("error", "message", "detail", "msg", "metadata", "raw")
            return ": ".join(filter(None, (inner(value.get(key)) for key in keys)))
        is_nested = isinstance(value, str) and value.startswith("{")
        return _words(str(value)) if is_nested else str(value or "")

    with suppress(ValueError, RecursionError):
        body = inner(json.loads(body)) or body
    if re.match(r"\s*<(!doctype|html)", body, re.IGNORECASE):
        body = re.sub(r"(?s)<(style|script).*?</\1>|<[^>]*>", " ", body[:20_000])
    return " ".join(body.split())[:2000]


def _wait(headers: Mapping[str, str], body: str) -> float | None:
    from email.utils import parsedate_to_datetime

    value = headers.get("retry-after", "")
    in_body = re.search(r'"retryDelay\W+([\d.]+)s', body)  # Gemini sends no header.
    readings: tuple[Callable[[], float], ...] = (
        lambda: float(headers.get("retry-after-ms", "")) / 1000,
        lambda: float(value),
        lambda: parsedate_to_datetime(value).timestamp() - time.time(),
        lambda: float(in_body[1] if in_body else ""),
    )
    for read in readings:
        with suppress(ValueError):
            seconds = read()
            if math.isfinite(seconds):
                return max(seconds, 0)
    return None
