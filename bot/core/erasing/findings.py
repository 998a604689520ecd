"""Lists what else holds an erasure's words, and says of each whether it is ticked at first."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from bot.core.erasing import kinds, telling
from bot.core.erasing.asides import Asides
from bot.core.erasing.cutter import Cutter
from bot.core.erasing.documents import Documents
from bot.core.erasing.erasure import Erasure, Places, joined, path_key, record_key
from bot.core.erasing.exchanges import sent_files
from bot.core.erasing.hints import Hints
from bot.core.erasing.holders import Holders
from bot.core.erasing.kinds import Kind, Shelves
from bot.core.erasing.plan import Found, Plan
from bot.core.erasing.sentences import Sentence, grouped, sentences_in
from bot.core.erasing.sources import Sources, quotes_of
from bot.core.erasing.subject import Subject
from bot.core.erasing.words import Words, plain_form
from state import logs, shelf
from state.pages import INFERRED, Row
from state.stems import is_phrase

_NOTE = re.compile(r"(?i)(?!.*/artifacts/received/|run/|state/documents/).*\.(md|txt)")
_MEMORY = (Kind.LOG, Kind.MONTH, Kind.RECORDS, Kind.PROSE)


def document_found(root: Path, path: str, text: str, is_ticked: bool) -> Found:
    """A note loses only its sentences, and any other document goes whole."""
    if text and _NOTE.fullmatch(path):
        takes = Erasure(Places(notes=[path_key(kinds.original(path))]))
        return Found("note", path, text, is_ticked, if_ticked=takes)
    takes = Erasure(Places(contents=Documents(root).contents_of(path)), files=[path])
    return Found("file", path, text, is_ticked, 1, takes, Erasure(kept_files=[path]))


@dataclass(eq=False, repr=False)
class Findings:
    root: Path
    shelves: Shelves
    subject: Subject
    sources: Sources
    holders: Holders
    asides: Asides
    plan: Plan
    parts: set[str]
    """If the subject is a description, these are its words."""

    def add_to_plan(self, hints: Hints) -> None:
        plan = self.plan
        cutter = Cutter(plan.erasure, self.shelves)
        # What is left once all that needs no question has gone.
        certain = Cutter(Erasure(plan.erasure.places), self.shelves)
        for conversation in cutter.sources:
            path = logs.in_home(conversation)
            self.holders.texts.setdefault(path, kinds.read(self.root, path, Kind.LOG))
        sentences: list[Sentence] = []
        others: list[Found] = []
        for path, text in self.holders.texts.items():
            kind = self.shelves.kind_of(path)
            before = len(sentences), len(others)
            if kind is Kind.RECORDS and not shelf.is_card(path):
                others += self._records_found(path, text, cutter)
            if shelf.is_card(path):
                others += self._card_found(path, text, cutter)
            elif kind is Kind.DOCUMENT:
                others += self._documents_found(path, text, cutter)
            elif kind in _MEMORY and (cutter.finder.may_hold(text) or hints.finder.may_hold(text)):
                left = certain.cut(path, text)
                sentences += sentences_in(path, left, cutter, hints)
                others += self._sent_files_found(path, left, cutter)
            if before != (len(sentences), len(others)) or cutter.cut(path, text) != text:
                plan.paths.append(path)
        others += self._files_behind_inferences()
        self.asides.untick_nearest(others, cutter.finder)
        plan.found = [*grouped(sentences, plan.erasure.words), *_merged(others)]
        searched = {*self.holders.logged_whole, *(one.name for one in others)}
        unread = (path for path in self.holders.unread if path not in searched)
        plan.unread = [path for path in unread if not self._goes_anyway(path)]
        wanted = {*plan.unread, *(one.name for one in others)}
        plan.senders = {path: one for path, one in self.holders.senders.items() if path in wanted}

    def _files_behind_inferences(self) -> Iterator[Found]:
        """What an advisor has inferred may rest on any file of that conversation."""
        rows = (Row("board", text) for _, text in self.subject.facts if INFERRED in text)
        inferred_in = {conversation for row in rows for conversation in row.own_sources[:1]}
        for path, places in self.holders.senders.items():
            is_there = (self.root / path).is_file()
            if (
                inferred_in.intersection(places.journal)
                and is_there
                and not self._goes_anyway(path)
            ):
                yield document_found(self.root, path, "", is_ticked=True)

    def _records_found(self, path: str, text: str, cutter: Cutter) -> Iterator[Found]:
        file = kinds.original(path)
        if file in cutter.erasure.files:
            return
        is_by_words = bool(self.subject.words)
        records = [one for one in self.holders.records(path, text) if not one.is_prose]
        if records and cutter.finder.holds(Path(file).stem.replace("-", " ")):
            takes = Erasure(
                Places(records=[record_key(file, one) for one in records]), files=[path]
            )
            is_made = all(map(self.sources.has_made, records))
            yield Found("file", path, "", is_by_words or is_made, if_ticked=takes)
        digests = cutter.erasure.places.digests
        for record in records:
            key = record_key(file, record)
            is_made = record.origin.conversation in cutter.sources and self.sources.has_made(record)
            is_made |= not digests.isdisjoint(shelf.HANDLE.findall(record.typed))
            if key in cutter.erasure.places.records:
                continue
            is_meant = bool(self.parts) and self.parts <= set(telling.parts_of(record.typed))
            is_swept = self.sources.is_swept(record.origin.conversation)
            if is_made or is_meant or is_swept or cutter.finder.holds(record.typed):
                is_asked = is_meant or (is_by_words and cutter.finder.has_phrase(record.typed))
                is_near = record.origin.conversation in cutter.sources and not quotes_of(record)[1:]
                phrases = [plain_form(one) for one in quotes_of(record) if is_phrase(one, 4)]
                # Its receipt has none of the rare words either.
                words = Words(sentences=phrases, phrases=phrases if is_meant else [])
                takes = Erasure(Places(records=[key]), words)
                is_own = (is_made or is_near) and not self.asides.has(record, file, cutter.finder)
                is_ticked = is_asked or is_own
                keeps = Erasure(kept_records=[key])
                yield Found("record", file, record.summary, is_ticked, 1, takes, keeps)

    def _card_found(self, path: str, text: str, cutter: Cutter) -> Iterator[Found]:
        """A card and its document go together, or stay together."""
        file = self.sources.documents.file_beside(path)
        own = shelf.sections(text)
        sentence = next(cutter.finder.sentences_in("".join([own.text, "\n", *own.parts])), "")
        if sentence and not self._goes_anyway(file):
            found = document_found(self.root, file, sentence, is_ticked=False)
            found.if_not.kept_records = [
                record_key(path, one) for one in self.holders.records(path, text)
            ]
            yield found

    def _documents_found(self, path: str, text: str, cutter: Cutter) -> Iterator[Found]:
        sentence = next(cutter.finder.sentences_in(text), "")
        is_named = cutter.finder.holds(Path(path).stem.replace("-", " "))
        if (sentence or is_named) and not self._goes_anyway(path):
            is_ticked = path in self.sources.written or path.startswith(kinds.TRASH)
            yield document_found(self.root, path, "" if is_named else sentence, is_ticked)

    def _sent_files_found(self, path: str, log: str, cutter: Cutter) -> Iterator[Found]:
        """A sent document's text stands in its log, which saves reading it again."""
        for entry in logs.numbered_entries(log) if kinds.conversation_of(path) else ():
            for sent in sent_files([entry]):
                file = self.sources.documents.place_of(logs.persona_in(log), sent)
                sentence = next(cutter.finder.sentences_in(entry.body), "")
                if sentence and (self.root / file).is_file() and not self._goes_anyway(file):
                    yield document_found(self.root, file, sentence, is_ticked=False)

    def _goes_anyway(self, path: str) -> bool:
        places = self.plan.erasure.places
        is_on_shelf = shelf.digest_in(path) in places.digests
        return is_on_shelf or kinds.content_of(self.root / path) in places.contents


def _merged(found: list[Found]) -> list[Found]:
    """Lists a thing once, though conflicts/ or a log may show it again. The ticked stand first."""
    groups = defaultdict(list)
    for one in found:
        groups[one.name, one.text if one.kind == "record" else ""].append(one)
    merged = []
    for first, *others in groups.values():
        for one in others:
            first.if_ticked = joined(first.if_ticked, one.if_ticked)
            first.if_not = joined(first.if_not, one.if_not)
        merged.append(first)
    return sorted(merged, key=lambda one: not one.is_ticked)
