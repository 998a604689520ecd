"""The typing sign and the streamed draft. Both lapse by themselves, so a crash leaves nothing."""

import asyncio
import secrets
import time
from collections.abc import Callable
from contextlib import suppress

from channels.base import Rejected, SendError
from channels.telegram.api import BotApi
from channels.telegram.split import Part

_LOOK_EVERY = 0.1
_TYPING_EVERY = 4.0  # The sign lasts 5 seconds.
_DRAFT_EVERY = 0.8  # Telegram allows about 40 drafts in 30 seconds,
_DRAFT_RENEWAL = 20.0  # and shows each for 30.


class Progress:
    def __init__(self, api: BotApi, chat: int, parts: Callable[[], list[Part]]) -> None:
        self._api, self._chat, self._parts = api, chat, parts
        self._first_draft_id = 1 + secrets.randbelow(2**30)
        self._shown: Part | None = None
        self._typing_at = self._draft_at = self._shown_at = 0.0
        self.finished = asyncio.Event()

    async def run(self) -> None:
        """Ends after the call in flight, so that no draft can arrive behind the answer."""
        while True:
            with suppress(TimeoutError):
                await asyncio.wait_for(self.finished.wait(), _LOOK_EVERY)
            if self.finished.is_set():
                return
            now = time.monotonic()
            if now >= self._typing_at:
                self._typing_at = now + _TYPING_EVERY
                self._typing_at += await self._try("sendChatAction", action="typing")
            elif now >= self._draft_at and (parts := self._parts()):
                self._draft_at = now + _DRAFT_EVERY
                self._draft_at += await self._draft(parts, now)

    async def _draft(self, parts: list[Part], now: float) -> float:
        """A text past one message's length goes on in a new draft."""
        part = parts[-1]
        if part == self._shown and now < self._shown_at + _DRAFT_RENEWAL:
            return 0
        self._shown, self._shown_at = part, now
        draft_id = self._first_draft_id + len(parts)
        return await self._try(
            "sendMessageDraft", draft_id=draft_id, can_stop=True, **part.fields()
        )

    async def _try(self, method: str, **parameters: object) -> float:
        """Returns how much longer to wait before the next such call."""
        try:
            await self._api.call(method, patience=2, chat_id=self._chat, **parameters)
        except SendError as error:
            return error.retry_after or 5
        except Rejected:
            return 5
        return 0
