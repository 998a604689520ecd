"""The core's own work between messages."""

import asyncio
import shutil
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from bot.app.commands import menu
from bot.app.parts import Parts
from bot.core.events import MemoryChanged
from bot.core.feature import Chore
from bot.core.messenger import RADA, unprompted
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
        self._parts, self._store, self._is_answering = parts, parts.store, is_answering
        self._chat_to_tell = ""
        self._indexed_at: float | None = None
        self._menus: dict[str, list[tuple[str, str]]] = {}

    def chores(self) -> list[Chore]:
        slow = (Chore(self._update_menus, 5, per_persona=True), Chore(self._prune, 3600))
        timers = partial(self._parts.scheduler.serve, self._parts.registry.timers, ())
        return [
            Chore(timers),
            Chore(self.do_what_is_due),
            Chore(self.tidy),
            Chore(self._index, 1),
            *slow,
        ]

    async def tidy(self) -> None:
        """Writes the stream entries that are due, checks the files and commits. People go first."""
        p = self._parts
        self._store.conversations.put_back_logs()
        self._store.conversations.end_idle(p.clock.now(), p.home.settings.memory.conversation_gap)
        while not self._is_answering() and (closed := await p.closer.close_next()):
            if p.channels.of(closed.chat):
                self._chat_to_tell = closed.chat
        if self._chat_to_tell and not self._is_answering():
            chat, self._chat_to_tell = self._chat_to_tell, ""
            await p.registry.emit_and_wait(MemoryChanged(chat))
        if await p.committer.commit_queued(p.channels.main_chat()):
            await asyncio.to_thread(p.recall.catch_up, 1)

    def point_to_pending(self) -> None:
        unprompted.set(True)
        p, text = self._parts, _STILL_PENDING()
        old = p.clock.time() - _TAP_LIFETIME
        newest = {a.chat: a.id for a in self._store.approvals.pending() if a.at < old}
        for chat in filter(p.channels.of, newest):
            p.messenger.say_once(chat, f"pending:{chat}", text, version=newest[chat])

    def do_what_is_due(self) -> None:
        p = self._parts
        for held in self._store.outbox.chats("held"):
            if p.channels.of(held) and not p.messenger.would_disturb(held):
                self._store.outbox.release(held)
        for approval in self._store.approvals.pending():
            if p.channels.of(approval.chat) and approval.has_expired(p.clock.now()):
                p.cards.expire(approval)
        if chat := p.channels.main_chat():
            p.messenger.report_broken(chat)

    async def _update_menus(self) -> None:
        commands = menu(self._parts.home, self._parts.registry)
        for one in self._parts.channels.connections:
            if isinstance(one.channel, HasMenu) and self._menus.get(one.name) != commands:
                with suppress(SendError, Rejected):
                    await one.channel.set_menu(commands)
                    self._menus[one.name] = commands

    async def _index(self) -> None:
        """Every two minutes, and when a message has found it behind."""
        p, now = self._parts, time.monotonic()
        damage = "" if self._indexed_at else await asyncio.to_thread(p.recall.index.damage)
        if damage:
            p.recall.index.discard()
        if self._indexed_at and now - self._indexed_at < 120 and not p.recall.indexer.is_behind:
            return
        if self._indexed_at is None:
            await asyncio.to_thread(read_set.prepare_digests, self._store)
        self._indexed_at, told = now, None
        while not await asyncio.to_thread(p.recall.catch_up, 1, every_file=True):
            if (
                not told
                and time.monotonic() - now > _LONG_WORK
                and (told := p.channels.main_chat())
            ):
                count = await asyncio.to_thread(p.recall.index.count)
                notice, tag = Outgoing(RADA, _INDEXING(count=count), quiet=True), f"indexing:{now}"
                p.messenger.send(told, notice, tag=tag)
            await asyncio.sleep(0.05 if p.recall.indexer.is_building else 1)
        if told:
            count = await asyncio.to_thread(p.recall.index.count)
            p.messenger.show_outcome(told, tag, notice, tr("Done: {count:,} files.", count=count))

    def _prune(self) -> None:
        store, run, now = self._store, self._parts.home.run, self._parts.clock.now()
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
        for table in (store.inbox, store.buttons, store.conversations):
            table.prune(now)
