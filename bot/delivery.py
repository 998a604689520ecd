"""Drains the outbox, in order, for as long as it takes."""

import asyncio
import logging
from collections import defaultdict
from contextlib import suppress
from functools import partial

from bot.chat import topics
from bot.events import load_outgoing
from bot.lanes import patiently
from bot.services import Services
from channels.base import Channel, ChatId, MessageId, Misplaced, Rejected, SendError, Unreachable
from state.queues import OutboxItem

log = logging.getLogger(__name__)

_LONGEST_WAIT = 5.0


class Delivery:
    def __init__(self, services: Services, channel: Channel) -> None:
        self._services, self._outbox, self._channel = services, services.store.outbox, channel
        self._failures: dict[str, int] = defaultdict(int)
        self._unreachable: dict[str, asyncio.Event] = {}

    def heard_from_owner(self) -> None:
        """Whoever writes has unblocked the bot."""
        while self._unreachable:
            self._unreachable.popitem()[1].set()

    async def step(self, chat: str) -> bool:
        item = self._outbox.oldest(chat)
        if item is None:
            return False
        try:
            await self._deliver(item, ChatId(item.thread or chat))
        except Rejected as error:
            log.warning("A message to %s was refused for good (%s).", chat, error)
            self._outbox.fail(item)
        except SendError as error:
            await self._wait_out(chat, error)
        else:
            self._outbox.finish(item)
            self._failures.pop(chat, None)
        return True

    async def _deliver(self, item: OutboxItem, chat: ChatId) -> None:
        message = load_outgoing(item.payload)
        if item.is_edit and item.tag:
            for where, copy in self._outbox.tagged(item.tag):
                with suppress(Rejected):  # The person has deleted it.
                    await self._channel.edit(ChatId(where), MessageId(copy), message)
            return
        sent_to = item.chat if chat == item.thread else chat
        try:
            async for part in self._channel.send(chat, message, skip=item.parts_sent):
                await patiently(partial(self._outbox.part_sent, item, sent_to, part))
        except Misplaced as error:
            topics.divert(self._services, item.chat, error)
            await self._deliver(self._outbox.oldest(item.chat) or item, error.instead)

    async def _wait_out(self, chat: str, error: SendError) -> None:
        self._failures[chat] += 1
        if self._failures[chat] == 1:
            log.warning("A message to %s waits: %s", chat, error)
        backoff = min(0.125 * 2 ** min(self._failures[chat], 10), _LONGEST_WAIT)
        woken = asyncio.Event()
        if isinstance(error, Unreachable):
            self._unreachable[chat] = woken
        with suppress(TimeoutError):
            await asyncio.wait_for(woken.wait(), error.retry_after or backoff)
