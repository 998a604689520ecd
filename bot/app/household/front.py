"""Stands between the channels and the homes. For a home of one it only passes events on."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING

from bot.app.app import App
from bot.app.parts import Parts
from bot.support.waits import first_error
from channels.base import Incoming, Tap

if TYPE_CHECKING:
    from bot.app.household.hall import Hall
    from bot.app.web.entrance import HomePage


class Front:
    def __init__(self, host: Parts, tasks: asyncio.TaskGroup) -> None:
        self._host = host
        self._tasks = tasks
        self._app: App | None = None
        self.hall: Hall | None = None
        self.pages: dict[str, HomePage] = {}
        """These are the guests' pages, by their keys."""
        self._work: list[asyncio.Task[None]] = []

    async def listen(self, app: App) -> None:
        """Serves the host's channels. The guests' homes go on while the host's is opened anew."""
        self._app = app
        try:
            self._open_hall()
            await app.listen(self._receive)
        finally:
            self._app = None
            if self.hall:
                self.hall.hosts_door.close()

    def close(self) -> None:
        for task in self._work:
            task.cancel()

    async def _receive(self, event: Incoming | Tap) -> None:
        assert self._app, "only its own channels call this"
        if self.hall is None:
            self._open_hall()
        if not (self.hall and await self.hall.take(event)):
            await self._app.receive(event)

    def _open_hall(self) -> None:
        if self.hall is None and self._host.home.household.file.exists():
            from bot.app.household.hall import Hall

            self.hall = Hall(self._host, self.pages)
            self._work.append(self._tasks.create_task(self.hall.serve()))
        if self.hall and self._app:
            self._app.spawn(self.hall.hosts_door.serve(self._app))


@asynccontextmanager
async def hosting(host: Parts) -> AsyncIterator[Front]:
    """An error in the block comes out as itself, not in a group."""
    try:
        async with asyncio.TaskGroup() as tasks:
            front = Front(host, tasks)
            try:
                yield front
            finally:
                front.close()
    except BaseExceptionGroup as errors:
        raise first_error(errors) from None
