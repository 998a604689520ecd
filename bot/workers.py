"""Takes an inbox item through its turn."""

import asyncio
import logging
import sqlite3
from contextlib import nullcontext

from bot import failures, notices
from bot.chat import commands, routing, topics
from bot.council.sitting import Sitting
from bot.events import Event, Stop, Wake, load_event
from bot.home import COUNCIL
from bot.intake import fetching, gathering
from bot.intake.fetching import Received
from bot.lanes import unless
from bot.models.base import ModelError
from bot.outages import Outages
from bot.services import Services, answering_in, unprompted
from bot.turns import opening
from bot.turns.settling import settle
from bot.turns.turn import Failed, Outcome, Stopped, Turn
from channels.base import Channel, ChatId, Exposed, Incoming, SendError, Tap
from state.files import is_disk_trouble
from state.queues import InboxItem
from workspaces.text import FileError

log = logging.getLogger(__name__)


class Workers:
    def __init__(self, services: Services, channel: Channel, waits_for_model: bool) -> None:
        self._services, self._store, self._channel = services, services.store, channel
        self._stops: dict[str, asyncio.Event] = {}
        self._opening = asyncio.Lock()
        self._waits_for_model = waits_for_model
        self._answering: dict[str, tuple[InboxItem, Incoming, Turn]] = {}
        self._interrupted: set[str] = set()
        self.outages = Outages(services)
        self.failures = 0

    def is_busy(self, lane: str) -> bool:
        return lane in self._stops

    def stop(self, lane: str) -> None:
        if stop := self._stops.get(lane):
            stop.set()

    def notice_arrival(self, lane: str) -> None:
        """Gives up an answer that nobody has seen, if the rest of its question has just come."""
        if lane not in self._answering:
            return
        item, message, turn = self._answering[lane]
        if not turn.progress.model_calls and gathering.is_continued(self._services, item, message):
            self._interrupted.add(lane)
            self.stop(lane)

    async def step(self, lane: str) -> bool:
        item = self._store.inbox.oldest(lane)
        if item is None:
            return self.outages.release_if_due(lane)
        event = load_event(item.payload)
        unprompted.set(isinstance(event, Wake) and event.cause != "greeting")
        answering_in.set("" if isinstance(event, Wake) else event.thread)
        stop = self._stops[lane] = asyncio.Event()
        if item.stopped:
            stop.set()
        try:
            if work := self._work(item.turn) if item.turn else await self._begin(item, event, stop):
                await self._carry_out(item, event, work, stop)
        except SendError as error:  # Nothing has been done, and the item keeps its place.
            await asyncio.sleep(error.retry_after or 2)
        except FileError as error:
            problem = notices.FILE_BROKEN(problem=notices.code(error))
            self._fail(item, event, f"{problem} {notices.SEND_AGAIN()}")
        except ModelError as error:
            self._fail(item, event, failures.notice(self._services, error))
        except Exception as error:
            if is_disk_trouble(error):
                raise  # The item is not at fault, and keeps its place.
            log.exception("A turn failed in %s.", lane)
            self._fail(item, event, notices.TURN_FAILED())
        finally:
            del self._stops[lane]
            self._answering.pop(lane, None)
            self._interrupted.discard(lane)
        return True

    async def _begin(
        self, item: InboxItem, event: Event, stop: asyncio.Event
    ) -> Turn | Sitting | None:
        """None if the item needs no model and is finished, or has earlier turns before it."""
        services, items, batch = self._services, [item], []
        if isinstance(event, Incoming):
            try:
                await self._channel.require_privacy(event.chat)
            except Exposed as error:
                topics.divert(services, event.chat, error)
                self._store.inbox.finish(item)
                return None
            if (commands.command_of(event) or [""])[0] == "topics":
                await topics.create(services, self._channel, event.chat, event.sender)
            else:
                items, messages = await gathering.gather(services, item, event, stop)
                answering_in.set(messages[-1].thread)
                batch = [await self._fetch(message, stop) for message in messages]
        # One at a time, so that in a crowd each request leaves while the next is being made.
        async with self._opening:
            if len(self._store.inbox.lanes()) > 1:
                await asyncio.sleep(0.001)
            return self._open(event, items, batch)

    def _open(
        self, event: Event, items: list[InboxItem], batch: list[Received]
    ) -> Turn | Sitting | None:
        item = items[0]
        with self._services.home.at_one_look(), self._store.db.transaction():
            number = self._route(event, batch, item.stopped)
            for done in items[bool(number) :]:
                self._store.inbox.finish(done)
            if number is None:
                return None
            self._store.inbox.begin(item, number)
            work = self._work(number)
            self._store.inbox.supersede(work.conversation.id)
            is_behind = not work.conversation.background and self.outages.release(event.chat)
            return None if is_behind else work

    async def _fetch(self, message: Incoming, stop: asyncio.Event) -> Received:
        if not message.files:
            return fetching.bare(message)
        async with self._channel.progress(_place(message.chat), notices.SPEAKER, str):
            received = await unless(stop, fetching.fetch(self._services, self._channel, message))
        return received or fetching.bare(message)

    def _route(self, event: Event, batch: list[Received], stopped: bool) -> int | None:
        services = self._services
        match event:
            case Incoming():
                return routing.take_messages(services, batch) if batch else None
            case Tap():
                return None if stopped else routing.take_tap(services, event)
            case Wake():
                return opening.open_for_wake(services, event)
            case Stop(chat, had_work):
                services.say(chat, notices.STOPPED() if had_work else notices.NOTHING_TO_STOP())
                return None

    def _work(self, turn: int) -> Turn | Sitting:
        conversation = self._store.conversations.get(self._store.turns.get(turn).conversation)
        return (Sitting if conversation.persona == COUNCIL else Turn)(self._services, turn)

    async def _carry_out(
        self, item: InboxItem, event: Event, work: Turn | Sitting, stop: asyncio.Event
    ) -> None:
        conversation, chat = work.conversation, event.chat
        is_chat = not conversation.background
        if is_chat and not stop.is_set() and self.outages.must_wait(chat, work.model):
            self._store.inbox.defer(item)
            self._store.conversations.write_log(conversation.id)
            return
        if isinstance(event, Incoming) and isinstance(work, Turn) and not stop.is_set():
            self._answering[chat] = (item, event, work)
            self.notice_arrival(chat)
        progress = self._channel.progress(_place(conversation.chat), work.title, work.draft)
        async with progress if is_chat else nullcontext():
            outcome = await work.run(stop)
        with self._store.db.transaction():
            if not (is_chat and self._put_off(item, chat, work, outcome)):
                self._settle(work, outcome)
                self._store.inbox.finish(item)
                self.outages.turn_ended(chat)
        # The answer is stored, so its sending need not wait for the log.
        await asyncio.sleep(0)
        try:
            self._store.conversations.write_log(conversation.id)
        except (OSError, sqlite3.OperationalError) as error:
            log.warning("The log of %s will be written later: %s", conversation.id, error)

    def _put_off(
        self, item: InboxItem, chat: str, work: Turn | Sitting, outcome: Outcome | None
    ) -> bool:
        if isinstance(outcome, Stopped) and chat in self._interrupted:
            self.outages.step_back(chat, item)
            return True
        if not (isinstance(outcome, Failed) and self._waits_for_model):
            return False
        if isinstance(work, Turn):  # What Rada has to say about its calls does not wait.
            work.speak("")
            self._store.turns.save(work.progress)
        return self.outages.defer(chat, item, work.model, outcome.error)

    def _settle(self, work: Turn | Sitting, outcome: Outcome | None) -> None:
        self.failures += isinstance(outcome, Failed)
        if isinstance(work, Sitting):
            work.settle(outcome.error if isinstance(outcome, Failed) else None)
        elif outcome:
            settle(self._services, work, outcome)

    def _fail(self, item: InboxItem, event: Event, text: str) -> None:
        self.failures += 1
        with self._store.db.transaction():
            self._store.inbox.fail(item)
            self.outages.turn_ended(event.chat)
            if isinstance(event, Wake):
                self._services.say_once(event.chat, f"heartbeat:{event.persona}", text)
            else:
                self._services.say(event.chat, text)


def _place(chat: str) -> ChatId:
    return ChatId(answering_in.get() or chat)
