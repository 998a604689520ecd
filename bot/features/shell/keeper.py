"""Keeps what a command deletes or replaces, and tells the person, however the command ends."""

import asyncio
import os
import time
from collections.abc import AsyncIterator, Callable, Coroutine
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from msgspec import Struct

from bot.conversation import batches
from bot.core.messenger import Messenger
from bot.core.tools import Revised, ToolContext, ToolError
from bot.features.shell import locks, snapshot
from bot.features.shell.snapshot import Changes
from bot.features.shell.survey import Area, Entry, TooLarge, Unreadable, survey
from bot.support.languages import tr
from bot.support.markup import code
from bot.support.waits import until_stored
from bot.support.wording import file_name
from channels.base import Outgoing
from common.text import Text
from state import files, payloads, trash

_PULSE_SECONDS = 0.2
_LAST_PULSE_TO_END = 10**9
_MOST_NAMES = 3


class _Run(Struct):
    """The record of a command. It is on disk from before the copying until the person is told."""

    area: Area
    chat: str
    conversation: str
    persona: str
    title: str
    workspace: str
    command: str
    began: int
    entries: dict[str, Entry] | None = None
    """It is None until the copies are whole, and until then the command has not started."""


@dataclass(eq=False, repr=False)
class Keeper:
    messenger: Messenger

    @property
    def _records(self) -> Path:
        return self.messenger.home.run / "commands"

    @property
    def _trash(self) -> Path:
        # Undo refuses a path with a link in it.
        return (self.messenger.home.run / "trash").resolve()

    @asynccontextmanager
    async def alone_in(self, area: Area) -> AsyncIterator[None]:
        """Waits for other commands there, whose changes would otherwise pass for this one's."""
        await self.recover()
        while (held := locks.try_folders(self._records, area.roots)) is None:
            await asyncio.sleep(0.1)
        with held:
            yield

    @asynccontextmanager
    async def keeping(self, context: ToolContext, area: Area, command: str) -> AsyncIterator[None]:
        """Raises Revised if the folders can no longer be kept, and ToolError if copying fails."""
        run = _Run(
            area,
            context.chat,
            context.conversation.id,
            context.persona.name,
            context.persona.title,
            str(context.paths.folder),
            command[:200],
            time.time_ns(),
        )
        record = self._records / f"{trash.new_folder(self._trash, context.now).name}.json"
        try:
            await _to_the_end(asyncio.to_thread(self._copy, record, run))
            pulse = asyncio.create_task(_pulse(record))
            try:
                yield
            finally:
                pulse.cancel()
        finally:
            await _to_the_end(self._finish(record, run))

    async def recover(self) -> None:
        """Finishes the records of commands during which Rada was killed."""
        for record in sorted(self._records.glob("*.json")):
            run = await asyncio.to_thread(_load, record)
            held = locks.try_folders(self._records, run.area.roots) if run else None
            if held is None:
                continue
            with held:
                # Its own process may have got further between the reading and the lock.
                if run := await asyncio.to_thread(_load, record):
                    ended = record.stat().st_mtime_ns + _LAST_PULSE_TO_END
                    await _to_the_end(self._finish(record, run, ended))

    def _copy(self, record: Path, run: _Run) -> None:
        try:
            entries = survey(run.area)
            files.replace(record, payloads.dump(run))
            snapshot.take(entries, self._trash / record.stem)
            run.entries = entries
            files.replace(record, payloads.dump(run))
        except (TooLarge, Unreadable):
            raise Revised({}) from None
        except OSError as error:
            raise ToolError(
                Text(
                    "It was not run, because the files that it could change could not be "
                    "copied to the trash first ({why}).",
                    why=error.strerror or error,
                )
            ) from error

    async def _finish(self, record: Path, run: _Run, ended: int | None = None) -> None:
        kept = self._trash / record.stem
        if run.entries is None:
            await asyncio.to_thread(snapshot.discard, kept)
        elif offer := await asyncio.to_thread(_offer, run, run.entries, kept, ended):
            await until_stored(lambda: batches.announce(self.messenger, run.chat, *offer))
        record.unlink(missing_ok=True)


def _load(record: Path) -> _Run | None:
    try:
        return payloads.load(record.read_text(), _Run)
    except (FileNotFoundError, ValueError):
        return None


async def _pulse(record: Path) -> None:
    """A command dies with Rada, so after a kill the record's time says when it ended."""
    while True:
        with suppress(OSError):
            os.utime(record)
        await asyncio.sleep(_PULSE_SECONDS)


async def _to_the_end(work: Coroutine[object, object, None]) -> None:
    """Passes a cancellation on only once the work is over, since its thread would go on anyway."""
    task = asyncio.create_task(work)
    try:
        await asyncio.shield(task)
    except asyncio.CancelledError:
        await asyncio.gather(task, return_exceptions=True)
        raise


def _offer(
    run: _Run, before: dict[str, Entry], kept: Path, ended: int | None
) -> tuple[Outgoing, batches.Moves] | None:
    """Compares the folders with the copies, and returns the notice with its Undo, if any."""
    changes = snapshot.compare(run.area, before, kept, run.began, ended)
    if not changes:
        return None
    undone = kept.with_name(f"{kept.name}-undone")
    copies = [(path, str(trash.place_in(kept, path))) for path in changes.copies]
    undo = batches.Moves(
        moves=[*copies, *changes.moved.items()],
        tag=kept.name,
        written=changes.replaced,
        new_folders=changes.new_folders,
        conversation=run.conversation,
        persona=run.persona,
        summary=tr("delete, replace or move files with {command}", command=code(run.command)),
        in_the_way=[(path, str(trash.place_in(undone, path))) for path in changes.replaced],
        folders=changes.folders,
    )
    return Outgoing(run.title, _in_words(changes, run.workspace), quiet=True), undo


def _in_words(changes: Changes, workspace: str) -> str:
    with_other_mode = [folder.path for folder in changes.folders if folder.left is not None]
    kinds: list[tuple[list[str], Callable[[str], str]]] = [
        (changes.deleted, lambda names: tr("deleted {names}", names=names)),
        ([*changes.replaced, *with_other_mode], lambda names: tr("changed {names}", names=names)),
        ([*changes.moved, *changes.moved_folders], lambda names: tr("moved {names}", names=names)),
    ]
    parts = [words(_names(paths, workspace)) for paths, words in kinds if paths]
    return tr("🗑 The command {changes}.", changes="; ".join(parts))


def _names(paths: list[str], workspace: str) -> str:
    """A folder stands for all that was in it."""
    listed = set(paths)
    outermost = sorted(path for path in paths if path.rpartition("/")[0] not in listed)
    names = ", ".join(file_name(_short(path, workspace)) for path in outermost[:_MOST_NAMES])
    if len(outermost) <= _MOST_NAMES:
        return names
    return tr("{names} and {number:,} more", names=names, number=len(outermost) - _MOST_NAMES)


def _short(path: str, workspace: str) -> str:
    name = path.removeprefix(f"{workspace}/")
    user = f"{Path.home()}/"
    if name.startswith(user):
        name = f"~/{name.removeprefix(user)}"
    return name if len(name) <= 60 else f"…{name[-59:]}"
