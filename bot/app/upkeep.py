"""The core's own work between messages."""

import asyncio
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial

from bot.app.commands import menu
from bot.app.parts import Parts
from bot.conversation import card_expiry
from bot.core.events import MemoryChanged
from bot.core.messenger import RADA, unprompted
from bot.core.scheduler import THIS_MACHINE, Chore, Due, Manner, Timer
from bot.memory import read_set
from bot.support.languages import phrase, tr
from channels.base import HasMenu, Outgoing, Rejected, SendError

_TAP_LIFETIME = 150  # Telegram keeps a tap no longer than this for a bot that is off.
_LONG_WORK = 10
_INDEXING = phrase(
    "I am reading your files for search: {count:,} so far. Until I am done, advisors may not find "
    "all of them."
)
_STILL_PENDING = phrase(
    "An approval is still waiting. If you tapped while I was off, please tap again: /pending"
)


class Upkeep:
    def __init__(self, parts: Parts, is_answering: Callable[[], bool]) -> None:
        self._parts = parts
        self._store = parts.store
        self._is_answering = is_answering
        self._chat_to_tell = ""
        self._indexed_at: float | None = None
        self._menus: dict[str, object] = {}

    def timer(self) -> Timer:
        return Timer("upkeep", self._plan, Manner.AT_ONCE)

    def chores(self) -> list[Chore]:
        return [
            Chore(self.tidy, 0.5, self._is_untidy),
            Chore(self._index, 1, self._is_index_due),
            Chore(self._update_menus, 5, self._stale_menus),
            Chore(self._prune, 3600),
            Chore(self._parts.eraser.finish, 30, self._parts.eraser.is_at_work),
        ]

    def _plan(self) -> Iterator[Due]:
        p = self._parts
        now = p.clock.now()
        for chat in self._store.outbox.chats():
            self._store.outbox.on_added(chat)  # Another process may have queued it.
        for chat in filter(p.channels.of, self._store.outbox.chats("held")):
            if not p.messenger.would_disturb(chat):
                yield Due(now, partial(self._store.outbox.release, chat), machine=THIS_MACHINE)
        for approval in self._store.approvals.pending():
            if p.channels.of(approval.chat):
                until = datetime.fromtimestamp(approval.until, UTC)
                yield Due(
                    until, partial(card_expiry.expire, p.cards, approval), machine=THIS_MACHINE
                )
        gap = p.home.settings.memory.conversation_gap
        if last_at := self._store.conversations.longest_idle():
            end = partial(self._store.conversations.end_idle, now, gap)
            yield Due(datetime.fromtimestamp(last_at, UTC) + gap, end, machine=THIS_MACHINE)
        if main := p.channels.main_chat():
            p.messenger.report_broken(main)

    def _is_untidy(self) -> bool:
        store = self._store
        has_writes = store.commits.oldest() or store.conversations.has_logged_in_git()
        to_close = store.conversations.due_to_close(self._parts.clock.now())
        return bool(has_writes or to_close or self._chat_to_tell)

    async def tidy(self) -> None:
        """Writes the stream entries that are due, checks the files and commits. People go first."""
        p = self._parts
        self._store.conversations.put_back_logs()
        self._store.conversations.end_idle(p.clock.now(), p.home.settings.memory.conversation_gap)
        while not self._is_answering() and (closed := await p.closer.close_next()):
            if p.channels.of(closed.chat):
                self._chat_to_tell = closed.chat
        if self._chat_to_tell and not self._is_answering():
            chat = self._chat_to_tell
            self._chat_to_tell = ""
            await p.registry.emit_and_wait(MemoryChanged(chat))
        if await p.committer.commit_queued(p.channels.main_chat()):
            await asyncio.to_thread(p.recall.catch_up, 1)

    def point_to_pending(self) -> None:
        unprompted.set(True)
        p = self._parts
        old = p.clock.time() - _TAP_LIFETIME
        newest = {a.chat: a.id for a in self._store.approvals.pending() if a.at < old}
        for chat in filter(p.channels.of, newest):
            p.messenger.say_once(chat, f"pending:{chat}", _STILL_PENDING(), version=newest[chat])

    def _stale_menus(self) -> dict[str, HasMenu]:
        wanted = self._menu_and_people()
        return {
            one.name: one.channel
            for one in self._parts.channels.connections
            if isinstance(one.channel, HasMenu) and self._menus.get(one.name) != wanted
        }

    async def _update_menus(self) -> None:
        wanted = self._menu_and_people()
        for name, channel in self._stale_menus().items():
            with suppress(SendError, Rejected):
                await channel.set_menu(wanted[0])
                self._menus[name] = wanted

    def _menu_and_people(self) -> tuple[list[tuple[str, str]], object]:
        """In a household, each account has a menu of its own."""
        p = self._parts
        owners = [one.owners() for one in p.channels.connections]
        return menu(p.home, p.registry), p.home.household.has_guests and owners

    def _is_index_due(self) -> bool:
        """That is every two minutes, and when a message has found it behind."""
        is_old = self._indexed_at is None or time.monotonic() - self._indexed_at > 120
        return is_old or self._parts.recall.indexer.is_behind

    async def _index(self) -> None:
        p = self._parts
        if self._indexed_at is None:
            if await asyncio.to_thread(p.recall.index.damage):
                p.recall.index.discard()
            await asyncio.to_thread(read_set.prepare_digests, self._store)
        self._indexed_at = began = time.monotonic()
        tag = f"indexing:{began}"
        told = None
        while not await asyncio.to_thread(p.recall.catch_up, 1, every_file=True):
            chat = p.channels.main_chat()
            if chat and not told and time.monotonic() - began > _LONG_WORK:
                count = await asyncio.to_thread(p.recall.index.count)
                notice = Outgoing(RADA, _INDEXING(count=count), quiet=True)
                p.messenger.send(chat, notice, tag=tag)
                told = chat
            await asyncio.sleep(0.05 if p.recall.indexer.is_building else 1)
        await asyncio.to_thread(p.recall.indexer.merge)
        if told:
            count = await asyncio.to_thread(p.recall.index.count)
            p.messenger.show_outcome(told, tag, notice, tr("Done: {count:,} files.", count=count))

    def _prune(self) -> None:
        store = self._store
        run = self._parts.home.run
        now = self._parts.clock.now()
        week_ago = now.timestamp() - 7 * 86400
        for copy in run.glob("incoming/*"):
            if copy.stat().st_mtime < week_ago:
                copy.unlink(missing_ok=True)
        if not store.outbox.chats() + store.outbox.chats("held"):
            for copy in run.glob("outgoing/*"):
                if copy.stat().st_mtime < week_ago:
                    shutil.rmtree(copy, ignore_errors=True)
        for journal in run.glob("journals/*"):
            if journal.stat().st_mtime < week_ago - 30 * 86400:
                journal.unlink(missing_ok=True)
        for table in (store.inbox, store.buttons, store.conversations, store.shown):
            table.prune(now)
