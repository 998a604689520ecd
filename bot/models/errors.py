"""A server's failure as a ModelError: its kind, the server's own words, and the wait."""

import json
import math
import re
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress

from bot.models.base import BadRequest, ContextTooLong, ModelError
from bot.support.server_words import words_in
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
_SPEND_CAP = re.compile(
    r"reached your specified.{0,20}usage limit|spend(ing)?.(cap|limit)|key limit exceeded",
    re.IGNORECASE,
)
_DAILY_QUOTA = re.compile(r"per.?day", re.IGNORECASE)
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
    headers = headers or {}
    error = _classified(status, body, key_env, "retry-after" in headers)
    error.status = status
    error.said = words_in(body) or f"HTTP {status}"
    error.wait = _wait(headers, body) if error.may_pass else None
    return error


def failure_in_stream(error: object, key_env: str = "") -> ModelError:
    """Classifies an error that comes after the status 200."""
    facts = error if isinstance(error, dict) else {}
    code = str(facts.get("code"))
    named = _STATUS_OF_TYPE.get(code) or _STATUS_OF_TYPE.get(str(facts.get("type")), 500)
    status = int(code) if re.fullmatch("[45][0-9][0-9]", code) else named
    return failure(status, json.dumps(error), key_env=key_env)


def unfinished(reason: str = "", detail: str = "", said: str = "") -> ModelError:
    reason = reason or Text("the model's answer broke off")
    error = ModelError(reason, detail or said, may_pass=True, was_billed=True)
    error.said = said
    return error


@contextmanager
def expecting_format() -> Iterator[None]:
    """Guards code that reads events, which a server is free to send in any shape."""
    try:
        yield
    except (ValueError, KeyError, TypeError, AttributeError, IndexError) as error:
        reason = Text("the model's server sent something unreadable")
        raise unfinished(reason, repr(error)) from error


def _classified(status: int, body: str, key_env: str, says_when: bool) -> ModelError:
    detail = f"HTTP {status} {' '.join(body.split())[:400]}"
    refused = Text("the model's server refused the request")
    if status < 500 and _SPEND_CAP.search(body):
        fix = Text("Raise the limit on the provider's site, or wait until it starts afresh.")
        return ModelError(
            Text("the model's account has reached its spending limit"), detail, fix=fix
        )
    # Gemini's `retryDelay` is a few seconds even then. A rolling day's `retry-after` is right.
    if status == 429 and _DAILY_QUOTA.search(body) and not says_when:
        fix = Text("Write again tomorrow, choose another model with /model, or raise the quota.")
        return ModelError(Text("the model's quota for today is used up"), detail, fix=fix)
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
    # OpenRouter's 404 means that no provider meets the request or the account's data policy.
    if status == 404 and "no endpoints" in body.lower():
        return BadRequest(refused, detail)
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
