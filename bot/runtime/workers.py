"""Takes an inbox item through its turn."""

import asyncio
import logging
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager, nullcontext
from dataclasses import dataclass, replace

from bot.core import failures, phrases
from bot.core.feature import Work
from bot.core.inbox_items import TASK_LANE, Event, Wake, load_event
from bot.core.messenger import RADA, Messenger, answering_in, unprompted
from bot.core.received import Received, bare
from bot.core.topics import Topics
from bot.home.home import Home
from bot.models.base import ModelError
from bot.runtime.attachments import Fetcher, fetch
from bot.runtime.dispatcher import Dispatcher
from bot.runtime.gatherer import Gatherer
from bot.runtime.outages import Outages
from bot.support.languages import phrase, tr
from bot.support.waits import cancel_on, is_passing, until_stored
from channels.base import ChatId, Downloads, Exposed, HasGroups, Incoming, SendError, ShowsProgress
from state.db import Unavailable
from state.queues import InboxItem
from state.store import Store
from workspaces.text import FileError

log = logging.getLogger(__name__)
_TURN_FAILED = phrase(
    "Something went wrong in Rada, and your message is kept; run/logs/rada.log says more."
)
_SEND_AGAIN = phrase("Then send your message again.")


@dataclass
class Workers:
    home: Home
    store: Store
    messenger: Messenger
    topics: Topics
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
        for lane in filter(lambda lane: TASK_LANE in lane, self._stops):
            if (item := self.store.inbox.oldest(lane)) and item.stopped:
                self.stop(lane)

    def notice_arrival(self, lane: str) -> None:
        """Gives up an answer that is not done, if the rest of its question has just come."""
        if lane in self._answering:
            item, message, work = self._answering[lane]
            if work.is_untouched and self.gatherer.is_continued(item, message):
                self._interrupted.add(lane)
                self.stop(lane)

    async def step(self, lane: str) -> bool:
        if (item := self.store.inbox.oldest(lane)) is None:
            return self.outages.release_if_due(lane)
        self.store.db.require_writable()
        event = load_event(item.payload)
        unprompted.set(isinstance(event, Wake) and event.cause in ("heartbeat", "job"))
        answering_in.set("" if isinstance(event, Wake) else event.thread)
        stop = self._stops[lane] = asyncio.Event()
        if item.stopped:
            stop.set()
        try:
            if work := self.work(item.turn) if item.turn else await self._begin(item, event, stop):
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
        """None if the item needs no model and is finished, or has earlier turns before it."""
        items, batch = [item], []
        if isinstance(event, Incoming):
            try:
                if isinstance(channel := self.topics.channels.channel(event.chat), HasGroups):
                    await channel.require_privacy(event.chat)
            except Exposed as error:
                self.topics.divert(event.chat, error)
                self.store.inbox.finish(item)
                return None
        if isinstance(event, Incoming) or not item.stopped:
            await self.dispatcher.prepare(event)
        if isinstance(event, Incoming):
            items, messages = await self.gatherer.gather(item, event, stop)
            answering_in.set(messages[-1].thread)
            batch = [await self._fetch(message, stop) for message in messages]
        # One at a time, so that in a crowd each request leaves while the next is being made.
        async with self._opening:
            if len(self.store.inbox.lanes()) > 1:
                await asyncio.sleep(0.001)
            await until_stored(self.store.db.require_writable)
            return self._open(event, items, batch)

    def _open(self, event: Event, items: list[InboxItem], batch: list[Received]) -> Work | None:
        with self.home.reading_once(), self.store.db.transaction():
            number = self.dispatcher.route(event, batch, items[0].stopped)
            for done in items[1:] if number else items:
                self.store.inbox.finish(done)
            if number is None:
                return None
            self.store.inbox.begin(items[0], number)
            work = self.work(number)
            self.store.inbox.supersede(work.conversation.id)
            if work.conversation.background:
                return work
            chat, persona = event.chat, work.conversation.persona
            if isinstance(event, Incoming) and self.gatherer.has_more_for(persona, items[-1], chat):
                self.outages.step_back(chat, items[0])
                return None
            return None if self.outages.retry_now(chat) else work

    async def _fetch(self, message: Incoming, stop: asyncio.Event) -> Received:
        channel = self.topics.channels.channel(message.chat)
        if not message.files:
            return bare(message)
        if not isinstance(channel, Downloads):
            return replace(bare(message), problems=[tr("I cannot take files on this channel.")])
        async with self._progress(message.chat, RADA, str):
            model = self.home.model_for(self.home.role(self.dispatcher.reader_of(message)))
            fetcher = Fetcher(self.home, self.messenger, self.dispatcher.registry, channel, model)
            received = await cancel_on(stop, fetch(fetcher, message))
        return received or bare(message)

    async def _carry_out(
        self, item: InboxItem, event: Event, work: Work, stop: asyncio.Event
    ) -> None:
        chat, is_chat = event.chat, not work.conversation.background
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
            with self.store.db.transaction():
                if not (is_chat and self._put_off(item, chat, work)):
                    self.failures += work.error is not None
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
        if isinstance(channel := self.topics.channels.channel(chat), ShowsProgress):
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
