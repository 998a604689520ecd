"""Takes one home's events at once, so that a home that cannot store them holds up no other."""

import asyncio
import logging
from contextvars import Context, copy_context
from functools import partial
from pathlib import Path

from bot.app.app import App
from bot.core.inbox_items import dump_event, load_event
from bot.support.waits import until_stored
from channels.base import Incoming, Tap
from state import files
from state.db import DatabaseError
from workspaces.text import FileError

log = logging.getLogger(__name__)

WAITING = "waiting"
"""Events lie in this folder of run/ until the home's database takes them."""


class Door:
    def __init__(self, run: Path) -> None:
        self._folder = run / WAITING
        self._open: tuple[App, Context] | None = None
        self._has_waiting = asyncio.Event()

    async def take(self, event: Incoming | Tap) -> None:
        """The event is on disk on return, unless the home's folder cannot be written at all."""
        if self._open and not self._has_waiting.is_set():
            app, context = self._open
            try:
                # The tasks that this starts must have that home's language and log.
                context.copy().run(app.accept, event)
                return
            except (DatabaseError, FileError, OSError):
                pass
        try:
            await until_stored(partial(self._put_by, event))
        except OSError as error:
            log.error("A message could not be kept. %s", error)
        self._has_waiting.set()

    async def serve(self, app: App) -> None:
        """Hands over what has waited, in its order. It runs as a task of that home's."""
        self._has_waiting.set()
        self._open = app, copy_context()
        try:
            while True:
                while waiting := self._waiting():
                    await self._hand_over(app, waiting[0])
                self._has_waiting.clear()
                await self._has_waiting.wait()
        finally:
            self.close()

    def close(self) -> None:
        self._open = None

    async def _hand_over(self, app: App, path: Path) -> None:
        event = load_event(path.read_text("utf-8"))
        assert isinstance(event, Incoming | Tap), "nothing else is put by"
        await until_stored(partial(app.accept, event))
        path.unlink()

    def _put_by(self, event: Incoming | Tap) -> None:
        last = max((int(path.stem) for path in self._waiting()), default=0)
        files.replace(self._folder / f"{last + 1:09}.json", dump_event(event), mode=0o600)

    def _waiting(self) -> list[Path]:
        return sorted(self._folder.glob("[0-9]*.json"))
