"""Reads the home, and keeps the files that may hold something of an erasure."""

from pathlib import Path

from bot.core.erasing import kinds, telling
from bot.core.erasing.cutter import Cutter, has_a_source
from bot.core.erasing.erasure import Erasure, Places, joined
from bot.core.erasing.exchanges import exchanges_in, sent_files
from bot.core.erasing.kinds import Kind, Shelves
from bot.core.erasing.sources import Sources
from bot.core.erasing.words import Finder, Words
from bot.core.records.record import Record
from state import logs, shelf
from state.stems import main_stems

_IN_PART = "It is only the first"


class Holders:
    def __init__(self, root: Path, shelves: Shelves, sources: Sources) -> None:
        self._root = root
        self._shelves = shelves
        self._sources = sources
        self.texts: dict[str, str] = {}
        """These files may hold the words."""
        self.unread: list[str] = []
        self.logged_whole: set[str] = set()
        self.senders: dict[str, Places] = {}
        self.sent_in_erased: list[str] = []
        """These cards are of a conversation that goes whole, whatever its log says."""

    def search(self, wanted: telling.Telling) -> None:
        finder = Finder(
            Words(
                [*wanted.sure, *wanted.if_new, *wanted.hints, *wanted.bystanders],
                phrases=wanted.phrases,
            )
        )
        for path in kinds.walk(self._root):
            kind = self._shelves.kind_of(path)
            text = kinds.read(self._root, path, kind)
            is_named = kind in (Kind.DOCUMENT, Kind.RECORDS) and finder.may_hold(path)
            # Which conversations are sources may not be known yet.
            is_linked = kind in (Kind.MONTH, Kind.RECORDS, Kind.UNDONE) or "\n→ " in text
            is_linked |= kind is Kind.LOG and has_a_source(text)
            if shelf.is_card(path):
                is_linked = self._note_card(path, text)
            if finder.may_hold(text) or is_named or is_linked:
                self.texts[path] = text
            if kind is Kind.LOG and (f"`{shelf.RECEIVED}/" in text or f"`{shelf.PREFIX}" in text):
                self._note_sent_files(kinds.conversation_of(path), text)
                self.texts[path] = text
            elif kind is Kind.DOCUMENT and kinds.PACKED.fullmatch(path):
                self.unread.append(path)
            elif kind is Kind.DOCUMENT and (self._root / path).stat().st_size > kinds.LARGEST:
                self.unread += [path] if path.lower().endswith((".txt", ".csv")) else []

    def new_among(self, words: list[str]) -> list[str]:
        first = min(self._sources.exchanges, default="", key=logs.id_order)
        earlier = (
            text
            for path, text in self.texts.items()
            if words and "" < kinds.conversation_of(path)[:19] < first[:19]
        )
        used = set[str]()
        for text in earlier:
            used |= main_stems(text)
        return [word for word in words if not main_stems(word) <= used]

    def _note_card(self, path: str, text: str) -> bool:
        """Says whether it goes with a conversation. A card's text saves reading its file again."""
        own = shelf.sections(text)
        if own.is_whole:
            self.logged_whole.add(self._sources.documents.file_beside(path))
        sent_in = (shelf.part_in(part).conversation for part in own.parts)
        goes = not set(sent_in).isdisjoint(self._sources.erasure.places.conversations)
        if goes:
            self.sent_in_erased.append(path)
        return goes

    def _note_sent_files(self, conversation: str, log: str) -> None:
        persona = logs.persona_in(log)
        for exchange in exchanges_in(log):
            entries = [(conversation, one.id) for one in exchange.entries]
            for entry in exchange.message:
                for path in (
                    self._sources.documents.place_of(persona, one) for one in sent_files([entry])
                ):
                    known = self.senders.get(path, Places())
                    self.senders[path] = joined(known, Places([], entries, [conversation]))
                    if "<untrusted" in entry.body and _IN_PART not in entry.body:
                        self.logged_whole.add(path)

    def records(self, path: str, text: str) -> list[Record]:
        return list(Cutter(Erasure(), self._shelves).records_in(path, text))
