"""/household and its page, and clearing away what people who have left had shared."""

import shutil
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from bot.api.context import Context
from bot.core.common import PEOPLE_MENU, author_of, tag_of
from bot.core.feature import Call
from bot.core.names import named_by
from bot.core.pages import Item, Panel, Query
from bot.core.records.rows import Row
from bot.features.household.rows import NOBODY_ELSE, SPEAKER, SharedView
from bot.features.household.things import FILES
from bot.support.languages import phrase, tr
from bot.support.markup import plain
from channels.base import Outgoing
from workspaces.text import FileError

TITLE = phrase("Household")
_MOST_MESSAGES = 12
_ON_THE_PAGE = 200
_UNLISTED_FOR = 3600
"""A document's files are copied before its row is written, and a kill may come between."""
_HOW = phrase(
    "Just tell an advisor what to share: a list, an event, a fact, a document, an account, or a "
    "reminder for somebody. You approve each. /lists has the lists, and /together puts a question "
    "to everybody."
)


@dataclass(eq=False, repr=False)
class Overview:
    rada: Context
    views: Sequence[SharedView]

    def show(self, call: Call) -> None:
        """Each of the others' things is a message of its own, which goes when it is withdrawn."""
        chat = call.chat
        common = self.rada.common
        messenger = self.rada.messenger
        if not common.exists:
            messenger.say(chat, NOBODY_ELSE())
            return
        words = call.text.strip()
        rows = [(view, one) for view in self.views for one in view.listed()]
        rows = named_by(words, rows, lambda pair: pair[1].text) if words else rows
        for view, row in rows[-_MOST_MESSAGES:]:
            item = view.item(row)
            view.send(chat, row, f"{item.text}\n{plain(item.note)}", "shown")
        lines = [self._who(), _HOW()]
        if rows[:-_MOST_MESSAGES]:
            lines.append(tr("There are more. Add some words to find one: /household boiler"))
        people = self.rada.menus.button(chat, tr("👥 People"), (PEOPLE_MENU,))
        messenger.send(chat, Outgoing(SPEAKER(), "\n\n".join(lines), (people,)))

    def panels(self, query: Query) -> list[Panel]:
        panels = [
            Panel(view.title(), [view.row(one) for one in view.listed()[::-1][:_ON_THE_PAGE]])
            for view in self.views[::-1]
        ]
        people = Item(self._who(), choices=[(tr("👥 People"), (PEOPLE_MENU,))], is_open=True)
        return [*panels, Panel(items=[people], note=_HOW())]

    def is_untidy(self) -> bool:
        return self.rada.common.exists and bool(self._left_behind() or self._strays())

    def tidy(self) -> None:
        with self.rada.store.db.transaction():
            for view, row in self._left_behind():
                if view.is_settled(row):
                    view.book.remove(row)
                else:
                    self.rada.common.retract([tag_of(row)], also_here=True)
                    view.take_away(row)
        for folder in self._strays():
            shutil.rmtree(folder, ignore_errors=True)

    def _who(self) -> str:
        common = self.rada.common
        if not common.others:
            return NOBODY_ELSE()
        return tr("Also in this household: {names}.", names=common.names(common.others))

    def _left_behind(self) -> list[tuple[SharedView, Row]]:
        """The host's home clears up, since it is the one that stays."""
        roster = self.rada.home.household.roster
        gone = {*roster.left, *roster.people} - {*roster.members}
        views = () if self.rada.home.host or not gone else self.views
        return [(view, one) for view in views for one in view.book.all() if author_of(one) in gone]

    def _strays(self) -> list[Path]:
        if self.rada.home.host:
            return []
        with suppress(FileError, OSError):  # With an unreadable list, every file would seem one.
            book = self.views[0].book
            tags = set(map(tag_of, book.in_file(book.collection.pattern)))
            folders = (
                one for one in (self.rada.common.folder / FILES).glob("h*") if one.name not in tags
            )
            return [one for one in folders if time.time() - one.stat().st_mtime > _UNLISTED_FOR]
        return []
