"""Sends a guest the export of their home, and deletes the home only once that has arrived."""

import asyncio
import logging
import shutil
from contextlib import closing, suppress
from pathlib import Path

from bot.app import archive
from bot.app.parts import Parts
from bot.core.messenger import RADA
from bot.home.home import Home
from bot.home.household import Roster
from bot.support import languages
from bot.support.languages import phrase
from channels.base import ChatId, Outgoing, Rejected, SendError, Unreachable
from state import files
from state.db import DatabaseError
from workspaces.text import FileError

log = logging.getLogger(__name__)

PART_BYTES = 45_000_000  # A bot may send 50 MB.
_NAME = "rada-home.tar.gz"
_FAREWELL = phrase(
    "You are no longer in this household. Above is all of your home: its files are plain text, "
    "and `rada restore` makes a Rada of your own from it. It is now deleted from the machine, "
    "though your host's earlier backups may still have it."
)
_IN_PARTS = phrase("Join the parts first: `cat rada-home.tar.gz.* > rada-home.tar.gz`")


async def see_off(host: Parts, home: Home, was_heard: asyncio.Event) -> None:
    """It goes on from where it was after a kill. Raises OSError or FileError."""
    key = home.member
    language = host.home.settings.language
    with suppress(FileError):
        language = home.settings.language
    languages.follow(lambda: language)
    chat = ChatId(home.household.roster.people[key].account)
    export = home.run / "export"
    gone = home.root.with_name(f".{key}.gone")
    if home.root.exists() and not gone.exists():
        if not export.exists():
            await asyncio.to_thread(_pack, home, export)
        for part in sorted(export.glob(f"{_NAME}*")):
            await _send(host, chat, Outgoing(RADA, part.name, file=str(part)), was_heard)
            part.unlink()
        text = _FAREWELL() + (f"\n\n{_IN_PARTS()}" if (export / "parts").exists() else "")
        await _send(host, chat, Outgoing(RADA, text), was_heard)
        home.root.rename(gone)
    for folder in (gone, home.root):
        await asyncio.to_thread(shutil.rmtree, folder, ignore_errors=True)

    def edit(roster: Roster) -> None:
        roster.people.pop(key, None)
        roster.left += (key,)

    home.household.change(edit)


def _pack(home: Home, export: Path) -> None:
    with suppress(DatabaseError, FileError), closing((store := home.open_store()).db):
        store.conversations.write_logs()
    draft = export.with_suffix(".new")
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir(parents=True)
    whole = draft / _NAME
    archive.pack(home, whole, with_secrets=False, on_link=lambda name: None)
    if whole.stat().st_size > PART_BYTES:
        with whole.open("rb") as file:
            for number, data in enumerate(iter(lambda: file.read(PART_BYTES), b""), start=1):
                files.replace(draft / f"{_NAME}.{number:03}", data)
        whole.unlink()
        (draft / "parts").touch()
    draft.rename(export)


async def _send(host: Parts, chat: ChatId, message: Outgoing, was_heard: asyncio.Event) -> None:
    """Somebody who has blocked the bot gets it when they next write."""
    while True:
        was_heard.clear()
        seconds = 5.0
        try:
            if channel := host.channels.channel(chat):
                async for _ in channel.send(chat, message):
                    pass
                return
        except (SendError, Rejected, DatabaseError) as error:
            log.warning("The export waits. %s", error)
            seconds = 3600 if isinstance(error, Unreachable | Rejected) else 5
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await was_heard.wait()
