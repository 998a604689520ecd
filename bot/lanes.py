"""One task for each lane that has work. Lanes run side by side, each in its own order."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Coroutine
from typing import TypeVar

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
                except Exception:
                    # A full disk, say. The work is still stored.
                    log.exception("The work in %s failed, and will be tried again.", lane)
                    await asyncio.sleep(5)
        finally:
            del self._running[lane]
