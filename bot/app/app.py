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
from bot.core.channels import Connection
from bot.core.feature import Chore
from bot.core.inbox_items import TASK_LANE, Stop
from bot.core.messenger import answering_in, unprompted
from bot.runtime.commands import command_of
from bot.runtime.delivery import Delivery
from bot.runtime.dispatcher import Dispatcher
from bot.runtime.gatherer import Gatherer
from bot.runtime.lanes import Lanes
from bot.runtime.outages import Outages
from bot.runtime.workers import Workers
from bot.support.waits import first_error, recover, until_stored
from channels.base import Incoming, Tap
from state.db import Unavailable
from workspaces.text import FileError

log = logging.getLogger(__name__)

_A_MOMENT = 5
# After so many seconds with no message, chores run no more often than this.
_QUIET, _QUIET_PACE = 30, 2


class App:
    def __init__(self, p: Parts, group: asyncio.TaskGroup, waits_for_model: bool) -> None:
        self._parts, self._store, self._tasks = p, p.store, group
        self._started, self._busy_at = time.time(), time.monotonic()
        self._spawned: list[asyncio.Task[None]] = []
        self._outages = Outages(p.home, p.store, p.clock, p.messenger)
        dispatcher = Dispatcher(
            p.store,
            p.messenger,
            p.personas,
            p.questions,
            p.announcer,
            p.opener,
            p.registry,
            p.recall.meaning,
        )
        intake = (p.topics, dispatcher, Gatherer(p.store, p.personas, p.registry))
        self.workers = Workers(
            p.home, p.store, p.messenger, *intake, self._outages, p.work, waits_for_model
        )
        self._delivery = Delivery(p.store.outbox, p.channels, p.topics)
        self._turns = Lanes(group, self.workers.step)
        self._sends = Lanes(group, self._delivery.step)
        self._store.inbox.on_added = partial(self._wake, self._turns)
        self._store.outbox.on_added = partial(self._wake, self._sends)
        self.upkeep = Upkeep(p, lambda: self.is_answering)

    def resume(self) -> None:
        """Carries on with whatever the last run left."""
        self._parts.skills.approve_first_start()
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
        own = [chore for feature in self._parts.registry.features for chore in feature.chores]
        for chore in (*self.upkeep.chores(), *own):
            self.spawn(self._repeat(chore))

    def spawn(self, work: Coroutine[object, object, None]) -> None:
        self._spawned.append(self._tasks.create_task(work))

    def stop_chores(self) -> None:
        self._outages.close()
        for task in self._spawned:
            task.cancel()

    async def listen(self) -> None:
        """To every channel, until all have ended."""
        async with asyncio.TaskGroup() as listeners:
            for connection in self._parts.channels.connections:
                listeners.create_task(connection.channel.listen(self.receive))

    async def receive(self, event: Incoming | Tap) -> None:
        """Stored on return. Nothing of a stranger's gets past here."""
        p = self._parts
        if p.channels.is_owner(event.chat, event.sender):
            await until_stored(lambda: self._accept(p.topics.in_own_chat(event)))
            if isinstance(event, Incoming) and event.follows_on:
                await asyncio.sleep(0)  # A backlog comes a hundred at a time.
        elif isinstance(event, Incoming) and (own := p.channels.of(event.chat)) and own.add_owner:
            pair = partial(try_to_pair, p.messenger, p.personas, p.registry, event, own.add_owner)
            thread = answering_in.set(event.thread)
            try:
                await until_stored(pair)
            except (FileError, OSError) as error:
                log.error("Pairing failed. %s", error)
            answering_in.reset(thread)

    @property
    def is_answering(self) -> bool:
        return any(TASK_LANE not in lane for lane in self._turns.busy)

    async def until_answered(self) -> None:
        while not (self._turns.is_idle and self._sends.is_idle):
            await self._turns.until_idle()
            await self._sends.until_idle()

    async def _watch_database(self) -> None:
        while True:
            await asyncio.sleep(0.5)
            recovery.require_sound(self._parts)
            with suppress(Unavailable):
                self.workers.stop_marked_tasks()

    def _accept(self, event: Incoming | Tap) -> None:
        chat, messenger = event.chat, self._parts.messenger
        self._delivery.heard_from_owner()
        has_waited = isinstance(event, Incoming) and event.sent_at < self._started - _A_MOMENT
        if isinstance(event, Incoming) and (has_waited or self.workers.is_busy(chat)):
            event = replace(event, follows_on=True)
        if (
            isinstance(event, Incoming)
            and command_of(event)[0] == "stop"
            and self._store.db.is_held
        ):
            self.workers.stop(chat)  # Its answer has to wait for the database, but this need not.
        with self._store.db.transaction():
            self._parts.channels.heard_from(chat, event.sender)
            if isinstance(event, Tap) or command_of(event)[0] != "stop":
                if messenger.enqueue(event.key, event):
                    self._store.db.after_commit(lambda: self.workers.notice_arrival(chat))
                return
            # Here and not in the lane, where it would wait behind the turn that it should end.
            self._outages.release(chat)
            had_work = self._store.inbox.oldest(chat) is not None
            if messenger.enqueue(event.key, Stop(chat, had_work, event.thread)):
                self._store.inbox.stop(chat)
                self.workers.stop(chat)

    async def _repeat(self, chore: Chore) -> None:
        unprompted.set(True)
        await asyncio.sleep(0.5)  # Waiting messages are answered first.
        while True:
            try:
                if work := chore.run():
                    await work
            except Exception as error:  # noqa: BLE001
                await recover(error, "Background work", 30)
            seconds = chore.seconds
            if time.monotonic() - self._busy_at > _QUIET and not chore.is_punctual:
                seconds = max(seconds, _QUIET_PACE)
            crowd = max(self._parts.home.size / 12, 1) if chore.per_persona else 1
            await asyncio.sleep(seconds * crowd)

    def _wake(self, lanes: Lanes, lane: str) -> None:
        self._busy_at = time.monotonic()
        if self._parts.channels.of(lane.partition("#")[0]):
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
