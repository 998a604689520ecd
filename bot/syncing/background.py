"""Syncs while `rada serve` runs, on a machine that has run `rada sync`."""

import asyncio
import logging
from collections.abc import Callable
from contextlib import suppress

from bot import children, notices
from bot.memory import upkeep
from bot.services import Services, unprompted
from bot.settings.edit import set_server
from channels.base import ChatId
from workspaces.text import FileError

log = logging.getLogger(__name__)

_FAILURES_BEFORE_TELLING = 3


async def sync_once(services: Services) -> str:
    """What went wrong, or "". In a child process, since git blocks."""
    try:
        await children.run("bot.syncing.exchange", str(services.home.root), seconds=1800)
    except children.ChildError as error:
        log.warning("The home could not be synced: %s", error)
        return str(error)
    return ""


async def keep_synced(
    services: Services, phone: Callable[[], ChatId | None], wanted: asyncio.Event
) -> None:
    """`phone` gives None on a machine that does not serve. Setting `wanted` syncs at once."""
    unprompted.set(True)
    home, failures = services.home, 0
    while True:
        wanted.clear()
        if home.settings.machine:
            if not home.settings.serve_on:
                with suppress(FileError, OSError):
                    set_server(home.settings_file, home.machine)
            problem = await sync_once(services)
            failures = failures + 1 if problem else 0
            if chat := phone():
                await _tell(services, chat, problem, failures)
        with suppress(TimeoutError):
            await asyncio.wait_for(wanted.wait(), home.settings.sync_every.total_seconds())


async def _tell(services: Services, chat: ChatId, problem: str, failures: int) -> None:
    try:
        if failures == _FAILURES_BEFORE_TELLING:
            services.say(chat, notices.SYNC_FAILED(problem=notices.code(problem)), quiet=True)
        elif not problem:
            await upkeep.report_findings(services, chat)
    except Exception:
        log.exception("The outcome of a sync could not be reported.")
