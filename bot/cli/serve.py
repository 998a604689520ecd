"""`rada serve` runs every channel that is set up, and the work between messages."""

import asyncio
import os
import signal
import sys
import threading
from argparse import Namespace
from contextlib import AsyncExitStack, aclosing, suppress

from bot.api.terminal import UsageError
from bot.app.app import running
from bot.app.channels import KINDS, connected
from bot.app.features import build
from bot.app.household.front import Front, hosting
from bot.app.parts import Parts
from bot.app.recovery import Reopen, open_database
from bot.cli import model, web
from bot.core.lifecycle import ServeStarting, Serving, StandingBy
from bot.home.home import Home
from bot.home.logs import start_logging
from bot.support.startup import long_lived
from channels.kind import Connection
from channels.telegram.api import import_library
from channels.telegram.settings import NO_TOKEN, TOKEN
from state import files
from state.db import Damaged

_GRACE_SECONDS = 3


def run(home: Home, arguments: Namespace) -> int:
    with long_lived():
        parts = build(home)
        if home.secret(TOKEN) and home.is_server:
            import_library()
    home.require_personas()
    start_logging(home.run, home.redact)
    lock = files.try_lock(home.run / "serve.lock")
    if lock is None:
        raise UsageError(f"Rada is already serving {home.root}. Stop that one, or use `rada chat`.")
    # The loop waits this long for a busy thread after each of its own system calls.
    sys.setswitchinterval(0.00005)
    with lock, suppress(asyncio.CancelledError):
        asyncio.run(_serve(parts))
    return 0


class _RoleChanged(Exception):
    pass


async def _serve(parts: Parts) -> None:
    home = parts.home
    async with aclosing(parts), hosting(parts) as front:
        open_database(parts)
        await parts.registry.emit_and_wait(ServeStarting())
        while True:
            with suppress(_RoleChanged, Reopen, Damaged):
                await _serve_in_role(parts, front, home.is_server)
            open_database(parts)


async def _serve_in_role(parts: Parts, front: Front, is_server: bool) -> None:
    async with AsyncExitStack() as stack:
        connections = await _connect(parts, stack, front) if is_server else _stand_by(parts)
        _prepare(parts.home)
        async with running(parts, connections) as app:
            app.start_chores()
            for work in parts.registry.emit(Serving()):
                app.spawn(work)
            app.spawn(_watch_role(parts, is_server))
            await front.listen(app)


async def _connect(parts: Parts, stack: AsyncExitStack, front: Front) -> list[Connection]:
    connections = []
    for kind in KINDS:
        opening = connected(kind, parts.home, parts.store.notes, parts.clock)
        if connection := await stack.enter_async_context(opening):
            connections.append(connection)
    connections += await web.show_page(parts, stack, front)
    if not connections:
        raise UsageError(f"{NO_TOKEN} Or run `rada web`, for a page that needs no bot.")
    return connections


def _stand_by(parts: Parts) -> list[Connection]:
    connections = parts.registry.emit(StandingBy())
    if not connections:
        home = parts.home
        raise UsageError(
            f"`serve_on` in {home.settings_file} names {home.settings.serve_on}, and nothing "
            "connects this machine to that one. Remove the key to serve here."
        )
    return connections


def _prepare(home: Home) -> None:
    """No task runs yet, so a download may block, and Ctrl-C must be able to end it."""
    signal.signal(signal.SIGINT, signal.default_int_handler)
    model.prepare(home, home.settings.model)
    # All work is stored as it goes, so stopping is only cancelling.
    if task := asyncio.current_task():
        for number in (signal.SIGINT, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(number, _end, task)


def _end(task: asyncio.Task[None]) -> None:
    """A thread cannot be cancelled. Ending without it is as safe as any crash."""
    task.cancel()
    last_resort = threading.Timer(_GRACE_SECONDS, os._exit, [0])
    last_resort.daemon = True
    last_resort.start()


async def _watch_role(parts: Parts, is_server: bool) -> None:
    while parts.home.is_server == is_server:
        await parts.scheduler.until_changed()
    raise _RoleChanged
