"""A collection, and its records as they stand in one home."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Generic, TypeVar, cast

from msgspec import Struct

from bot.core.formats import Format
from bot.core.records.layout import Layout, text_of
from bot.core.records.merge import merge
from bot.core.records.record import R, Record
from bot.home.home import Home
from bot.memory.audience import Audience
from common.folders import inside
from state import files
from state.markdown import MarkdownFiles
from workspaces.persona import Persona
from workspaces.text import FileError

T = TypeVar("T")


@dataclass(frozen=True)
class Collection(Generic[R]):
    name: str
    """It is stored, so it never changes."""
    pattern: str
    """A glob from the home, in lower case, such as `state/reminders.md`."""
    layout: Layout[R]
    is_memory: bool = False
    """Its files are the core's own, which merges, renames and erases them with no feature."""
    is_large: bool = False
    """It has too many files to be read whole while Rada serves. The search index has its words."""
    is_unstamped: bool = False
    """Its rows have no stamp, but the audience of the record that they came with."""

    @property
    def format(self) -> Format:
        layout = self.layout
        merger = partial(merge, layout)
        return Format(self.pattern, layout.problems, layout.rename, merger, is_large=self.is_large)


class Change(Struct, frozen=True):
    """What has become of one record, with all that it takes to put it back."""

    collection: str
    file: str
    before: str
    """The record as it was, from `Layout.alone`. Empty if it is new."""
    id: str
    version: str
    """Its version afterwards. Empty if it was removed."""
    persona: str = ""
    """Whose it was before, under the name that the persona has now."""


class Book(Generic[R]):
    def __init__(self, collection: Collection[R], home: Home, markdown: MarkdownFiles) -> None:
        self.collection = collection
        self.layout = collection.layout
        self.on_change: Callable[[Change], None] = lambda change: None
        self._format = collection.format
        self._home = home
        self._markdown = markdown
        self._read: dict[Path, tuple[str, list[R]]] = {}
        self._worked_out: dict[tuple[object, str], tuple[list[R], object]] = {}

    def paths(self) -> list[Path]:
        return self._format.files(self._markdown.home)

    def all(self) -> list[R]:
        """Leaves out a file that cannot be read, which `rada check` names."""
        found = []
        for path in self.paths():
            with suppress(FileError):
                found += self._records_in(path, self._markdown.name(path))
        return found

    def in_file(self, file: str) -> list[R]:
        """Follows hand edits. Raises FileError."""
        return self._records_in(self._path(file), file)

    def _records_in(self, path: Path, file: str) -> list[R]:
        stamp = files.stamp(path)
        known = self._read.get(path)  # A thread that reads ahead may replace it meanwhile.
        if known is None or known[0] != stamp:
            text = self._markdown.read_or_last(path)
            records = self.layout.records(str(path), text)
            known = self._read[path] = stamp, [replace(one, file=file) for one in records]
        return known[1]

    def worked_out(self, work: Callable[[list[R]], T], file: str) -> T:
        """Keeps what `work` makes of a file's records, until the file changes. Raises FileError."""
        records = self.in_file(file)
        known = self._worked_out.get((work, file))
        if known is None or known[0] is not records:
            known = self._worked_out[work, file] = records, work(records)
        return cast(T, known[1])

    def find(self, name: str, file: str = "") -> R | None:
        with suppress(FileError):
            records = self.in_file(file) if file else self.all()
            return next((one for one in records if one.id == name), None)
        return None

    def seen_by(self, persona: Persona, file: str = "") -> list[R]:
        """Returns the only records that may be shown to that persona's model."""
        audience = Audience(self._home, persona)
        records = self.in_file(file) if file else self.all()
        return [one for one in records if audience.may_find(one.origin.owner)]

    def worked_out_for(self, persona: Persona, work: Callable[[list[R]], T], file: str) -> T:
        """Is like `worked_out`, with only the records that the persona's model may be shown."""
        if all(map(Audience(self._home, persona).may_find, self.worked_out(_owners, file))):
            return self.worked_out(work, file)
        return work(self.seen_by(persona, file))

    def noted_in(self, conversation: str) -> list[R]:
        return [one for one in self.all() if one.origin.conversation == conversation]

    def put(self, record: R) -> list[Change]:
        """Writes it in the place of the one with its ID, or else as a new one."""
        file = record.file or self.collection.pattern

        def edit(text: str) -> str:
            if any(one.id == record.id for one in self.layout.records(file, text)):
                return self._replaced(file, text, record.id, record)
            new = [replace(record, typed="")]
            return self.layout.added(self.layout.with_room_for(text, new), new)

        return self.edit(file, edit)

    def remove(self, record: R) -> list[Change]:
        file = record.file or self.collection.pattern
        return self.edit(file, lambda text: self._replaced(file, text, record.id, None))

    def edit(self, file: str, edit: Callable[[str], str], message: str = "") -> list[Change]:
        """Applies `edit` to what is on disk now, and returns what that has done to the records."""
        changes: list[Change] = []

        def compared(text: str) -> str:
            edited = edit(text)
            changes[:] = self._changes(file, text, edited)
            return edited

        message = message or f"Update the {self.collection.name}"
        self._markdown.change(self._path(file), compared, message)
        for change in changes:
            self.on_change(change)
        return changes

    def is_as_left(self, change: Change) -> bool:
        """Says whether the record is still as that change has left it."""
        if change.version:
            with suppress(FileError):
                return self._left_by(change, self.in_file(change.file)) is not None
            return False
        return not (self.layout.has_ids and self.find(change.id, change.file))

    def take_back(self, change: Change) -> list[Change]:
        """Puts the record back as it was typed, and leaves all else as it is now."""
        layout = self.layout
        file = change.file
        restored = self._as_before(change)

        def edit(text: str) -> str:
            present = self._left_by(change, layout.records(file, text))
            if present is None:
                return layout.added(layout.with_room_for(text, restored), restored)
            if not restored:
                return self._replaced(file, text, present.id, None)
            pieces = layout.pieces(file, text)
            return "".join(text_of(restored[0] if one == present else one) for one in pieces)

        return self.edit(file, edit, f"Undo a change to the {self.collection.name}")

    def take_back_all(self, file: str, changes: Sequence[Change]) -> list[Change]:
        """Works like `take_back` on each. Many changes to different rows take one write."""
        is_each_once = len({one.id for one in changes}) == len(changes)
        is_plain = self.layout.has_ids and not self.collection.is_memory
        if len(changes) == 1 or not (is_each_once and is_plain):
            return [new for one in changes for new in self.take_back(one)]
        restored = {one.id: self._as_before(one) for one in changes}

        def edit(text: str) -> str:
            missing = dict(restored)
            pieces: list[R | str] = []
            for piece in self.layout.pieces(file, text):
                pieces += [piece] if isinstance(piece, str) else missing.pop(piece.id, [piece])
            text = "".join(map(text_of, pieces))
            rest = [one for some in reversed(missing.values()) for one in some]
            return self.layout.added(self.layout.with_room_for(text, rest), rest) if rest else text

        return self.edit(file, edit, f"Undo a change to the {self.collection.name}")

    def _as_before(self, change: Change) -> list[R]:
        before = change.before
        for old in self.layout.records(change.file, before):
            path = Path(change.file)
            before = self.layout.rename(path, before, old.origin.persona, change.persona)
        return self.layout.records(change.file, before)

    def _left_by(self, change: Change, records: list[R]) -> R | None:
        own = [one for one in records if one.id == change.id]
        candidates = own if self.layout.has_ids else (*own, *records)
        return next((one for one in candidates if one.version == change.version), None)

    def _changes(self, file: str, before: str, after: str) -> list[Change]:
        old = {one.id: one for one in self.layout.records(file, before)}
        new = {one.id: one for one in self.layout.records(file, after)}
        return [
            change_of(self.collection, file, old.get(name), new.get(name))
            for name in old | new
            if old.get(name) != new.get(name)
        ]

    def _replaced(self, file: str, text: str, name: str, new: R | None) -> str:
        return self.layout.rewritten(file, text, lambda one: new if one.id == name else one)

    def _path(self, file: str) -> Path:
        folder, _, name = file.rpartition("/")
        return self._markdown.find(inside(self._markdown.home, folder), name)


def _owners(records: Sequence[Record]) -> set[str]:
    return {one.origin.owner for one in records}


def change_of(collection: Collection[R], file: str, old: R | None, new: R | None) -> Change:
    record = old or new
    assert record, "a change has a record on one of its sides"
    version = new.version if new else ""
    if old is None:
        return Change(collection.name, file, "", record.id, version)
    before = collection.layout.alone(old)
    return Change(collection.name, file, before, old.id, version, old.origin.persona)
