"""Drains the outbox, in order, for as long as it takes."""

import asyncio
import logging
from collections import defaultdict
from collections.abc import Coroutine
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from bot.core.channels import Channels
from bot.core.topics import Topics
from bot.models.base import well_formed
from bot.support.waits import until_stored
from channels.base import (
    Channel,
    ChatId,
    Deletes,
    Edits,
    MessageId,
    Misplaced,
    Outgoing,
    Rejected,
    SendError,
    Unreachable,
)
from state import payloads
from state.queues import OutboxItem
from state.store import Store

log = logging.getLogger(__name__)

_LONGEST_WAIT = 5.0
_LAST_SEND = 3.0
"""A stop waits so many seconds for a send that is under way."""
_LONGEST_KEPT = 200_000


class Delivery:
    def __init__(self, store: Store, channels: Channels, topics: Topics) -> None:
        self._store = store
        self._outbox = store.outbox
        self._channels = channels
        self._topics = topics
        self._failures: dict[str, int] = defaultdict(int)
        self._unreachable: dict[str, asyncio.Event] = {}

    def heard_from_owner(self) -> None:
        """Whoever writes has unblocked the bot."""
        while self._unreachable:
            self._unreachable.popitem()[1].set()

    async def step(self, chat: str) -> bool:
        item = self._outbox.oldest(chat)
        channel = self._channels.channel(chat)
        if item is None or channel is None:
            return False
        if self._topics.messenger.hold_if_quiet(item):
            return True
        try:
            await _unbroken(self._deliver_and_finish(channel, item, ChatId(item.thread or chat)))
        except Rejected as error:
            log.warning("A message to %s was refused for good (%s).", chat, error)
            self._outbox.fail(item)
        except SendError as error:
            await self._wait_out(chat, error)
        else:
            self._failures.pop(chat, None)
        return True

    async def _deliver_and_finish(self, channel: Channel, item: OutboxItem, chat: ChatId) -> None:
        await self._deliver(channel, item, chat)
        await until_stored(partial(self._outbox.finish, item))

    async def _deliver(self, channel: Channel, item: OutboxItem, chat: ChatId) -> None:
        if item.deletes:
            if isinstance(channel, Deletes):
                with suppress(Rejected):  # The person has deleted it, or it has become too old.
                    await channel.delete(chat, MessageId(item.deletes))
            return
        message = payloads.load(item.payload, Outgoing)
        if item.is_edit and item.tag:
            for where, copy in self._outbox.tagged(item.tag):
                own = self._channels.channel(where)
                if isinstance(own, Edits):
                    with suppress(Rejected):  # The person has deleted it.
                        await own.edit(ChatId(where), MessageId(copy), message)
                    await until_stored(
                        partial(self._store.shown.edit, where, copy, _words(message))
                    )
            if isinstance(channel, Edits):
                return
        if item.is_edit:
            message = replace(message, text=message.outcome or message.text, outcome="")
        sent_to = item.chat if chat == item.thread else chat
        try:
            async for part in channel.send(chat, message, skip=item.parts_sent):
                words = _words(message) if isinstance(channel, Deletes) else None
                await until_stored(partial(self._note_sent, item, sent_to, part, words))
        except Misplaced as error:
            self._topics.divert(item.chat, error)
            await self._deliver(channel, self._outbox.oldest(item.chat) or item, error.instead)

    def _note_sent(self, item: OutboxItem, chat: str, part: str, words: str | None) -> None:
        with self._store.db.transaction():
            now = self._topics.clock.time()
            self._outbox.part_sent(item, chat, part, now)
            if words is not None:
                self._store.shown.add(chat, part, item.source, words, now)

    async def _wait_out(self, chat: str, error: SendError) -> None:
        self._failures[chat] += 1
        if self._failures[chat] == 1:
            log.warning("A message to %s waits: %s", chat, error)
        backoff = min(0.125 * 2 ** min(self._failures[chat], 10), _LONGEST_WAIT)
        woken = asyncio.Event()
        if isinstance(error, Unreachable):
            self._unreachable[chat] = woken
        with suppress(TimeoutError):
            async with asyncio.timeout(error.retry_after or backoff):
                await woken.wait()


async def _unbroken(send: Coroutine[object, object, None]) -> None:
    """A send that a stop breaks off may have arrived, and would then be sent a second time."""
    task = asyncio.create_task(send)
    try:
        await asyncio.shield(task)
    except asyncio.CancelledError:
        with suppress(SendError, Rejected, TimeoutError):
            await asyncio.wait_for(task, _LAST_SEND)
        raise


def _words(message: Outgoing) -> str:
    labels = [button.label for button in message.buttons]
    if message.file.endswith((".txt", ".md", ".csv")):
        with suppress(OSError), Path(message.file).open(errors="replace") as file:
            labels.append(file.read(_LONGEST_KEPT))
    return well_formed("\n".join([message.text, message.outcome, Path(message.file).name, *labels]))
