"""`rada serve`: every channel that is set up, and the work between messages."""

import asyncio
import os
import signal
import sys
import threading
from argparse import Namespace
from contextlib import AsyncExitStack, aclosing, suppress

from bot.app.app import running
from bot.app.channels import CHANNELS
from bot.app.features import build
from bot.app.parts import Parts
from bot.app.recovery import Reopen, open_database
from bot.app.telegram import NO_TOKEN
from bot.cli import model, web
from bot.cli.common import UsageError
from bot.features.sync.background import keep_synced, sync_once
from bot.features.sync.relay import Relay
from bot.home.home import Home
from bot.home.logs import start_logging
from state import files
from state.db import Damaged

_GRACE_SECONDS = 3
_NOT_THE_SERVER = (
    "{} serves Telegram. This machine, {}, syncs and runs the jobs that name it.\n"
    "`rada sync --serve-here` makes it the one that serves."
)


def run(home: Home, arguments: Namespace) -> int:
    parts = build(home)
    home.require_personas()
    start_logging(home.run, home.redact)
    if (lock := files.try_lock(home.run / "serve.lock")) is None:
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
    async with aclosing(parts):
        open_database(parts)
        if home.settings.machine:  # Another machine may have taken over while this one was off.
            await sync_once(home, parts.registry)
        while True:
            with suppress(_RoleChanged, Reopen, Damaged):
                await _serve_in_role(parts, home.is_server)
            open_database(parts)


async def _serve_in_role(parts: Parts, is_server: bool) -> None:
    home, has_news = parts.home, asyncio.Event()
    async with AsyncExitStack() as stack:
        connections = [
            connection
            for connect in (CHANNELS if is_server else ())
            if (
                connection := await stack.enter_async_context(
                    connect(home, parts.store.notes, parts.clock)
                )
            )
        ]
        if not is_server:
            print(_NOT_THE_SERVER.format(home.settings.serve_on, home.machine))
            connections = [Relay(home, parts.clock, has_news.set).connection()]
        else:
            connections += await web.show_page(parts, stack)
        if not connections:
            raise UsageError(f"{NO_TOKEN} Or run `rada web`, for a page that needs no bot.")
        _prepare(home)
        async with running(parts, connections) as app:
            app.start_chores()
            app.spawn(keep_synced(home, parts.messenger, parts.channels, parts.registry, has_news))
            app.spawn(_watch_role(home, is_server))
            await app.listen()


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
    (last_resort := threading.Timer(_GRACE_SECONDS, os._exit, [0])).daemon = True
    last_resort.start()


async def _watch_role(home: Home, is_server: bool) -> None:
    while home.is_server == is_server:
        await asyncio.sleep(1)
    raise _RoleChanged
