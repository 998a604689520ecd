"""Takes an inbox item through its turn."""

import asyncio
import logging
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager, nullcontext
from dataclasses import dataclass, replace
from functools import partial

from bot.core import failures, phrases
from bot.core.feature import Work
from bot.core.inbox_items import Event, Lane, Wake, load_event
from bot.core.messenger import RADA, Messenger, answering, answering_in, unprompted
from bot.core.received import Received, bare
from bot.core.topics import Topics
from bot.home.home import Home
from bot.models.base import ModelError
from bot.runtime.addressee import Addressees
from bot.runtime.attachments import Fetcher, fetch
from bot.runtime.dispatcher import Dispatcher
from bot.runtime.gatherer import Gatherer
from bot.runtime.outages import Outages
from bot.support.languages import phrase, tr
from bot.support.waits import cancel_on, is_passing, until_stored
from channels.base import (
    ChatId,
    Downloads,
    Exposed,
    HasGroups,
    Incoming,
    SendError,
    ShowsProgress,
    Tap,
)
from state.db import Unavailable
from state.queues import InboxItem
from state.store import Store
from workspaces.text import FileError

log = logging.getLogger(__name__)
_TURN_FAILED = phrase(
    "Something went wrong in Rada, and your message is kept; run/logs/rada.log says more."
)
_SEND_AGAIN = phrase("Then send your message again.")


@dataclass(eq=False, repr=False)
class Workers:
    home: Home
    store: Store
    messenger: Messenger
    topics: Topics
    addressees: Addressees
    dispatcher: Dispatcher
    gatherer: Gatherer
    outages: Outages
    work: Callable[[int], Work]
    waits_for_model: bool
    failures: int = 0

    def __post_init__(self) -> None:
        self._stops: dict[str, asyncio.Event] = {}
        self._answering: dict[str, tuple[InboxItem, Incoming, Work]] = {}
        self._interrupted: set[str] = set()
        self._opening = asyncio.Lock()

    def is_busy(self, lane: str) -> bool:
        return lane in self._stops

    def stop(self, lane: str) -> None:
        if stop := self._stops.get(lane):
            stop.set()

    def stop_marked_tasks(self) -> None:
        """A task is stopped by a mark in the database, since another process may set it."""
        for lane in self._stops:
            item = self.store.inbox.oldest(lane) if Lane.parse(lane).task else None
            if item and item.stopped:
                self.stop(lane)

    def notice_arrival(self, lane: str) -> None:
        """Gives up an answer that is not done, if the rest of its question has just come."""
        if lane in self._answering:
            item, message, work = self._answering[lane]
            if work.is_untouched and self.gatherer.is_continued(item, message):
                self._interrupted.add(lane)
                self.stop(lane)

    async def step(self, lane: str) -> bool:
        item = self.store.inbox.oldest(lane)
        if item is None:
            return self.outages.release_if_due(lane)
        self.store.db.require_writable()
        event = load_event(item.payload)
        unprompted.set(isinstance(event, Wake) and event.is_unprompted)
        answering_in.set("" if isinstance(event, Wake) else event.thread)
        answering.set((event.first_key or event.key) if isinstance(event, Incoming) else "")
        stop = self._stops[lane] = asyncio.Event()
        if item.stopped:
            stop.set()
        try:
            work = self.work(item.turn) if item.turn else await self._begin(item, event, stop)
            if work:
                await self._carry_out(item, event, work, stop)
        except SendError as error:  # Nothing has been done, and the item keeps its place.
            await asyncio.sleep(error.retry_after or 2)
        except FileError as error:
            problem = phrases.file_broken(error)
            self._fail(item, event, f"{problem} {_SEND_AGAIN()}")
        except ModelError as error:
            self._fail(item, event, failures.notice(self.home, error))
        except Exception as error:
            if is_passing(error):
                raise  # The item is not at fault, and keeps its place.
            log.exception("A turn failed in %s.", lane)
            self._fail(item, event, _TURN_FAILED())
        finally:
            del self._stops[lane]
            self._answering.pop(lane, None)
            self._interrupted.discard(lane)
        return True

    async def _begin(self, item: InboxItem, event: Event, stop: asyncio.Event) -> Work | None:
        """Gives None if the item needs no model and is finished, or has earlier turns before it."""
        if isinstance(event, Incoming):
            return await self._begin_message(item, event, stop)
        if isinstance(event, Tap) and not item.stopped:
            await self.dispatcher.prepare_tap(event)
        route = partial(self.dispatcher.route, event, item.stopped)
        return await self._open_in_order(event, [item], route)

    async def _begin_message(
        self, item: InboxItem, message: Incoming, stop: asyncio.Event
    ) -> Work | None:
        if not await self._is_private(message.chat):
            self.store.inbox.finish(item)
            return None
        gathered = await self.gatherer.first_message(item, message, stop)
        (message,) = gathered.messages
        addressee = await self.addressees.decide(message)
        batch = [bare(message)]
        if addressee.persona:
            await self.dispatcher.prepare_message(message, addressee)
            await self.gatherer.add_followers(gathered, addressee.persona, stop)
            answering_in.set(gathered.messages[-1].thread)
            batch = [await self._fetch(one, addressee.persona, stop) for one in gathered.messages]

        def route() -> int | None:
            self.addressees.forget(message.chat)
            return self.dispatcher.route_messages(batch, addressee)

        return await self._open_in_order(message, gathered.items, route)

    async def _is_private(self, chat: ChatId) -> bool:
        """If it is not, the person is told so elsewhere."""
        channel = self.topics.channels.channel(chat)
        try:
            if isinstance(channel, HasGroups):
                await channel.require_privacy(chat)
        except Exposed as error:
            self.topics.divert(chat, error)
            return False
        return True

    async def _open_in_order(
        self, event: Event, items: list[InboxItem], route: Callable[[], int | None]
    ) -> Work | None:
        # One at a time, so that in a crowd each request leaves while the next is being made.
        async with self._opening:
            if len(self.store.inbox.lanes()) > 1:
                await asyncio.sleep(0.001)
            await until_stored(self.store.db.require_writable)
            return self._open(event, items, route)

    def _open(
        self, event: Event, items: list[InboxItem], route: Callable[[], int | None]
    ) -> Work | None:
        with self.home.reading_once(), self.store.db.transaction():
            number = route()
            for done in items[1:] if number else items:
                self.store.inbox.finish(done)
            if number is None:
                return None
            self.store.inbox.begin(items[0], number)
            work = self.work(number)
            self.store.inbox.supersede(work.conversation.id)
            if work.conversation.background:
                return work
            chat = event.chat
            persona = work.conversation.persona
            if isinstance(event, Incoming) and self.gatherer.has_more_for(persona, items[-1], chat):
                self.outages.step_back(chat, items[0])
                return None
            return None if self.outages.retry_now(chat) else work

    async def _fetch(self, message: Incoming, persona: str, stop: asyncio.Event) -> Received:
        channel = self.topics.channels.channel(message.chat)
        if not message.files:
            return bare(message)
        if not isinstance(channel, Downloads):
            return replace(bare(message), problems=[tr("I cannot take files on this channel.")])
        async with self._progress(message.chat, RADA, str):
            model = self.home.model_for(self.home.role(persona))
            fetcher = Fetcher(self.home, self.messenger, self.dispatcher.registry, channel, model)
            received = await cancel_on(stop, fetch(fetcher, message))
        return received or bare(message)

    async def _carry_out(
        self, item: InboxItem, event: Event, work: Work, stop: asyncio.Event
    ) -> None:
        chat = event.chat
        is_chat = not work.conversation.background
        answering.set(self.store.conversations.newest_message(work.conversation.id))
        # What a tap has approved needs no model, and so does not wait for one.
        can_wait = (
            is_chat and not stop.is_set() and not self.store.approvals.decided(item.turn or 0)
        )
        if can_wait and self.outages.must_wait(chat, work.model):
            self.store.inbox.defer(item)
        else:
            if isinstance(event, Incoming) and not stop.is_set():
                self._answering[chat] = (item, event, work)
                self.notice_arrival(chat)
            async with self._progress(chat, work.title, work.draft) if is_chat else nullcontext():
                await work.run(stop)
                await until_stored(self.store.db.require_writable)
            if work.is_passed:
                return
            with self.store.db.transaction():
                if not (is_chat and self._put_off(item, chat, work)):
                    if work.error:
                        self.failures += 1
                    work.settle()
                    self.store.inbox.finish(item)
                    self.outages.turn_ended(chat)
        # The answer is stored, so its sending need not wait for the log.
        await asyncio.sleep(0)
        try:
            self.store.conversations.write_log(work.conversation.id)
        except (OSError, Unavailable) as error:
            log.warning("The log of %s will be written later: %s", work.conversation.id, error)

    def _put_off(self, item: InboxItem, chat: str, work: Work) -> bool:
        if chat in self._interrupted and work.is_untouched:
            self.outages.step_back(chat, item)
            return True
        if work.error is None or not self.waits_for_model:
            return False
        work.pause()
        return self.outages.defer(chat, item, work.model, work.error)

    def _progress(
        self, chat: str, speaker: str, text: Callable[[], str]
    ) -> AbstractAsyncContextManager[None]:
        channel = self.topics.channels.channel(chat)
        if isinstance(channel, ShowsProgress):
            return channel.progress(ChatId(answering_in.get() or chat), speaker, text)
        return nullcontext()

    def _fail(self, item: InboxItem, event: Event, text: str) -> None:
        self.failures += 1
        with self.store.db.transaction():
            self.store.inbox.fail(item)
            self.outages.turn_ended(event.chat)
            if isinstance(event, Wake) and event.cause != "task":
                self.messenger.say_once(event.chat, f"heartbeat:{event.persona}", text)
            else:
                self.messenger.say(event.chat, text)
