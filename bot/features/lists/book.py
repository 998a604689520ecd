"""The lists in state/lists/, a task list each, and the names that they go by."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path

from bot.core.names import name_for, named_by, stem_for
from bot.core.records.book import Book, Change, Collection
from bot.core.records.record import Origin, id_for
from bot.core.records.rows import COPIED, Row, TaskList
from state.pages import comparable
from state.stems import main_stems

MOST_ITEMS = 1000
LONGEST_ITEM = 300
_MOST_MISSED = 10
"""After so many words that fit nothing, only exact ones are looked for, which is quick."""
_FILLER = re.compile(r"^(?:(?:my|our|the|list-of|seznam|lista)-)+|-(?:list|seznam)$")


class Checklist(TaskList):
    is_dated = False

    def is_called(self, file: str, name: str) -> bool:
        return key_of(name) == key_of(Path(file).stem)


LISTS = Collection("lists", "state/lists/*.md", Checklist(""))
COMMON_LISTS = Collection("household-lists", "household/lists/*.md", Checklist(""))


def key_of(name: str) -> str:
    """Returns the same for "To-do", "todo list" and "my TO DO"."""
    return _FILLER.sub("", name_for(name)).replace("-", "")


def title_of(file: str) -> str:
    return Path(file).stem.replace("-", " ")


def by_list(items: Iterable[Row]) -> dict[str, list[Row]]:
    """Two files whose names differ only in spelling, as a sync can leave, are one list."""
    by_file = defaultdict[str, list[Row]](list)
    for one in items:
        by_file[one.file].append(one)
    lists = defaultdict[str, list[Row]](list)
    for file, own in by_file.items():
        lists[key_of(Path(file).stem)] += own
    return dict(lists)


@dataclass
class Update:
    """What a wish would do to a list, of which its author sees `items`."""

    items: list[Row]
    added: list[Row] = field(default_factory=list)
    ticked: list[Row] = field(default_factory=list)
    removed: list[Row] = field(default_factory=list)
    missed: list[str] = field(default_factory=list)
    """These words fit no item, or several."""
    _ticked_on_arrival: set[str] = field(default_factory=set)

    def remove(self, words: str) -> None:
        left = [one for one in self.items if one not in self.removed]
        self.removed += self._meant(words, left)

    def tick(self, words: str, adding: Sequence[str] = ()) -> None:
        """The words may name an item that the same wish is `adding`."""
        is_there = any(one.is_open and _plain(one.text) == _plain(words) for one in self.items)
        if not is_there and _plain(words) in map(_plain, adding):
            self._ticked_on_arrival.add(_plain(words))
            return
        found = self._meant(words, self.items)
        self.ticked += [one for one in found if one.is_open and one not in self.ticked]

    def add(self, texts: Sequence[str], file: str, origin: Origin, seed: str) -> None:
        """An open item is not added again, and a ticked one gets its row back."""
        gone = {one.id for one in (*self.removed, *self.ticked)}
        left = [one for one in self.items if one.id not in gone]
        known = {_plain(one.text): one for one in sorted(left, key=lambda one: one.is_open)}
        for text in texts:
            old = known.get(_plain(text))
            is_ticked = _plain(text) in self._ticked_on_arrival
            if old and (old.is_open or is_ticked):
                continue
            new = Row(id=id_for(seed, text), origin=origin, file=file, text=text)
            if is_ticked:
                new = replace(new, status="done")
            known[_plain(text)] = replace(new, id=old.id, file=old.file) if old else new
            self.added.append(known[_plain(text)])

    def mark_copied(self, said: Sequence[str]) -> None:
        """After a stranger's text, an item that is not in the person's words may be from there."""
        own = main_stems("\n".join(said))
        self.added = [
            one if main_stems(one.text) <= own else replace(one, marks=(COPIED,))
            for one in self.added
        ]

    def _meant(self, words: str, items: list[Row]) -> list[Row]:
        """If milk is ticked already, "milk" does not mean the oat milk."""
        found = [one for one in items if _plain(one.text) == _plain(words)]
        if not found and len(self.missed) < _MOST_MISSED:
            found = named_by(words, (one for one in items if one.is_open), lambda one: one.text)
        if len({_plain(one.text) for one in found}) == 1:
            return found
        self.missed.append(words)
        return []


@dataclass(eq=False, repr=False)
class Lists:
    book: Book[Row]

    def files_by_list(self) -> dict[str, list[str]]:
        folder = self.book.collection.pattern.rpartition("/")[0]
        files = defaultdict[str, list[str]](list)
        for path in self.book.paths():
            files[key_of(path.stem)].append(f"{folder}/{path.name}")
        return dict(files)

    def files_of(self, name: str) -> list[str]:
        """Returns the list's files, or the one that it would get."""
        new = self.book.collection.pattern.replace("*", _FILLER.sub("", stem_for(name)))
        return self.files_by_list().get(key_of(name), [new])

    def items(self, name: str) -> list[Row]:
        """Raises FileError."""
        return [one for file in self.files_of(name) for one in self.book.in_file(file)]

    def is_too_long(self, name: str, update: Update) -> bool:
        closed = {one.id for one in (*update.ticked, *update.removed)}
        staying = sum(one.is_open and one.id not in closed for one in self.items(name))
        return bool(update.added) and staying + len(update.added) > MOST_ITEMS

    def apply(self, update: Update) -> list[Change]:
        """Writes each file once, however many items change."""
        files = dict.fromkeys(one.file for one in (*update.added, *update.ticked, *update.removed))
        return [change for file in files for change in self._write(file, update)]

    def _write(self, file: str, update: Update) -> list[Change]:
        layout = self.book.layout
        seen = {one.id: _plain(one.text) for one in update.items if one.file == file}
        added = [one for one in update.added if one.file == file]
        changed: dict[str, Row | None] = {
            one.id: one for one in added if seen.get(one.id) == _plain(one.text)
        }
        new = [one for one in added if one.id not in changed]
        changed |= {one.id: replace(one, status="done") for one in update.ticked if one.id in seen}
        changed |= {one.id: None for one in update.removed if one.id in seen}

        def edit(text: str) -> str:
            text = layout.rewritten(file, text, lambda one: changed.get(one.id, one))
            taken = {one.id for one in layout.records(file, text)}
            return layout.added(text, [_with_free_id(one, taken) for one in new]) if new else text

        return self.book.edit(file, edit)


def _with_free_id(item: Row, taken: set[str]) -> Row:
    """Among a thousand items, two may well draw the same six digits."""
    while item.id in taken:
        item = replace(item, id=id_for(item.id))
    taken.add(item.id)
    return item


@lru_cache(maxsize=4096)
def _plain(text: str) -> str:
    return comparable(text).strip(" .")
