"""The one place that waits for the time.

A feature says what is due, when, and under which key it runs once. The scheduler knows of quiet
hours, the serving machine, lateness and a clock that jumps.
"""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from enum import Enum
from functools import partial
from inspect import iscoroutinefunction
from pathlib import Path
from typing import Any

from msgspec import Struct

from bot.core.channels import Channels
from bot.core.messenger import Messenger, unprompted
from bot.home.home import Home
from bot.support.clock import Clock
from bot.support.waits import recover
from state import files
from state.db import Unavailable
from state.notes import Note
from state.store import Store

SERVER = ""
THIS_MACHINE = "*"
_LOOK_EVERY = 1
"""Seconds between two looks for a hand edit, another process's write and a jump of the clock."""
_SETTLE = 0.2
"""A turn writes many times, and one new plan after all of that is enough."""
_MOST_PAUSES = 10
_CLOCK_ERROR = timedelta(days=2)


class Manner(Enum):
    """What a timer's work waits for, once it is due."""

    AT_ONCE = "nothing"
    BETWEEN_ANSWERS = "a chat to write to, in which the person is not being answered"
    BY_DAY = "the same, and the end of the quiet hours"


@dataclass(frozen=True)
class Due:
    at: datetime
    run: Callable[[], None] | Callable[[], Awaitable[Callable[[], None] | None]]
    """It runs in the transaction that records `once`.

    A coroutine function runs before that, and may return the part that belongs in it.
    """
    once: Mapping[str, str | date] = field(default_factory=dict)
    """Each key, with the occasion that this is for it. It runs once for each occasion.

    A date is a period: an earlier one than the last, as after a flight to the west, does not run.
    """
    then: Callable[[], None] | None = None
    """Changes a file after that transaction, and again if a kill came between the two."""
    machine: str = SERVER
    expires: timedelta | None = None
    """If it is later than this, it is left out."""
    is_ready: Callable[[], bool] = lambda: True
    """It is asked only when all else would let it run."""


class Timer(Struct, frozen=True):
    name: str
    """Its keys are stored under it, so it never changes."""
    plan: Callable[[], Iterable[Due]]
    """Is called after each change to the database, the settings or `files`, and each minute."""
    manner: Manner = Manner.BY_DAY
    files: Callable[[], Iterable[Path]] = tuple
    read_ahead: Callable[[], object] | None = None
    """Runs in a thread before the first plan, which then finds long files already read."""


class Chore(Struct, frozen=True):
    """Housekeeping that nobody expects at a certain time. After a failure it is run again."""

    run: Callable[[], Awaitable[object] | None]
    seconds: float
    """The pause after each run."""
    is_needed: Callable[[], object] = lambda: True
    """While it says no, it is asked again only when a timer would plan again."""
    files: Callable[[], Iterable[Path]] = tuple


class Scheduler:
    def __init__(
        self, home: Home, store: Store, clock: Clock, messenger: Messenger, channels: Channels
    ) -> None:
        self._home = home
        self._store = store
        self._clock = clock
        self._messenger = messenger
        self._channels = channels
        self._changed = asyncio.Event()

    def last(self, timer: str, key: str) -> str | None:
        """Returns the occasion for which the key has last run."""
        return self._store.notes.get(Note(timer, str), key)

    def record(self, timer: str, key: str, occasion: str | date | None) -> None:
        """Counts the occasion as dealt with. None forgets the key."""
        self._store.notes.set(Note(timer, str), str(occasion) if occasion else None, key)

    def has_run(self, timer: str, key: str, occasion: str | date) -> bool:
        last = self.last(timer, key)
        if isinstance(occasion, date) and last:
            # A period that lies further ahead was recorded by a wrong clock.
            return str(occasion) <= last <= str(occasion + _CLOCK_ERROR)
        return last == occasion

    async def serve(
        self, timers: Sequence[Timer], chores: Sequence[Chore], check: Callable[[], None]
    ) -> None:
        """Runs until it is cancelled, or `check` raises. Slow work holds up only its own timer."""
        unprompted.set(True)
        await asyncio.sleep(0.5)  # Waiting messages are answered first.
        self._store.db.on_change = self._wake
        watched = {one.files for one in timers} | {one.files for one in chores}
        async with asyncio.TaskGroup() as group:
            for timer in timers:
                group.create_task(self._follow(timer))
            for chore in chores:
                group.create_task(self._repeat(partial(_do, chore)))
            await self._watch(watched, check)

    async def until_changed(self) -> None:
        """Waits for the next change to the database or the settings."""
        await self._changed.wait()

    async def run_due(self, timer: Timer) -> float:
        """Does what is due, and returns the seconds until the timer needs another look."""
        wait = 60 - self._clock.time() % 60  # Quiet hours begin and end on the minute.
        for due in list(timer.plan()):
            ahead = due.at.timestamp() - self._clock.time()
            if ahead > 0.001:
                wait = min(wait, ahead)
            elif not self._is_for_here(due):
                continue
            elif self._is_done(timer, due):
                self._finish(due)
            elif due.expires and -ahead >= due.expires.total_seconds():
                continue
            elif self._allows(timer.manner) and due.is_ready():
                await self._run(timer, due)
                wait = min(wait, 1)  # The plan did not know its next time yet.
        return wait

    async def _run(self, timer: Timer, due: Due) -> None:
        run: Callable[[], Any] | None = due.run
        if iscoroutinefunction(due.run):
            run = await due.run()
        with self._store.db.transaction():
            if self._is_done(timer, due):
                return  # Another process was first.
            for key, occasion in due.once.items():
                self.record(timer.name, key, occasion)
            if run:
                run()
        self._finish(due)

    def _finish(self, due: Due) -> None:
        if due.then:
            with self._store.db.transaction():
                due.then()

    def _is_done(self, timer: Timer, due: Due) -> bool:
        return any(self.has_run(timer.name, key, occasion) for key, occasion in due.once.items())

    def _is_for_here(self, due: Due) -> bool:
        if due.machine == SERVER:
            return self._home.is_server
        return due.machine in (THIS_MACHINE, self._home.machine)

    def _allows(self, manner: Manner) -> bool:
        if manner is Manner.AT_ONCE:
            return True
        chat = self._channels.main_chat()
        if chat is None or self._store.inbox.oldest(chat):
            return False
        return manner is Manner.BETWEEN_ANSWERS or not self._messenger.is_quiet()

    async def _follow(self, timer: Timer) -> None:
        if timer.read_ahead:
            with suppress(OSError):  # The plan will meet it too.
                await asyncio.to_thread(timer.read_ahead)
        await self._repeat(partial(self.run_due, timer), timer.manner is not Manner.AT_ONCE)

    async def _repeat(self, work: Callable[[], Awaitable[float]], is_patient: bool = False) -> None:
        """Patient work is not planned in the middle of a turn, which it would only slow."""
        while True:
            changed = self._changed
            try:
                seconds = await work()
            except Exception as error:  # noqa: BLE001
                await recover(error, "Background work", 30)
                continue
            with suppress(TimeoutError):
                async with asyncio.timeout(seconds):
                    await changed.wait()
                    for _ in range(_MOST_PAUSES if is_patient else 1):
                        changed = self._changed
                        await asyncio.sleep(_SETTLE * self._crowd())
                        if not changed.is_set():
                            break

    def _wake(self) -> None:
        self._changed.set()
        self._changed = asyncio.Event()

    async def _watch(
        self, watched: Iterable[Callable[[], Iterable[Path]]], check: Callable[[], None]
    ) -> None:
        """Notices the changes of which nobody tells this process."""
        home = self._home
        seen: object = None
        skew = 0.0
        while True:
            check()
            with suppress(OSError, Unavailable):
                paths = [home.settings_file, home.local_file, home.workspaces]
                paths += [path for source in watched for path in source()]
                state = self._store.db.version(), [files.stamp(path) for path in paths]
                new_skew = self._clock.time() - asyncio.get_running_loop().time()
                if state != seen or abs(new_skew - skew) > 0.5:
                    self._wake()
                seen = state
                skew = new_skew
            await asyncio.sleep(_LOOK_EVERY * self._crowd())

    def _crowd(self) -> float:
        """Several timers look at every persona, so a home with very many is looked at less."""
        return max(self._home.size / 24, 1)


async def _do(chore: Chore) -> float:
    if not chore.is_needed():
        return 60
    if work := chore.run():
        await work
    await asyncio.sleep(chore.seconds)
    return 0
