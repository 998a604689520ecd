"""Applies an erasure to one version of one file: today's, an old one, or another machine's."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from bot.core.erasing.erasure import Erasure, path_key, record_key
from bot.core.erasing.kinds import Kind, Shelves, conversation_of, original
from bot.core.erasing.words import Finder, plain_form
from bot.core.records.layout import Heading, Layout
from bot.core.records.record import Record
from state import logs, stream
from state.logs import ERASED, ID_PATTERN
from workspaces.text import FileError

_LINK = re.compile(rf"\[\[({ID_PATTERN})\]\]")
_ID = re.compile(ID_PATTERN)
_FEW = 20
_BLOCK = re.compile(r'(?s)<untrusted source="([^"]*)">.*?</untrusted>')
_RESULT = re.compile(r"(?m)^→ .*$")


def has_a_source(text: str) -> bool:
    """Says whether it ends by naming the conversation that it was made from."""
    return text.rstrip().endswith("]])")


class Cutter:
    def __init__(self, erasure: Erasure, shelves: Shelves) -> None:
        self.erasure = erasure
        self.shelves = shelves
        self.finder = Finder(erasure.words)
        self.sources = erasure.places.sources
        self.surviving: set[str] | None = None
        """With the words of the records that are to stay, any other that holds the words goes."""
        self._gone = set(erasure.places.conversations)
        self._journal = {*erasure.places.journal, *self._gone}
        self._records = set(erasure.places.records)
        self._record_files = {key.partition(":")[0] for key in self._records}
        self._entries = defaultdict(set)
        for conversation, entry in erasure.places.entries:
            self._entries[conversation].add(entry)

    def is_named(self, path: str) -> bool:
        """Says whether the erasure names a part of the file, whatever words that holds."""
        key = path_key(original(path))
        return conversation_of(path) in self.sources or key in self._record_files

    def may_change(self, text: str) -> bool:
        return self.finder.may_hold(text) or self._links(text)

    def without_copies(self, text: str) -> str:
        """Takes out what code has copied from household/: a whole block, or else a line."""
        if not self._has_tag(text):
            return text
        text = _BLOCK.sub(lambda one: ERASED if self._has_tag(one[1]) else one[0], text)
        return "\n".join(ERASED if self._has_tag(line) else line for line in text.split("\n"))

    def cut(self, path: str, text: str) -> str:
        """Returns what stays of the text. With nothing, the file goes."""
        if not (self.is_named(path) or self.may_change(text)):
            return text
        match self.shelves.kind_of(path):
            case Kind.LOG:
                return self._log(conversation_of(path), text)
            case Kind.MONTH:
                return stream.rewrite(text, self._journal_entry)
            case Kind.RECORDS:
                return self._collection(path, text)
            case Kind.PROSE:
                return self._prose(text)
            case Kind.UNDONE:
                return "".join(one for one in text.splitlines(True) if not self._is_traced(one))
            case Kind.DOCUMENT if path_key(original(path)) in self.erasure.places.notes:
                return self.finder.redact(text)
            case Kind.SCRATCH if path.startswith("run/logs/"):
                return self.finder.redact(text)
            case Kind.SCRATCH if self.finder.holds(text) or self._has_tag(text):
                return ""
            case _:
                return text

    def takes(self, path: str, record: Record) -> bool:
        if record_key(original(path), record) in self._records:
            return True
        if record.is_prose:
            links = _LINK.findall(record.typed)
            return not (self._journal.isdisjoint(links[-1:]) and self._gone.isdisjoint(links))
        is_kept = record_key(original(path), record) in self.erasure.kept_records
        if is_kept or (self.surviving is not None and plain_form(record.words) in self.surviving):
            return False
        if record.origin.conversation in self._gone:
            return True
        return self.surviving is not None and self.finder.holds(record.typed)

    def records_in(self, path: str, text: str) -> Iterator[Record]:
        collection = self.shelves.collection_of(path)
        with suppress(FileError):
            yield from collection.layout.records(original(path), text) if collection else ()

    def _log(self, conversation: str, text: str) -> str:
        if conversation in self._gone:
            return ""
        # Rada's own line for the journal, such as a correction, has a log to itself.
        if self._is_made_from_gone(text) and [who for who, _ in logs.entries(text)] == ["rada"]:
            return ""
        text = logs.without_entries(text, self._entries.get(conversation, ()))
        # What recall gave this conversation of the erased one.
        text = _RESULT.sub(lambda line: f"→ {ERASED}" if self._links(line[0]) else line[0], text)
        return self.finder.redact(text)

    def _journal_entry(self, conversation: str, entry: str) -> str:
        if conversation in self._journal or self._is_made_from_gone(entry):
            return ""
        return self._prose(entry)

    def _is_made_from_gone(self, text: str) -> bool:
        return has_a_source(text) and not self._gone.isdisjoint(_LINK.findall(text)[-1:])

    def _collection(self, path: str, text: str) -> str:
        collection = self.shelves.collection_of(path)
        assert collection, "its kind says that it has one"
        layout: Layout[Any] = collection.layout
        file = original(path)
        try:
            left = layout.rewritten(file, text, lambda one: None if self.takes(path, one) else one)
            left = layout.without_copies(left, self.erasure.places.tags)
            pieces = layout.pieces(file, left)
        except FileError:
            return self.finder.redact(text)
        lines = []
        for piece in pieces:
            if isinstance(piece, Heading):
                lines.append(str(piece))
            elif isinstance(piece, str):
                lines.append(self._prose(piece))
            elif piece.is_prose:
                lines.append(self._prose(piece.typed))
            else:
                lines.append(self._unlinked(piece.typed) if collection.is_memory else piece.typed)
        edited = "".join(lines)
        return text if edited.rstrip("\n") == text.rstrip("\n") else edited

    def _prose(self, text: str) -> str:
        return self._unlinked(self.finder.redact(text))

    def _unlinked(self, text: str) -> str:
        return _LINK.sub(
            lambda link: logs.ERASED_SOURCE if link[1] in self._gone else link[0], text
        )

    def _links(self, text: str) -> bool:
        # A search for each is quicker than the pattern, while they are few.
        may_link = len(self.sources) > _FEW or any(one in text for one in self.sources)
        return self._has_tag(text) or (may_link and not self.sources.isdisjoint(_ID.findall(text)))

    def _has_tag(self, text: str) -> bool:
        return any(tag in text for tag in self.erasure.places.tags)

    def _is_traced(self, line: str) -> bool:
        return self._links(line) or self.finder.holds(line)
