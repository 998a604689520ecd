"""One home's way to household/, which holds what its people have shared by a tap.

No home writes to another. Each reads these files, and acts on what it finds for itself.
"""

import hashlib
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from bot.core.messenger import answering
from bot.core.records import book
from bot.core.records.record import Origin, R, Record, id_for
from bot.core.records.rows import Row
from bot.core.tools import ToolContext, ToolError
from bot.home.guest import read_within
from bot.home.home import Home
from bot.home.household import HOST
from bot.support.languages import tr
from bot.support.markup import plain
from bot.support.wording import listed
from common.folders import named
from state import files
from state.markdown import MarkdownFiles, Reader
from state.notes import Note
from state.pages import one_line
from state.store import Store
from workspaces.text import fold

PEOPLE_MENU = "people-here"
SOURCE = "other people of the household"
"""Their words reach a model under this name, as a stranger's text."""
_TO = "to "
_SEEN = Note("household-seen", bool)


class _CommonFiles(MarkdownFiles):
    """They are in nobody's git, so that what is withdrawn is gone."""

    def __init__(self, home: Home, store: Store) -> None:
        read = partial(read_within, home.household.folder)
        reader = Reader(read, partial(home.last_good.load, read=read), named)
        super().__init__(home.household.root, store.db, reader)
        self._household = home.household

    def change(self, path: Path, edit: Callable[[str], str], message: str) -> None:
        with self._household.locked():
            while True:
                stamp = files.stamp(path)
                before = self.read(path)
                after = edit(before)
                if after == before or files.replace(path, after, expecting=stamp):
                    return


class Common:
    def __init__(self, home: Home, store: Store) -> None:
        self.home = home
        self.me = home.member
        self.name_of = home.household.name_of
        self.folder = home.household.folder
        self.withdrawals = self.folder / "withdrawn" / self.me
        """An empty file here names each thing of which this home must erase its copies."""
        self._notes = store.notes
        self._files = _CommonFiles(home, store)

    @property
    def exists(self) -> bool:
        return self.home.household.roster.has_begun

    @property
    def others(self) -> list[str]:
        return [key for key in self.home.household.roster.members if key != self.me]

    def book(self, collection: book.Collection[R]) -> book.Book[R]:
        """Its pattern begins with household/. Its rows' stamps name a person, and no persona."""
        return book.Book(collection, self.home, self._files)

    def names(self, keys: Iterable[str]) -> str:
        """Returns Markdown."""
        return listed([plain(self.name_of(key)) for key in keys] or [tr("nobody")])

    def find(self, names: Sequence[str]) -> list[str]:
        """Returns the others of those names, or with no name all of them. Raises ToolError."""
        keys = {fold(word): key for key in self.others for word in (key, self.name_of(key))}
        if not keys:
            raise ToolError("Nobody else is in the household. The person can send /invite.")
        if not all(fold(name.strip()) in keys for name in names):
            known = ", ".join(map(self.name_of, self.others))
            raise ToolError(f"Nothing was done. Spell each name as one of: {known}.")
        return list(dict.fromkeys(keys[fold(name.strip())] for name in names)) or self.others

    def new_row(self, context: ToolContext, text: str, to: Sequence[str], *marks: str) -> Row:
        origin = Origin(self.me, False, context.conversation.id)
        name = id_for(self.me, context.new_id())
        return Row(id=name, origin=origin, text=text, marks=(*marks, *addressed_to(to)))

    def is_mine(self, record: Record) -> bool:
        return author_of(record) == self.me

    def may_see(self, row: Row) -> bool:
        """A row is for those whom its card has named, and not for whoever joins later."""
        is_there = author_of(row) in self.home.household.roster.members
        return is_there and (self.is_mine(row) or self.me in readers_of(row))

    def told(self, record: Record, text: str) -> str:
        """Words it for a model, in one line that says whose it is and that erasing can find."""
        if self.is_mine(record):
            return f"{one_line(text)} (by the person)"
        name = self.name_of(author_of(record))
        return f"{one_line(text)} (by {name}, {self.seen(tag_of(record))})"

    def seen(self, tag: str) -> str:
        """Notes that this home may now hold a copy, and returns the tag."""
        self._notes.set(_SEEN, True, tag)
        return tag

    @contextmanager
    def showing(self, record: Record) -> Iterator[None]:
        """The messages that the block sends are deleted when the record is withdrawn."""
        before = answering.set(self.seen(tag_of(record)))
        try:
            yield
        finally:
            answering.reset(before)

    def retract(self, tags: Collection[str], also_here: bool = False) -> None:
        """Has the other homes erase their copies. Only tags travel, and no words."""
        for key in [*self.others, *([self.me] if also_here else [])]:
            for tag in tags:
                files.replace(self.withdrawals.with_name(key) / tag, "")

    def has_seen(self, tag: str) -> bool:
        return bool(self._notes.get(_SEEN, tag))

    def forget_seen(self, tag: str) -> None:
        self._notes.set(_SEEN, None, tag)


def author_of(record: Record) -> str:
    """Only the host can have typed a row that has no stamp."""
    return record.origin.persona or HOST


def readers_of(row: Row) -> list[str]:
    return [mark.removeprefix(_TO) for mark in row.marks if mark.startswith(_TO)]


def addressed_to(keys: Iterable[str]) -> tuple[str, ...]:
    return tuple(_TO + key for key in keys)


def tag_of(record: Record) -> str:
    return tag_for(author_of(record), record.id)


def tag_for(*parts: str) -> str:
    """It stands beside every copy that code makes in another home, and is no word of anybody's."""
    return "h" + hashlib.sha256(ascii(parts).encode()).hexdigest()[:9]
