"""One streamed request to a model's server, with every failure as a ModelError."""

import asyncio
import json
import re
from collections.abc import AsyncIterator, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, Protocol

import httpx

from bot.home.model_settings import ModelSettings
from bot.models.base import Abandoned, ModelError, OnText, Request, Usage
from bot.models.errors import expecting_format, failure, failure_in_stream, unfinished
from bot.support.net import http_client
from bot.support.proxies import BadProxy
from common.text import Text, text_of

DONE = {"type": "done"}
"""This event stands for `data: [DONE]`."""

_HOSTED_SILENCE = 90.0
# A model on one's own machine can take minutes to read a prompt, and any model to think unseen.
_LONG_SILENCE = 600.0
_AFTER_THE_END = 2.0


class Answer(Protocol):
    """An answer puts a reply together from its events."""

    text: str
    unseen: str
    """It is what has come besides the text: the reasoning, and the calls' arguments."""
    has_begun: bool
    is_complete: bool
    is_thinking: bool

    def add(self, event: dict[str, Any]) -> bool:
        """Says whether the event brought anything."""

    def usage(self) -> Usage | None: ...


@contextmanager
def billed(request: Request, answer: Answer, model: str) -> Iterator[None]:
    """Reports an answer that has begun, if the block fails or is cancelled."""
    try:
        yield
    except (ModelError, asyncio.CancelledError):
        if answer.has_begun and request.on_abandoned:
            request.on_abandoned(Abandoned(model, answer.text + answer.unseen, answer.usage()))
        raise


class Endpoint:
    def __init__(self, url: str, headers: Mapping[str, str], settings: ModelSettings) -> None:
        self._url = url
        self._headers = headers
        self._key_env = settings.key_env
        self._silence = _HOSTED_SILENCE if url.startswith("https:") else _LONG_SILENCE
        self._thinking_silence = _LONG_SILENCE
        if settings.timeout:
            self._silence = self._thinking_silence = settings.timeout.total_seconds()
        self._client = http_client()

    async def stream(self, body: Mapping[str, object], answer: Answer, on_text: OnText) -> None:
        """Returns once the answer is complete. The time-out counts its progress, not bytes."""
        try:
            async with asyncio.timeout(self._silence) as deadline:
                await self._read(body, answer, on_text, deadline)
        except TimeoutError:
            if not answer.is_complete:
                silence = self._allowed_silence(answer)
                reason = Text("the model was silent for {seconds:.0f} seconds", seconds=silence)
                raise ModelError(reason, may_pass=True, was_billed=bool(answer.text)) from None
        except ModelError:
            if not answer.is_complete:  # After that only the usage can be lost.
                raise
        except (httpx.LocalProtocolError, UnicodeEncodeError):
            raise ModelError(Text("the model's key has a character that cannot be sent")) from None
        except BadProxy as error:
            raise ModelError(
                Text("the model's server cannot be reached"), fix=text_of(error)
            ) from None
        except httpx.HTTPError as error:
            if not answer.is_complete:
                reason = Text("the model's server cannot be reached")
                detail = f"{self._url}: {error!r}"
                was_billed = bool(answer.text)
                raise ModelError(reason, detail, may_pass=True, was_billed=was_billed) from error
        if not answer.is_complete:
            raise unfinished()

    async def close(self) -> None:
        await self._client.aclose()

    async def _read(
        self, body: Mapping[str, object], answer: Answer, on_text: OnText, deadline: asyncio.Timeout
    ) -> None:
        async with self._client.stream(
            "POST",
            self._url,
            content=json.dumps(body, ensure_ascii=False).encode(errors="replace"),
            headers={"content-type": "application/json", **self._headers},
            timeout=httpx.Timeout(None, connect=10),
        ) as response:
            if response.status_code != 200:
                text = (await response.aread()).decode(errors="replace")
                raise failure(response.status_code, text, response.headers, self._key_env)
            with expecting_format():
                async for event in _events(response.aiter_bytes()):
                    error = event if event.get("object") == "error" else event.get("error")
                    if error:
                        raise failure_in_stream(error, self._key_env)
                    was_complete = answer.is_complete
                    if answer.add(event) and not was_complete:
                        answer.has_begun = True
                        now = asyncio.get_running_loop().time()
                        deadline.reschedule(now + self._allowed_silence(answer))
                        on_text(answer.text)

    def _allowed_silence(self, answer: Answer) -> float:
        if answer.is_complete:
            return _AFTER_THE_END  # Only the usage is still to come.
        return self._thinking_silence if answer.is_thinking else self._silence


async def _events(chunks: AsyncIterator[bytes]) -> AsyncIterator[dict[str, Any]]:
    """Yields each JSON object of a body: of server-sent events, of JSON lines, or the only one."""
    pending = ""
    async for line in _lines(chunks):
        if line.startswith((":", "event:", "id:", "retry:")):
            continue
        data = line.removeprefix("data:").strip()
        if data == "[DONE]" and not pending:
            yield DONE
        elif pending or re.match(r"[{<]|\[(?![A-Za-z])", data):  # Other words are keep-alives.
            pending += data
            try:
                value = json.loads(pending, strict=False)
            except ValueError:
                continue
            pending = ""
            for event in value if isinstance(value, list) else [value]:
                yield event
    if pending:
        raise ValueError(f"not JSON: {pending[:100]}")


async def _lines(chunks: AsyncIterator[bytes]) -> AsyncIterator[str]:
    """Splits bytes, not text: U+2028 and its like may stand raw inside the JSON."""
    rest = b""
    async for chunk in chunks:
        *lines, rest = re.split(rb"[\r\n]+", rest + chunk)
        for line in lines:
            yield line.decode("utf-8-sig", errors="replace")
    yield rest.decode("utf-8-sig", errors="replace")
