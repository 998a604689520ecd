"""The typing sign and the growing answer: a draft where the chat has those, else a preview."""

import asyncio
import secrets
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress

from channels.base import ChatId, Rejected, SendError
from channels.telegram.api import BadToken, BotApi
from channels.telegram.chats import Owners, address, is_group, require_privacy
from channels.telegram.previews import Previews
from channels.telegram.split import Part

_LOOK_EVERY = 0.1
_TYPING_EVERY = 4.0  # The sign lasts 5 seconds.
_DRAFT_EVERY = 0.8  # Telegram allows about 40 drafts in 30 seconds,
_DRAFT_RENEWAL = 20.0  # and shows each for 30.
_EDIT_EVERY = 3.5  # A group takes 20 messages a minute.


class Progress:
    def __init__(
        self,
        api: BotApi,
        previews: Previews,
        owners: Owners,
        chat: ChatId,
        parts: Callable[[], list[Part]],
    ) -> None:
        self._api = api
        self._previews = previews
        self._owners = owners
        self._chat = chat
        self._parts = parts
        self._has_drafts = not is_group(chat)
        self._first_draft_id = 1 + secrets.randbelow(2**30)
        self._shown: Part | None = None
        self._typing_at = self._draft_at = self._shown_at = 0.0
        self.finished = asyncio.Event()

    async def run(self) -> None:
        """Ends after the call in flight, so that no draft can arrive behind the answer."""
        while True:
            with suppress(TimeoutError):
                async with asyncio.timeout(_LOOK_EVERY):
                    await self.finished.wait()
            if self.finished.is_set():
                return
            now = time.monotonic()
            if now >= self._typing_at:
                typing = self._api.call("sendChatAction", 2, action="typing", **address(self._chat))
                self._typing_at = now + _TYPING_EVERY + await _wait_after(typing)
            elif now >= self._draft_at and (parts := self._parts()):
                pause = await _wait_after(self._show(parts, now))
                self._draft_at = now + pause + (_DRAFT_EVERY if self._has_drafts else _EDIT_EVERY)

    async def _show(self, parts: list[Part], now: float) -> None:
        """A text past one message's length goes on in a new draft."""
        part = parts[-1]
        has_lapsed = self._has_drafts and now >= self._shown_at + _DRAFT_RENEWAL
        if part == self._shown and not has_lapsed:
            return
        self._shown = part
        self._shown_at = now
        if self._has_drafts:
            draft = {"draft_id": self._first_draft_id + len(parts), "can_stop": True}
            with suppress(Rejected, BadToken):  # A server without the method answers 404.
                fields = {**address(self._chat), **draft, **part.fields()}
                await self._api.call("sendMessageDraft", 2, **fields)
                return
            self._has_drafts = False
        await require_privacy(self._api, self._chat, self._owners)
        await self._previews.show(self._chat, part)


async def _wait_after(call: Awaitable[object]) -> float:
    """Says how much longer to wait before the next such call."""
    try:
        await call
    except SendError as error:
        return error.retry_after or 5
    except Rejected:
        return 5
    return 0
