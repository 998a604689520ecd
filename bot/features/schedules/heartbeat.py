"""When a heartbeat is due. It backs off while it is silent and nothing changes."""

import asyncio
import hashlib
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path

from bot.conversation.opener import LAST_HEARD
from bot.conversation.spend import Spend
from bot.core.announcer import Announcer
from bot.core.events import DateNear, NewsWanted
from bot.core.inbox_items import Wake
from bot.core.messenger import Messenger
from bot.core.registry import Registry
from bot.core.scheduler import Due
from bot.support.clock import Clock
from channels.base import ChatId
from state import files
from state.notes import Note
from state.shelf import day_in
from state.store import Store
from workspaces.schedule import Heartbeat

_LOOK_EVERY = timedelta(seconds=30)
_LAST = Note("heartbeat", str)
_SILENT = Note("silent", int)
_UPCOMING = Note("upcoming", list[str])
# Digests of what the last beat saw.
_CHECKLIST = Note("checklist", str)
_MEMORY = Note("memory", str)
_WATCHED = Note("watch", str)
NOTES = (_LAST, _SILENT, _UPCOMING, _CHECKLIST, _MEMORY, _WATCHED)


@dataclass(eq=False, repr=False)
class Beats:
    store: Store
    clock: Clock
    messenger: Messenger
    announcer: Announcer
    spend: Spend
    registry: Registry
    _looked: dict[str, datetime] = field(default_factory=dict)

    def next_beat(self, chat: ChatId, lane: str, name: str, heartbeat: Heartbeat) -> Iterator[Due]:
        now = self.clock.now()
        if not (heartbeat.every and heartbeat.is_due(now, None)):
            return
        # While it backs off it stays due, and only looks for a change now and then.
        pause = min(heartbeat.every / 4, _LOOK_EVERY)
        at = now.timestamp()
        for before, wait in ((self._last(name), heartbeat.every), (self._looked.get(name), pause)):
            # After the clock is set back, the last time lies far ahead, and does not count.
            if before and abs(now.timestamp() - before.timestamp()) < wait.total_seconds():
                at = max(at, before.timestamp() + wait.total_seconds())
        yield Due(
            datetime.fromtimestamp(at, now.tzinfo),
            partial(self._look, chat, lane, name, heartbeat),
            is_ready=lambda: self.store.inbox.oldest(lane) is None,
        )

    def _last(self, name: str) -> datetime | None:
        stored = self.store.notes.get(_LAST, name)
        return datetime.fromisoformat(stored) if stored else None

    async def _look(self, chat: ChatId, lane: str, name: str, heartbeat: Heartbeat) -> None:
        notes = self.store.notes
        now = self.clock.now()
        last = self._last(name)
        self._looked[name] = now
        watched = await asyncio.to_thread(_files_state, heartbeat.watch) if heartbeat.watch else ""
        news = await self.registry.emit_and_wait(NewsWanted(name, heartbeat))
        with self.store.db.transaction():
            before = notes.get(_WATCHED, name) or ""
            dates = self._upcoming(name, heartbeat.upcoming) if heartbeat.upcoming else {}
            told = notes.get(_UPCOMING, name) or ()
            near = [key for key, matter in dates.items() if key in told or self._is_news(matter)]
            is_new = any(news) or not set(near) <= set(told)
            if (
                (heartbeat.watch or heartbeat.upcoming or heartbeat.mail)
                and watched == before
                and not is_new
            ):
                notes.set(_LAST, now.isoformat(), name)
                return
            has_changed = notes.set(_CHECKLIST, _digest(heartbeat.checklist), name)
            has_changed |= notes.set(_MEMORY, self._memory_state(name), name)
            if has_changed or is_new or (before and watched != before):
                notes.set(_SILENT, 0, name)
            if not heartbeat.is_due(now, last, notes.get(_SILENT, name) or 0):
                return
            if self.announcer.is_capped(name) or not self.spend.has_room_for_background(chat):
                return
            notes.set(_LAST, now.isoformat(), name)
            notes.set(_WATCHED, watched, name)
            notes.set(_UPCOMING, near or None, name)
            # Keyed by the beat before, so that two processes cannot both add this one.
            self.messenger.enqueue(f"heartbeat:{name}:{last}", Wake(chat, name, "heartbeat"), lane)

    def after_beat(self, name: str, spoke: bool, failed: bool) -> None:
        notes = self.store.notes
        notes.set(_SILENT, 0 if spoke else (notes.get(_SILENT, name) or 0) + 1, name)
        # Taken now, so that what the beat itself remembered is no reason to wake again.
        notes.set(_MEMORY, self._memory_state(name), name)
        if failed:
            notes.set(_WATCHED, None, name)  # What changed has not been dealt with.
            notes.set(_UPCOMING, None, name)

    def _upcoming(self, name: str, ahead: timedelta) -> dict[str, DateNear]:
        """The Board's dates that are so near. What was told today needs no telling back."""
        now, pages = self.clock.now(), self.store.pages
        return {
            _digest((row.topic, day)): DateNear(row.claim_with_topic, day_in(day))
            for row in pages.read(pages.of(name)).rows(("board",))
            for day in re.findall(r"\d{4}-\d\d-\d\d(?!T)", row.claim or row.text)
            if f"{now:%F}" <= day <= f"{now + ahead:%F}" and f"[[{now:%F}" not in row.text
        }

    def _is_news(self, matter: DateNear) -> bool:
        """Rada rings for a deadline or a reminder itself, so a model has nothing to add."""
        return not any(self.registry.emit(matter))

    def _memory_state(self, name: str) -> str:
        """Changes when the person writes to anybody, or what this persona reads does."""
        store = self.store
        read = (store.pages.profile, store.pages.of(name), *store.stream.months()[:1])
        return _digest((list(map(files.stamp, read)), store.notes.get(LAST_HEARD) or ""))


def _files_state(watched: tuple[Path, ...]) -> str:
    """Empty while there is no file, as it is before the first look."""
    inside = (
        f"{folder}/{n}" for top in watched for folder, _, names in os.walk(top) for n in names
    )
    paths = (*map(str, filter(Path.is_file, watched)), *inside)
    stamps = sorted((path, files.stamp(path)) for path in paths)
    return _digest(stamps) if stamps else ""


def _digest(value: object) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()[:24]
