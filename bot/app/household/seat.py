"""One guest's home, from its first start to its export. Nothing that fails here leaves it."""

import asyncio
import logging
from contextlib import AsyncExitStack, aclosing, suppress
from contextvars import Context, copy_context
from typing import TYPE_CHECKING

from bot.app import starter_files
from bot.app.app import App, running
from bot.app.channels import KINDS, connected
from bot.app.features import build
from bot.app.household import leaving
from bot.app.household.door import Door
from bot.app.parts import Parts
from bot.app.recovery import Reopen, open_database
from bot.app.web.settings import WEB
from bot.core.events import Paired
from bot.home.home import Home
from bot.home.household import HOST
from bot.home.logs import guests_log, log_file
from bot.runtime.commands import SHOW
from bot.support.languages import phrase, tr
from bot.support.markup import code, plain
from channels.kind import Connection
from state import history
from state.db import Damaged, DatabaseError
from state.notes import Note
from workspaces.text import FileError

if TYPE_CHECKING:
    from bot.app.web.entrance import HomePage

log = logging.getLogger(__name__)

_RETRY = 3
_WELCOMED = Note("welcomed", bool)
_WELCOME = phrase(
    "Welcome, {name}. You now have advisors of your own: just write, and the right one will "
    "answer. The others here see only what you share with a tap, and {host} also sees how many "
    "tokens you use.\n\n"
    "Whoever runs this machine could read your files on it.\n\n"
    "Your time zone is {zone}, which /settings changes. /household shows what you have in common, "
    "and how to leave."
)


class _Leaving(Exception):
    pass


class Seat:
    def __init__(self, host: Parts, key: str, pages: "dict[str, HomePage]") -> None:
        self._host = host
        self._pages = pages
        self.home = Home(host.home.household.home_of(key), host.home)
        self.name = host.home.household.roster.people[key].name
        self.door = Door(self.home.run)
        self.is_broken = False
        self.is_leaving = asyncio.Event()
        self.was_heard = asyncio.Event()
        """They have written while leaving, and so can be reached."""
        self.serving: tuple[Parts, App, Context] | None = None

    async def serve(self) -> None:
        """Runs until it is cancelled, or the guest has left."""
        said = ""
        with suppress(OSError):
            guests_log.set(log_file(self.home.run, self.home.redact))
        try:
            while True:
                step = self._leave if self.is_leaving.is_set() else self._live
                try:
                    if await step():
                        return
                except Exception as error:
                    is_known = isinstance(error, FileError | DatabaseError | OSError)
                    if str(error) != said:
                        log.error("This home is closed. %s", error, exc_info=not is_known)
                    said = str(error)
                    self.is_broken = True
                    await asyncio.sleep(_RETRY)
        finally:
            if own := guests_log.get():
                own.close()

    async def _live(self) -> bool:
        if _is_new(self.home):
            await asyncio.to_thread(_furnish, self.home)
        host = self._host
        parts = build(self.home, source=host.clock.time, resolve=host.resolve, models=host.models)
        async with aclosing(parts):
            while not self.is_leaving.is_set():
                await _open_database(parts)
                with suppress(_Leaving, Reopen, Damaged):
                    await self._run(parts)
        return False

    async def _run(self, parts: Parts) -> None:
        async with AsyncExitStack() as stack:
            connections = await self._connect(parts, stack)
            async with running(parts, connections) as app:
                self._welcome(parts)
                app.start_chores()
                app.spawn(self.door.serve(app))
                app.spawn(app.listen())
                self.is_broken = False
                self.serving = parts, app, copy_context()
                try:
                    await self.is_leaving.wait()
                finally:
                    self.serving = None
                    self.door.close()
                raise _Leaving  # It ends the turns that are under way, too.

    async def _connect(self, parts: Parts, stack: AsyncExitStack) -> list[Connection]:
        connections = []
        for kind in KINDS:
            opening = connected(kind, self.home, parts.store.notes, parts.clock)
            if connection := await stack.enter_async_context(opening):
                connections.append(connection)
        if self.home.setting(WEB):
            from bot.app.web import home_page

            page = await stack.enter_async_context(home_page.opened(parts))
            self._pages[self.home.member] = page
            stack.callback(self._pages.pop, self.home.member)
            connections.append(page.connection)
        return connections

    def _welcome(self, parts: Parts) -> None:
        chat = parts.channels.main_chat()
        with parts.store.db.transaction():
            if chat and parts.store.notes.set(_WELCOMED, True) and not parts.store.db.was_lost:
                text = _WELCOME(
                    name=plain(self.name),
                    host=plain(parts.common.name_of(HOST)),
                    zone=code(self.home.settings.timezone),
                )
                buttons = [button for some in parts.registry.emit(Paired()) for button in some]
                advisors = SHOW.button(tr("👥 My advisors"), "advisors")
                parts.messenger.say(chat, text, buttons=[*buttons[:2], advisors])

    async def _leave(self) -> bool:
        await leaving.see_off(self._host, self.home, self.was_heard)
        return True


async def _open_database(parts: Parts) -> None:
    """Opening waits for a lock on the loop, where everybody else would wait too."""
    while parts.store.db.is_locked():
        await asyncio.sleep(0.5)
    open_database(parts)


def _is_new(home: Home) -> bool:
    """A restore brings no run/, and must not bring back the starters that were archived."""
    return not any(path.exists() for path in (home.root / ".git", home.run / "rada.lock"))


def _furnish(home: Home) -> None:
    starter_files.add_missing(home)
    history.commit_now(home.root, None, "Set up the home")
