"""Where there are no drafts, an answer grows in a real message, which the next one takes over."""

import asyncio
from collections import defaultdict
from contextlib import suppress
from typing import Protocol

from channels.base import ChatId, Rejected
from channels.telegram.api import BotApi
from channels.telegram.chats import address, number_of
from channels.telegram.split import Part

# Telegram fetches an address to preview it, which would carry data out with no tap.
NO_LINK_PREVIEW = {"is_disabled": True}


class Numbers(Protocol):
    """They outlast a crash, so that no half answer is left standing."""

    def get(self, key: str) -> int: ...

    def set(self, key: str, number: int) -> None: ...


class Previews:
    def __init__(self, api: BotApi, numbers: Numbers) -> None:
        self._api = api
        self._numbers = numbers
        self.locks: dict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    def of(self, chat: ChatId) -> int:
        """Gives the message's number, or 0."""
        return self._numbers.get(f"{self._api.bot_id}:{chat}")

    def set(self, chat: ChatId, number: int) -> None:
        self._numbers.set(f"{self._api.bot_id}:{chat}", number)

    async def show(self, chat: ChatId, part: Part) -> None:
        fields = {**part.fields(), "link_preview_options": NO_LINK_PREVIEW}
        async with self.locks[chat]:
            if number := self.of(chat):
                where = {"chat_id": number_of(chat), "message_id": number}
                await self._api.call("editMessageText", 10, **where, **fields)
            else:
                sent = await self._api.call("sendMessage", 10, **address(chat), **fields)
                self.set(chat, sent["message_id"])

    async def remove(self, chat: ChatId) -> None:
        if number := self.of(chat):
            with suppress(Rejected):
                await self._api.call("deleteMessage", chat_id=number_of(chat), message_id=number)
            self.set(chat, 0)
