"""Syncs while `rada serve` runs, on a machine that has run `rada sync`."""

import asyncio
import logging
import pickle
from contextlib import suppress
from datetime import timedelta

from bot.core.channels import Channels
from bot.core.erasing.eraser import Eraser
from bot.core.events import MemoryChanged
from bot.core.messenger import Messenger, unprompted
from bot.features.sync import relay
from bot.features.sync.file_merge import Merger
from bot.features.sync.remote import is_offer_due
from bot.home.edit import set_server
from bot.home.home import Home
from bot.home.settings import Setting
from bot.support import children
from bot.support.languages import phrase
from bot.support.markup import code
from state import git
from workspaces.text import FileError

log = logging.getLogger(__name__)

EVERY = Setting("sync_every", timedelta, timedelta(minutes=5))

ROUNDS = 3
"""Another machine's erasure is carried out between two rounds."""
ERASURE_WAITS = phrase("An erasure is not finished, and nothing is synced until it is.")
_FAILURES_BEFORE_TELLING = 3
OFFER = phrase(
    "Whoever holds your remote can read all that is synced to it. To encrypt it, upgrade Rada on "
    "all your machines, and run `rada sync --encrypt` on one of them."
)
_FOREIGN = phrase("You have erased something on another machine, and I have done the same here.")
_SYNC_FAILED = phrase("I cannot sync: {problem}")


async def sync_once(home: Home, eraser: Eraser, channels: Channels) -> str:
    """Syncs in a child process, since git blocks. Gives what went wrong, or an empty text."""
    merger = pickle.dumps(Merger.of(eraser.registry))
    exchange = ("bot.features.sync.exchange", str(home.root))
    try:
        for _ in range(ROUNDS):
            for report in await eraser.finish():
                chat = channels.main_chat()
                if report.left and chat and chat != relay.CHAT:
                    eraser.messenger.say(chat, f"{_FOREIGN()}\n\n{report.text}", quiet=True)
            if b"True" in await children.run(*exchange, given=merger, seconds=1800):
                return ""
    except children.ChildError as error:
        log.warning("The home could not be synced: %s", error)
        return str(error)
    return ERASURE_WAITS()


async def _must_wait(home: Home, messenger: Messenger) -> bool:
    try:
        await asyncio.to_thread(git.require_finished, home.root)
    except git.Unfinished:
        if messenger.store.commits.oldest() is None:  # The commit's own wait tells the person.
            messenger.store.commits.later("Keep the changes")
        return True
    except git.GitError:
        pass  # The sync will say it.
    return False


async def keep_synced(
    home: Home, messenger: Messenger, channels: Channels, eraser: Eraser, wanted: asyncio.Event
) -> None:
    """Setting `wanted` syncs at once."""
    unprompted.set(True)
    failures = 0
    while True:
        wanted.clear()
        if home.settings.machine and not await _must_wait(home, messenger):
            if not home.settings.serve_on:
                with suppress(FileError, OSError):
                    set_server(home.settings_file, home.machine)
            problem = await sync_once(home, eraser, channels)
            failures = failures + 1 if problem else 0
            try:
                chat = channels.main_chat()
                if chat and chat != relay.CHAT:
                    if failures == _FAILURES_BEFORE_TELLING:
                        messenger.say(chat, _SYNC_FAILED(problem=code(problem)), quiet=True)
                    elif not problem:
                        if await asyncio.to_thread(is_offer_due, home.root):
                            messenger.say(chat, OFFER(), quiet=True)
                        await eraser.registry.emit_and_wait(MemoryChanged(chat))
            except Exception:
                log.exception("The outcome of a sync could not be reported.")
        with suppress(TimeoutError):
            async with asyncio.timeout(home.setting(EVERY).total_seconds()):
                await wanted.wait()
