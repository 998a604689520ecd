"""How the person wants to be spoken to, on the Memory page."""

import re
from dataclasses import dataclass, replace

from bot.core.messenger import Messenger
from bot.core.pages import Field, Form, Item, Panel, link
from bot.core.records.book import Book
from bot.core.records.view import saved
from bot.core.screens import Screen
from bot.features.facts.books import Remembered
from bot.support.languages import tr
from bot.support.markup import plain
from state.pages import one_line
from workspaces.persona import FOR_ALL

MENU = "preference"
_LONGEST = 1000
_LINE = re.compile(
    rf'(?P<start>- [\d-]+: (?P<all>{FOR_ALL} )?)(?P<wish>.*?)(?:\. "(?P<quote>.*)"|\.)?'
    r"(?P<end> \(\[\[[^()]*\]\]\))"
)


@dataclass(eq=False, repr=False)
class Preferences:
    book: Book[Remembered]
    messenger: Messenger

    def panel(self) -> Panel:
        lines = ((one, _LINE.fullmatch(one_line(one.text))) for one in self.book.all())
        return Panel(tr("Preferences"), [self._item(one, line) for one, line in lines if line])

    async def change(self, chat: str, file: str, name: str, typed: str | None = None) -> Screen:
        """With nothing typed, it is forgotten."""
        old = self.book.find(name, file)
        line = _LINE.fullmatch(one_line(old.text)) if old else None
        if not (old and line):
            return Screen(tr("That has changed since."), has_failed=True)
        # A comment's opening would hide the rest of the file from the prompt.
        wish = one_line(typed or "").rstrip(".").replace("<!--", "<! --")
        if typed is not None and not 0 < len(wish) <= _LONGEST:
            problem = tr("A fact takes from 1 to {count:,} characters.", count=_LONGEST)
            return Screen(problem, has_failed=True)
        with self.messenger.store.db.transaction():
            self.messenger.store.markdown.new_edition()
            if typed is None:
                return saved(self.messenger, chat, self.book.remove(old), tr("Forgotten."))
            new = replace(old, text=f"{line['start']}{wish}.{line['end']}")
            return saved(self.messenger, chat, self.book.put(new))

    def _item(self, record: Remembered, line: re.Match[str]) -> Item:
        step = (MENU, record.file, record.id)
        source = link(
            "memory", "marked", conversation=record.origin.conversation, quote=line["quote"] or ""
        )
        who = self.messenger.home.title(record.origin.persona)
        return Item(
            plain(line["wish"]),
            note=tr("For all advisors") if line["all"] else who,
            links=[(tr("Where you said it"), source)],
            choices=[(tr("🗑 Forget"), step)],
            form=Form(step, [Field(tr("What is right"), line["wish"], "lines")]),
        )
