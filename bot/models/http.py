"""One streamed request to a model's server, with every failure as a ModelError."""

import json
import math
import re
import time
from collections.abc import AsyncGenerator, AsyncIterator, Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import httpx

from bot.languages import tr
from bot.models.base import BadRequest, ContextTooLong, ModelError
from bot.net import client_for

_TOO_LONG = re.compile(
    r"context.{0,20}(length|size|window)|prompt is too long|too many (input )?tokens", re.IGNORECASE
)
_NO_CREDIT = re.compile(r"insufficient_quota|credit balance|insufficient.(credits|balance)", re.I)


class EventSource:
    def __init__(self, url: str, silence: float) -> None:
        self._url, self._silence = url, silence
        self._client = client_for(url)

    async def post(self, headers: Mapping[str, str], body: object) -> AsyncGenerator[Any]:
        """Yields each server-sent event's JSON."""
        timeout = httpx.Timeout(self._silence, connect=10)
        try:
            async with self._client.stream(
                "POST",
                self._url,
                content=json.dumps(body, ensure_ascii=False).encode(errors="replace"),
                headers={"content-type": "application/json", **headers},
                timeout=timeout,
            ) as response:
                if response.status_code != 200:
                    text = (await response.aread()).decode(errors="replace")
                    raise failure(response.status_code, text, _retry_after(response.headers))
                async for data in _event_data(response.aiter_bytes()):
                    if data != b"[DONE]":
                        yield json.loads(data.decode(errors="replace"), strict=False)
        except httpx.ReadTimeout as error:
            reason = tr("the model was silent for {seconds:.0f} seconds", seconds=self._silence)
            raise ModelError(reason, may_pass=True) from error
        except (httpx.LocalProtocolError, UnicodeEncodeError):
            raise ModelError("the model's key has a character that cannot be sent") from None
        except httpx.HTTPError as error:
            reason = "the model's server cannot be reached"
            raise ModelError(reason, f"{self._url}: {error!r}", may_pass=True) from error

    async def close(self) -> None:
        await self._client.aclose()


def failure(status: int, body: str, wait: float | None = None) -> ModelError:
    detail = f"HTTP {status} {' '.join(body.split())[:400]}"
    if status == 402 or _NO_CREDIT.search(body):
        return ModelError("the model's account has run out of credit", detail)
    if status in (401, 403):
        return ModelError("the model's server refused the key", detail)
    if status == 413 or (status in (400, 500) and _TOO_LONG.search(body)):
        return ContextTooLong(detail)
    if status in (404, 500) and re.search(r"(?i)image|vision|multimodal", body):
        return BadRequest("the model's server refused the request", detail)
    if status == 404:
        return ModelError("the server does not know the model or address in the settings", detail)
    if status == 429:
        return ModelError("the model's rate limit was reached", detail, may_pass=True, wait=wait)
    if status in (408, 409) or status >= 500:
        return ModelError("the model's server is in trouble", detail, may_pass=True, wait=wait)
    return BadRequest("the model's server refused the request", detail)


def unfinished() -> ModelError:
    return ModelError("the model's answer broke off", may_pass=True)


@contextmanager
def expecting_format() -> Iterator[None]:
    """Around code that reads events, which a server is free to send in any shape."""
    try:
        yield
    except (ValueError, KeyError, TypeError, AttributeError, IndexError) as error:
        reason = "the model's server sent something unreadable"
        raise ModelError(reason, repr(error), may_pass=True) from error


async def _event_data(chunks: AsyncIterator[bytes]) -> AsyncIterator[bytes]:
    """Splits bytes, not text: U+2028 and its like may stand raw inside the JSON."""
    rest = b""
    async for chunk in chunks:
        *lines, rest = (rest + chunk).split(b"\n")
        for line in lines:
            if line.startswith(b"data:") and (data := line[5:].strip()):
                yield data
    if rest.startswith(b"data:"):
        yield rest[5:].strip()


def _retry_after(headers: httpx.Headers) -> float | None:
    from email.utils import parsedate_to_datetime

    value = headers.get("retry-after", "")
    readings: tuple[Callable[[], float], ...] = (
        lambda: float(headers.get("retry-after-ms", "")) / 1000,
        lambda: float(value),
        lambda: parsedate_to_datetime(value).timestamp() - time.time(),
    )
    for read in readings:
        try:
            seconds = read()
        except ValueError:
            continue
        if math.isfinite(seconds):
            return max(seconds, 0)
    return None
