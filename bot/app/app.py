"""A running Rada: takes in what its channels receive, and owns every task."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Coroutine, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from functools import partial

from bot.app import recovery, restored
from bot.app.pairing import try_to_pair
from bot.app.parts import Parts
from bot.app.upkeep import Upkeep
from bot.core.inbox_items import Lane, Stop
from bot.core.messenger import answering_in
from bot.models.base import well_formed
from bot.runtime.addressee import Addressees
from bot.runtime.commands import command_of
from bot.runtime.delivery import Delivery
from bot.runtime.dispatcher import Dispatcher
from bot.runtime.gatherer import Gatherer
from bot.runtime.lanes import Lanes
from bot.runtime.outages import Outages
from bot.runtime.workers import Workers
from bot.support.waits import first_error, until_stored
from channels.base import Incoming, Receive, Tap
from channels.kind import Connection
from state.db import Unavailable
from workspaces.text import FileError

log = logging.getLogger(__name__)

_A_MOMENT = 5
_IDLE_CHECK = 30
"""No event tells that the database's file was deleted, so an idle Rada looks this often."""


class App:
    def __init__(self, p: Parts, group: asyncio.TaskGroup, waits_for_model: bool) -> None:
        self._parts = p
        self._store = p.store
        self._tasks = group
        self._started = time.time()
        self._has_work = asyncio.Event()
        self._spawned: list[asyncio.Task[None]] = []
        self._outages = Outages(p.home, p.store, p.clock, p.messenger)
        addressees = Addressees(p.store, p.personas, p.questions, p.announcer, p.registry)
        dispatcher = Dispatcher(
            p.store, p.messenger, p.personas, p.questions, p.passer, p.registry, p.recall.meaning
        )
        self.workers = Workers(
            p.home,
            p.store,
            p.messenger,
            p.topics,
            addressees,
            dispatcher,
            Gatherer(p.store, addressees, p.registry),
            self._outages,
            p.work,
            waits_for_model,
        )
        self._delivery = Delivery(p.store, p.channels, p.topics)
        self._turns = Lanes(group, self.workers.step)
        self._sends = Lanes(group, self._delivery.step)
        self._store.inbox.on_added = partial(self._wake, self._turns)
        self._store.outbox.on_added = partial(self._wake, self._sends)
        self.upkeep = Upkeep(p, lambda: self.is_answering)

    def resume(self) -> None:
        """Carries on with whatever the last run left."""
        self._parts.skills.approve_first_start()
        self._parts.catch_up()
        restored.hold_outward_work(self._parts)
        if main := self._parts.channels.main_chat():
            recovery.report_loss(self._parts, main)
        with suppress(OSError, FileError, Unavailable):
            self._store.conversations.write_logs()
        for lane in filter(self._parts.channels.of, self._store.inbox.lanes("deferred")):
            self._store.inbox.release(lane)
        for lane in self._store.inbox.lanes():
            self._wake(self._turns, lane)
        for chat in self._store.outbox.chats():
            self._wake(self._sends, chat)
        self._store.db.stop_waiting()
        self.spawn(self._watch_database())

    def start_chores(self) -> None:
        """Starts the work that goes on between messages."""
        self.spawn(until_stored(self.upkeep.point_to_pending))
        p = self._parts
        timers = [self.upkeep.timer(), *p.registry.timers]
        chores = [*self.upkeep.chores(), *p.registry.chores]
        self.spawn(p.scheduler.serve(timers, chores, partial(recovery.require_sound, p)))

    def spawn(self, work: Coroutine[object, object, None]) -> None:
        self._spawned.append(self._tasks.create_task(work))

    def stop_chores(self) -> None:
        self._outages.close()
        for task in self._spawned:
            task.cancel()

    async def listen(self, receive: Receive | None = None) -> None:
        """Listens to every channel, until all have ended. `receive` takes the place of its own."""
        async with asyncio.TaskGroup() as listeners:
            for connection in self._parts.channels.connections:
                listeners.create_task(connection.channel.listen(receive or self.receive))

    async def receive(self, event: Incoming | Tap) -> None:
        """The event is stored on return. Nothing of a stranger's gets past here."""
        if self._parts.channels.is_owner(event.chat, event.sender):
            await until_stored(partial(self.accept, event))
            if isinstance(event, Incoming) and event.follows_on:
                await asyncio.sleep(0)  # A backlog comes a hundred at a time.
        elif isinstance(event, Incoming):
            await self._hear_stranger(event)

    def accept(self, event: Incoming | Tap) -> None:
        """Stores an owner's event, or raises what keeps it from being stored."""
        self._has_work.set()
        self._delivery.heard_from_owner()
        event = self._parts.topics.in_own_chat(event)
        if isinstance(event, Incoming):
            if command_of(event).word == "stop":
                self._accept_stop(event)
                return
            if event.sent_at < self._started - _A_MOMENT or self.workers.is_busy(event.chat):
                event = replace(event, follows_on=True)
        with self._store.db.transaction():
            self._parts.channels.heard_from(event.chat, event.sender)
            if self._parts.messenger.enqueue(event.key, event):
                if isinstance(event, Incoming) and event.id:
                    source = event.first_key or event.key
                    words = well_formed(event.text)
                    self._store.shown.add(event.chat, event.id, source, words, event.sent_at)
                self._store.db.after_commit(partial(self.workers.notice_arrival, event.chat))

    @property
    def is_answering(self) -> bool:
        return any(not Lane.parse(lane).task for lane in self._turns.busy)

    async def until_answered(self) -> None:
        while not self._is_idle:
            await self._turns.until_idle()
            await self._sends.until_idle()

    @property
    def _is_idle(self) -> bool:
        return self._turns.is_idle and self._sends.is_idle

    async def _hear_stranger(self, message: Incoming) -> None:
        p = self._parts
        connection = p.channels.of(message.chat)
        if connection is None:
            return
        thread = answering_in.set(message.thread)
        try:
            await until_stored(
                partial(try_to_pair, p.messenger, p.personas, p.registry, message, connection)
            )
        except (FileError, OSError) as error:
            log.error("Pairing failed. %s", error)
        answering_in.reset(thread)

    async def _watch_database(self) -> None:
        """While there is work, it looks for damage, and for tasks that have been stopped."""
        while True:
            if self._is_idle:
                with suppress(TimeoutError):
                    async with asyncio.timeout(_IDLE_CHECK):
                        await self._has_work.wait()
            self._has_work.clear()
            await asyncio.sleep(0.5)
            recovery.require_sound(self._parts)
            with suppress(Unavailable):
                self.workers.stop_marked_tasks()

    def _accept_stop(self, message: Incoming) -> None:
        """It acts here, since in the lane it would wait behind the turn that it should end."""
        chat = message.chat
        if self._store.db.is_held:
            self.workers.stop(chat)  # Its answer has to wait for the database, but this need not.
        with self._store.db.transaction():
            self._parts.channels.heard_from(chat, message.sender)
            self._outages.release(chat)
            had_work = self._store.inbox.oldest(chat) is not None
            if self._parts.messenger.enqueue(message.key, Stop(chat, had_work, message.thread)):
                self._store.inbox.stop(chat)
                self.workers.stop(chat)

    def _wake(self, lanes: Lanes, lane: str) -> None:
        if self._parts.channels.of(Lane.parse(lane).chat.id):
            self._has_work.set()
            lanes.wake(lane)


@asynccontextmanager
async def running(
    parts: Parts, connections: Sequence[Connection], waits_for_model: bool = True
) -> AsyncIterator[App]:
    """An error in the block comes out as itself, not in a group."""
    parts.channels.connections = connections
    try:
        async with asyncio.TaskGroup() as group:
            app = App(parts, group, waits_for_model)
            app.resume()
            try:
                yield app
            finally:
                app.stop_chores()
    except BaseExceptionGroup as errors:
        raise first_error(errors) from None
