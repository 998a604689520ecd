"""A running Rada on one channel: builds the parts, and owns their tasks."""

import asyncio
import logging
import shutil
import sqlite3
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine
from contextlib import asynccontextmanager, suppress
from contextlib import closing as closing_of
from dataclasses import replace

from bot import notices
from bot.actions import cards
from bot.chat import commands, pairing, skill_review, tasks, topics
from bot.delivery import Delivery
from bot.events import Stop
from bot.lanes import Lanes, patiently, recover
from bot.memory import closing, upkeep
from bot.proactive import heartbeat, reminders
from bot.proactive.agenda import Agendas
from bot.services import Services, answering_in, unprompted
from bot.syncing import relay
from bot.workers import Workers
from channels.base import Channel, ChatId, Incoming, Rejected, SendError, Tap
from channels.terminal import channel as terminal
from workspaces.text import FileError

log = logging.getLogger(__name__)

_TICK = 0.5
_TAP_LIFETIME = 150  # Telegram keeps a tap no longer than this for a bot that is off.


class App:
    def __init__(
        self, services: Services, channel: Channel, group: asyncio.TaskGroup, waits_for_model: bool
    ) -> None:
        self._services, self._store, self._channel = services, services.store, channel
        self._tasks = group
        self._chores: list[asyncio.Task[None]] = []
        self._chat_to_tell = ""
        self._menu: list[tuple[str, str]] = []
        self.agendas = Agendas(services)
        self.workers = Workers(services, channel, waits_for_model)
        self._delivery = Delivery(services, channel)
        self._turns = Lanes(group, self.workers.step)
        self._sends = Lanes(group, self._delivery.step)
        self._store.inbox.on_added = self._if_served(self._turns)
        self._store.outbox.on_added = self._if_served(self._sends)

    def resume(self) -> None:
        """Carries on with whatever the last run left."""
        skill_review.approve_first_start(self._services)
        with suppress(OSError, FileError, sqlite3.OperationalError):
            self._store.conversations.write_logs()
        for lane in filter(self._channel.serves, self._store.inbox.lanes("deferred")):
            self._store.inbox.release(lane)
        for lane in self._store.inbox.lanes():
            self._store.inbox.on_added(lane)
        for chat in self._store.outbox.chats():
            self._store.outbox.on_added(chat)

    def keep_house(self, heartbeat_chat: Callable[[], ChatId | None]) -> None:
        """Starts the work that goes on between messages."""
        self.spawn(patiently(self._point_to_pending))
        self.spawn(_repeat(lambda: self.tick(heartbeat_chat()), _TICK))
        self.spawn(_repeat(lambda: self.agendas.look(heartbeat_chat()), 5))
        self.spawn(_repeat(self.tidy, _TICK))
        self.spawn(_repeat(self._update_menu, 5))
        self.spawn(_repeat(lambda: upkeep.index(self._services, every_log=True), 120))
        self.spawn(_repeat(self._prune, 3600))
        self.spawn(_repeat(self._check_tasks, 30))

    def spawn(self, chore: Coroutine[object, object, None]) -> None:
        self._chores.append(self._tasks.create_task(chore))

    async def receive(self, event: Incoming | Tap) -> None:
        """Stored on return. Nothing of a stranger's gets past here."""
        event = topics.in_personas_topic(self._services, event)
        try:
            if event.sender in (terminal.SENDER, *self._services.home.settings.owners):
                await patiently(lambda: self._accept(event))
            elif isinstance(event, Incoming):
                await patiently(lambda: self._pair(event))
        except (FileError, OSError) as error:
            log.error("Pairing failed. %s", error)

    @property
    def is_answering(self) -> bool:
        return not self._turns.is_idle

    async def until_answered(self) -> None:
        while not (self._turns.is_idle and self._sends.is_idle):
            await self._turns.until_idle()
            await self._sends.until_idle()

    async def tidy(self) -> None:
        """Writes the stream entries that are due, checks the files and commits. People go first."""
        self._store.conversations.end_idle(
            self._services.now(), self._services.home.settings.conversation_gap
        )
        while not self.is_answering and (closed := await closing.close_next(self._services)):
            if self._channel.serves(closed.chat):
                self._chat_to_tell = closed.chat
        if self._chat_to_tell and not self.is_answering:
            chat, self._chat_to_tell = self._chat_to_tell, ""
            await upkeep.report_findings(self._services, chat)
        if await upkeep.commit_changes(self._services):
            await asyncio.to_thread(self._services.recall.catch_up, 1)

    def stop_chores(self) -> None:
        for chore in self._chores:
            chore.cancel()

    def _pair(self, message: Incoming) -> None:
        token = answering_in.set(message.thread)
        try:
            pairing.try_to_pair(self._services, message)
        finally:
            answering_in.reset(token)

    def _accept(self, event: Incoming | Tap) -> None:
        command = commands.command_of(event) if isinstance(event, Incoming) else None
        self._delivery.heard_from_owner()
        if isinstance(event, Tap):
            event = topics.in_own_chat(self._services, event)
        elif self.workers.is_busy(event.chat):
            event = replace(event, follows_on=True)
        with self._store.db.transaction():
            if event.sender != terminal.SENDER:
                self._store.db.set_note("last_owner", event.sender)
            if command is None or command[0] != "stop":
                if self._services.enqueue(event.key, event):
                    self._store.db.after_commit(lambda: self.workers.notice_arrival(event.chat))
                return
            # Here and not in the lane, where it would wait behind the turn that it should end.
            self.workers.outages.release(event.chat)
            had_work = self._store.inbox.oldest(event.chat) is not None
            if self._services.enqueue(event.key, Stop(event.chat, had_work, event.thread)):
                self._store.inbox.stop(event.chat)
                self.workers.stop(event.chat)

    async def tick(self, chat: ChatId | None) -> None:
        """Does what the clock has made due. `chat` gets what personas send unasked."""
        unprompted.set(False)
        reminders.fire_due(self._services, self._channel.serves, chat)
        unprompted.set(True)
        for held in self._store.outbox.chats("held"):
            if self._channel.serves(held) and not self._services.would_disturb(held):
                self._store.outbox.release(held)
        for approval in self._store.approvals.pending():
            if self._channel.serves(approval.chat) and approval.has_expired(self._services.now()):
                cards.expire(self._services, approval)
        if chat is not None:
            heartbeat.wake_due(self._services, chat)
            if self._services.home.is_server:
                relay.pass_on(self._services, chat)
            self._services.report_broken(chat)

    async def _update_menu(self) -> None:
        if (menu := commands.menu(self._services)) != self._menu:
            with suppress(SendError, Rejected):
                await self._channel.set_menu(menu)
                self._menu = menu

    async def _check_tasks(self) -> None:
        for name in self._services.home.persona_names():
            tasks.checked(self._services, name)

    async def _prune(self) -> None:
        self._store.inbox.prune(self._services.now())
        week_ago = self._services.clock.time() - 7 * 86400
        for copy in self._services.home.run.glob("incoming/*"):
            if copy.stat().st_mtime < week_ago:
                copy.unlink(missing_ok=True)
        if not self._store.outbox.chats() + self._store.outbox.chats("held"):
            for copy in self._services.home.run.glob("outgoing/*"):
                if copy.stat().st_mtime < week_ago:
                    shutil.rmtree(copy, ignore_errors=True)
        reminders.undo_clock_error(self._services)
        self._store.offers.prune(self._services.now())
        self._store.conversations.prune(self._services.now())

    def _point_to_pending(self) -> None:
        unprompted.set(True)
        old = self._services.clock.time() - _TAP_LIFETIME
        newest = {a.chat: a.id for a in self._store.approvals.pending() if a.at < old}
        for chat, approval in newest.items():
            if self._channel.serves(chat):
                self._services.say_once(
                    chat, f"pending:{chat}", notices.STILL_PENDING(), version=approval
                )

    def _if_served(self, lanes: Lanes) -> Callable[[str], None]:
        """Another process may share the database, and has its own chats."""
        return lambda lane: (
            lanes.wake(lane) if self._channel.serves(lane.partition("#")[0]) else None
        )


@asynccontextmanager
async def running(
    services: Services, channel: Channel, waits_for_model: bool = True
) -> AsyncIterator[App]:
    """An error in the block comes out as itself, not in a group."""
    try:
        async with asyncio.TaskGroup() as group:
            app = App(services, channel, group, waits_for_model)
            app.resume()
            with closing_of(app.workers.outages):
                yield app
            app.stop_chores()
    except BaseExceptionGroup as errors:
        error: BaseException = errors
        while isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        raise error from None


async def _repeat(chore: Callable[[], Awaitable[None]], seconds: float) -> None:
    unprompted.set(True)
    # Waiting messages are answered first.
    await asyncio.sleep(_TICK)
    while True:
        try:
            await chore()
        except Exception as error:  # noqa: BLE001
            await recover(error, "Background work", 30)
        await asyncio.sleep(seconds)
