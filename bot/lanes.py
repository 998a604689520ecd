"""One task for each lane that has work. Lanes run side by side, each in its own order."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable, Coroutine
from functools import lru_cache
from typing import TypeVar

from state.files import is_disk_trouble

log = logging.getLogger(__name__)

T = TypeVar("T")


async def unless(stop: asyncio.Event, work: Coroutine[object, object, T]) -> T | None:
    """The work's result, or None once it has been cancelled because `stop` was set."""
    working, stopping = asyncio.create_task(work), asyncio.create_task(stop.wait())
    try:
        await asyncio.wait((working, stopping), return_when=asyncio.FIRST_COMPLETED)
        return working.result() if working.done() else None
    finally:
        stopping.cancel()
        if working.cancel():
            await asyncio.wait([working], timeout=5)


async def recover(error: Exception, what: str, seconds: float) -> None:
    """Logs the failure, and waits before the next try. A full disk is said once a minute."""
    if not is_disk_trouble(error):
        log.error("%s failed, and will be tried again.", what, exc_info=error)
        await asyncio.sleep(seconds)
        return
    _warn(str(error), int(time.monotonic() // 60))
    await asyncio.sleep(1)


async def patiently(write: Callable[[], T]) -> T:
    """Waits out a full disk, to record what has been sent or paid for and must not be redone."""
    while True:
        try:
            return write()
        except Exception as error:
            if not is_disk_trouble(error):
                raise
            await recover(error, "A write", 1)


@lru_cache(maxsize=8)
def _warn(reason: str, minute: int) -> None:
    log.error("Rada cannot write to its disk (%s). All work waits until it can.", reason)


class Lanes:
    def __init__(self, tasks: asyncio.TaskGroup, step: Callable[[str], Awaitable[bool]]) -> None:
        """`step` does a lane's oldest piece of work, or returns False at once if it has none."""
        self._tasks, self._step = tasks, step
        self._running: dict[str, asyncio.Task[None]] = {}

    def wake(self, lane: str) -> None:
        if lane not in self._running:
            work = self._work(lane)
            try:
                self._running[lane] = self._tasks.create_task(work, name=lane)
            except RuntimeError:
                work.close()  # Shutting down. The work is stored, for the next start.

    @property
    def is_idle(self) -> bool:
        return not self._running

    async def until_idle(self) -> None:
        while self._running:
            await asyncio.wait(list(self._running.values()))

    async def _work(self, lane: str) -> None:
        try:
            while True:
                try:
                    if not await self._step(lane):
                        return
                    await asyncio.sleep(0)
                except Exception as error:  # noqa: BLE001 (the work is still stored)
                    await recover(error, f"The work in {lane}", 5)
        finally:
            del self._running[lane]
