"""One task for each lane that has work. Lanes run side by side, each in its own order."""

import asyncio
from collections.abc import Awaitable, Callable

from bot.support.waits import recover


class Lanes:
    def __init__(self, tasks: asyncio.TaskGroup, step: Callable[[str], Awaitable[bool]]) -> None:
        """`step` does a lane's oldest piece of work, or returns False at once if it has none."""
        self._tasks = tasks
        self._step = step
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

    @property
    def busy(self) -> list[str]:
        return list(self._running)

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
