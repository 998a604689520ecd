"""Imports each statement that appears in a folder, with no model."""

import asyncio
import re
import time
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from msgspec import Struct

from bot.core import phrases
from bot.core.messenger import RADA
from bot.core.records.record import Origin, id_for
from bot.core.report import Report
from bot.core.sections import Line
from bot.documents.statements.base import Unclear
from bot.features.money.importer import UNDO, Imported, Importer, refusal
from bot.features.money.importer import Report as ImportReport
from bot.home.settings import Setting
from bot.memory.audience import BOOKS
from bot.support.languages import phrase
from bot.support.markup import plain
from channels.base import Button, Outgoing
from common.text import Text
from state.notes import Note
from workspaces.text import FileError


class MoneySettings(Struct, frozen=True):
    watch: tuple[Path, ...] = ()
    """Statements are imported from these folders. A folder inside one names their account."""


SETTINGS = Setting("money", MoneySettings, MoneySettings())
_SEEN = Note("money:seen", str)
"""Each file, by a digest of its path, has its size and time when it was dealt with."""
_WAITING = Note("money:unclear", int)
"""A file that needs a model is tried again once the books have another number of statements."""
_BEGUN = Note("money:watched", ImportReport)
_ENDINGS = re.compile(r"(?i)\.(csv|tsv|xls[xm]?|ods|ofx|qfx|xml|sta|mt940|940|txt|pdf|eml)")
_AT_REST = 5
"""A file that has changed within so many seconds may be half written."""
_UNCLEAR = phrase(
    "⚠️ I cannot tell the columns or the account of {name}. Send it to your finance advisor "
    "once, and later ones will need no help."
)


@dataclass(eq=False, repr=False)
class Watcher:
    importer: Importer

    def __post_init__(self) -> None:
        self._rada = self.importer.books.rada

    def folders(self) -> tuple[Path, ...]:
        home = self._rada.home
        return home.setting(SETTINGS).watch if home.is_server else ()

    def check(self, report: Report) -> None:
        for folder in self.folders():
            if not folder.is_dir():
                report.problem(Text("`money.watch` names {path}, which is no folder.", path=folder))

    async def look(self) -> None:
        notes = self._rada.store.notes
        for folder in self.folders():
            for path, stamp in await asyncio.to_thread(_files_in, folder):
                chat = self._rada.channels.main_chat()
                key = id_for(str(path)) + id_for(path.name, str(path))
                is_new = notes.get(_SEEN, key) != stamp
                waited = notes.get(_WAITING, key)
                if chat and (is_new or waited not in (None, self._size())):
                    account = "" if path.parent == folder else path.parent.name
                    await self._take(chat, path, account, key, stamp, is_new)

    async def _take(
        self, chat: str, path: Path, account: str, key: str, stamp: str, is_new: bool
    ) -> None:
        store = self._rada.store
        try:
            ready = await self.importer.prepare(path, path.name, Origin(), account)
            report = store.notes.get(_BEGUN, key) or self.importer.report(ready.plan)
            store.notes.set(_BEGUN, report, key)
            with store.db.transaction():
                self.importer.apply(ready)
                self._settle(key, stamp)
                # A statement that is in the books already is no news.
                if report.imported.statements:
                    self._tell(chat, report.text, report.imported)
        except (Unclear, FileError) as error:
            is_unclear = isinstance(error, Unclear)
            with store.db.transaction():
                self._settle(key, stamp, self._size() if is_unclear else None)
                if isinstance(error, FileError):
                    self._tell(chat, refusal(path.name, error))
                elif is_new:
                    self._tell(chat, _UNCLEAR(name=plain(path.name)))

    def _size(self) -> int:
        return len(self.importer.books.imports.all())

    def _settle(self, key: str, stamp: str, waiting: int | None = None) -> None:
        notes = self._rada.store.notes
        notes.set(_SEEN, stamp, key)
        notes.set(_WAITING, waiting, key)
        notes.set(_BEGUN, None, key)

    def _tell(self, chat: str, text: str, imported: Imported | None = None) -> None:
        messenger = self._rada.messenger
        message = Outgoing(RADA, text, quiet=True)
        key = messenger.keep(chat, UNDO, imported, on=message) if imported else None
        buttons = (Button(phrases.UNDO(), f"undo:{key}"),) if key else ()
        about = [Line(text, BOOKS, is_untrusted=True)]
        messenger.ring(chat, replace(message, buttons=buttons), tag=key, about=about)


def _files_in(folder: Path) -> list[tuple[Path, str]]:
    found = []
    for path in sorted([*folder.glob("[!.~]*"), *folder.glob("[!.~]*/[!.~]*")]):
        with suppress(OSError):
            status = path.stat()
            is_at_rest = abs(time.time() - status.st_mtime) > _AT_REST
            if path.is_file() and _ENDINGS.fullmatch(path.suffix) and is_at_rest:
                found.append((path, f"{status.st_size}:{status.st_mtime_ns}"))
    return found
