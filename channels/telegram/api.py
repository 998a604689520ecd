"""python-telegram-bot's Bot, with its errors turned into the channel's own in one place."""

import asyncio
import re
import sys
import warnings
from collections.abc import Awaitable
from contextlib import nullcontext
from datetime import timedelta
from importlib import import_module
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import quote

import httpx

from channels.base import ChannelError, NotShared, Rejected, SendError, Unreachable
from channels.telegram.settings import TOKEN
from common.text import Text

T = TypeVar("T")
_BLOCKED_WAIT = 600.0
# The library loads these whenever they are installed, for Passport and for pytz's zones.
# Rada uses neither, and they weigh 8 MiB.
_UNUSED_EXTRAS = ("cryptography", "pytz")

# Calls go out untyped on purpose: one update of a new shape must not fail its whole batch.
warnings.filterwarnings("ignore", "Please use 'Bot")
warnings.filterwarnings("ignore", ".*retry_after")


class Conflict(SendError):
    """Something else takes this bot's updates. The message says what, and the fix."""


class BadToken(ChannelError, SendError):
    pass


class BotApi:
    def __init__(self, token: str, url: str, transport: httpx.AsyncBaseTransport) -> None:
        if not re.fullmatch(r"\d+:[\w-]+", token, re.ASCII):
            raise BadToken(
                f"{TOKEN} is not a bot's token. Copy all of it from @BotFather: 123456:AB…"
            )
        # Imported here, since the terminal chat never needs it.
        from telegram import Bot
        from telegram.request import HTTPXRequest

        # httpx's pool takes time that grows with the square of its connections.
        self._slots = asyncio.Semaphore(6)
        self.bot_id = token.partition(":")[0]
        self.is_own_server = httpx.URL(url).host != "api.telegram.org"
        self._files = f"{url}/file/bot{token}"
        self._request = HTTPXRequest(httpx_kwargs={"transport": transport})
        self._bot = Bot(
            token, f"{url}/bot", request=self._request, get_updates_request=self._request
        )

    async def call(self, method: str, patience: float = 20, **parameters: object) -> Any:
        """Tries once, for `patience` seconds of silence. Raises SendError or Rejected."""
        async with nullcontext() if method == "getUpdates" else self._slots:
            return await self._ask(
                self._bot.do_api_request(method, parameters, read_timeout=patience)
            )

    async def download(self, file_path: str) -> bytes:
        """A server that runs with `--local` gives a path on its own disk, and serves no file."""
        path = Path(file_path)
        if self.is_own_server and path.is_absolute():
            try:
                return await asyncio.to_thread(path.read_bytes)
            except OSError:
                # The rest of the path holds the token.
                raise NotShared(str(path.parent).partition(f"/{self.bot_id}")[0]) from None
        try:
            url = f"{self._files}/{quote(file_path)}"
            return await self._ask(self._request.retrieve(url, read_timeout=60))
        except BadToken:  # The library takes every 404 for one.
            raise Rejected("the server does not have the file") from None

    async def _ask(self, request: Awaitable[T]) -> T:
        from telegram import error

        try:
            return await request
        except error.RetryAfter as failure:
            wait = failure.retry_after
            seconds = wait.total_seconds() if isinstance(wait, timedelta) else wait
            raise SendError(Text("Telegram asks for a pause"), seconds) from None
        except error.InvalidToken:
            raise BadToken(
                "Telegram refuses the token in TELEGRAM_BOT_TOKEN. "
                "Ask @BotFather for the current one (/token), then run `rada pair`."
            ) from None
        except error.Conflict as failure:
            raise Conflict(explain_conflict("webhook" in failure.message.lower())) from None
        except error.Forbidden as failure:
            raise Unreachable(failure.message, _BLOCKED_WAIT) from None
        except error.BadRequest as failure:
            if "chat not found" in failure.message.lower():
                raise Unreachable(failure.message, _BLOCKED_WAIT) from None
            raise Rejected(failure.message) from None
        except error.ChatMigrated as failure:
            raise Rejected(failure.message) from None
        except error.TelegramError as failure:
            raise SendError(f"Telegram cannot be reached ({failure.message[:200]})") from None

    async def aclose(self) -> None:
        await self._request.shutdown()


def explain_conflict(is_webhook: bool) -> str:
    if is_webhook:
        return (
            "This bot has a webhook set, so Telegram sends its messages elsewhere. "
            "Run `rada pair` to remove the webhook, or give Rada a bot of its own."
        )
    return (
        "Another program is polling with this bot's token. "
        "Stop the other one, or give Rada a bot of its own."
    )


def import_library() -> None:
    """Imports the library without its extras. No other thread may be importing meanwhile."""
    hidden = [name for name in _UNUSED_EXTRAS if name not in sys.modules]
    for name in hidden:
        sys.modules[name] = None  # type: ignore[assignment]
    try:
        import_module("telegram")
    finally:
        for name in hidden:
            del sys.modules[name]
