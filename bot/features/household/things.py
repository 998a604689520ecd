"""The facts, documents and accounts in household/shared.md, and the files that go with them."""

import shutil
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from bot.api.context import Context
from bot.core.common import addressed_to, readers_of, tag_of
from bot.core.pages import Item
from bot.core.records.book import Collection
from bot.core.records.record import id_for
from bot.core.records.rows import Row
from bot.core.records.view import Deed
from bot.core.scheduler import Due
from bot.core.shelf.keeper import MOST_SENT
from bot.features.household.rows import (
    WITHDRAW,
    WITHDRAW_LABEL,
    SharedView,
    Undated,
    value_of,
    with_marks,
)
from bot.support.languages import phrase, tr
from bot.support.markup import plain
from bot.support.wording import listed

THINGS = Collection("household-things", "household/shared.md", Undated("Shared"))
DOCUMENT = "document"
ACCOUNT = "account"
_FACT = "fact"
FILES = "files"
_NEWEST_TOLD = 30
_SIGNS = {DOCUMENT: "📄", ACCOUNT: "💳", _FACT: "💬"}


def kind_of(row: Row) -> str:
    if value_of(row, DOCUMENT):
        return DOCUMENT
    return ACCOUNT if ACCOUNT in row.marks else _FACT


class Things(SharedView):
    def __init__(self, rada: Context) -> None:
        super().__init__(rada, THINGS)
        self.title = phrase("Shared")

    def folder_of(self, row: Row) -> Path:
        return self.common.folder / FILES / tag_of(row)

    def document_of(self, row: Row) -> Path | None:
        return next(self.folder_of(row).glob("document/*"), None)

    def text_of(self, row: Row) -> Path:
        return self.folder_of(row) / "text.txt"

    def table_of(self, row: Row) -> Path:
        return self.folder_of(row) / "payments.json"

    def item(self, record: Row) -> Item:
        note = self.author(record)
        if self.common.is_mine(record):
            readers = [key for key in readers_of(record) if key in self.common.others]
            names = listed(list(map(self.common.name_of, readers)) or [tr("nobody")])
            note = tr("yours, seen by {names}", names=names)
        return Item(f"{_SIGNS[kind_of(record)]} {plain(record.text)}", note=note)

    def plan(self) -> Iterator[Due]:
        """Whoever is told something should hear of it without having to look."""
        chat = self.rada.channels.main_chat()
        theirs = [one for one in self.visible() if not self.common.is_mine(one)]
        for row in theirs[-_NEWEST_TOLD:] if chat else ():
            tell = partial(self._tell, str(chat), row)
            yield Due(self.rada.clock.now(), tell, {tag_of(row): "told"})

    def _tell(self, chat: str, row: Row) -> None:
        heading = tr("{name} shares this with you:", name=plain(self.author(row)))
        text = f"{heading}\n{self.item(row).text}"
        self.send(chat, row, text, "shown", rings=kind_of(row) == _FACT)

    def version(self, record: Row) -> str:
        """Withdraw still works after somebody has been added."""
        return id_for(record.text)

    def actions(self, record: Row, mode: str) -> dict[str, str]:
        verbs = {"send": tr("📄 Send it")} if kind_of(record) == DOCUMENT else {}
        if not self.common.is_mine(record):
            return verbs
        newcomers = [key for key in self.common.others if key not in readers_of(record)]
        for key in newcomers:
            verbs[f"show_{key}"] = tr("Also for {name}", name=self.common.name_of(key))
        return verbs | {WITHDRAW: WITHDRAW_LABEL()}

    def perform(self, deed: Deed[Row]) -> str:
        row = deed.record
        if deed.verb == WITHDRAW:
            return self.withdraw(row)
        if deed.verb == "send":
            return self.send_document(deed.chat, row)
        wider = with_marks(row, *addressed_to([deed.verb.removeprefix("show_")]))
        self.book.put(wider)
        return self.standing(wider)

    def standing(self, record: Row) -> str:
        return plain(self.item(record).note)

    def send_document(self, chat: str, row: Row) -> str:
        path = self.document_of(row)
        if path is None or not 0 < path.stat().st_size <= MOST_SENT:
            return tr("Its file is gone, empty, or too large to send.")
        with self.common.showing(row):
            self.messenger.attach(chat, None, path.name, path.read_bytes(), "")
        return tr("Sent to the chat.")

    def digest_of(self, row: Row) -> str:
        return value_of(row, DOCUMENT)

    def take_away(self, row: Row) -> None:
        shutil.rmtree(self.folder_of(row), ignore_errors=True)
        super().take_away(row)
