"""Keeps the overview fresh, and sends a month's note once."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import partial

from bot.core.messenger import RADA
from bot.core.scheduler import THIS_MACHINE, Due
from bot.core.sections import Line
from bot.features.money.books import Books
from bot.features.money.importer import LAST_IMPORT
from channels.base import Outgoing

NOTED = "money-noted"
_SETTLED = timedelta(minutes=10)
"""Several statements that are sent one after another get one note."""
_WAIT_FOR_OTHERS = timedelta(days=2)


@dataclass(eq=False, repr=False)
class Notifier:
    books: Books

    def plan_refresh(self) -> Iterator[Due]:
        """Looking at every file of the books would slow an answer, so it comes after that."""
        chat = self.books.rada.channels.main_chat()
        if not (chat and self.books.rada.store.inbox.oldest(chat)) and self.books.is_stale:
            yield Due(self.books.rada.clock.now(), self._refresh, machine=THIS_MACHINE)

    def plan_note(self) -> Iterator[Due]:
        rada = self.books.rada
        note = self.books.overview.note
        chat = rada.channels.main_chat()
        if not (note and chat) or str(note.month) <= (rada.scheduler.last(NOTED, "month") or ""):
            return
        imported = datetime.fromtimestamp(
            rada.store.notes.get(LAST_IMPORT) or 0, rada.clock.now().tzinfo
        )
        yield Due(
            imported + (_WAIT_FOR_OTHERS if note.is_partial else _SETTLED),
            partial(self._send, chat, note.text),
            once={"month": str(note.month)},
            is_ready=lambda: not self.books.is_stale,
        )

    async def _refresh(self) -> None:
        await self.books.refresh()

    def _send(self, chat: str, text: str) -> None:
        about = [Line(text, self.books.owner(), is_untrusted=True)]
        self.books.rada.messenger.ring(chat, Outgoing(RADA, text, quiet=True), about=about)
