"""Works out what an erasure would take. It changes nothing, and runs in a child process."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import zip_longest
from pathlib import Path

from bot.core.erasing import kinds, telling
from bot.core.erasing.asides import Asides
from bot.core.erasing.cutter import Cutter, has_a_source
from bot.core.erasing.documents import Documents
from bot.core.erasing.erasure import Erasure, Places, joined, path_key, record_key
from bot.core.erasing.exchanges import Exchange, chosen, exchanges_in, sent_files
from bot.core.erasing.hints import Hints
from bot.core.erasing.kinds import Kind, Shelves
from bot.core.erasing.plan import Found, Plan
from bot.core.erasing.sentences import Sentence, grouped, sentences_in
from bot.core.erasing.sources import Sources, quotes_of
from bot.core.erasing.subject import Request, Subject, find_subject
from bot.core.erasing.words import Finder, Words, distinct, plain_form, sentences_of
from bot.core.records.record import Record
from bot.core.shelf.card import cards_in
from bot.home.home import Home
from bot.memory.own_names import everyday_names, own_name
from bot.support import rarity
from state import logs, shelf
from state.pages import INFERRED, Row
from state.stems import is_phrase, main_stems

_NOTE = re.compile(r"(?i)(?!.*/artifacts/received/|run/|state/documents/).*\.(md|txt)")
_MEMORY = (Kind.LOG, Kind.MONTH, Kind.RECORDS, Kind.PROSE)
_READ = re.compile(r'<untrusted source="document:([0-9a-f]+)/')
_IN_PART = "It is only the first"


def make_plan(root: Path, shelves: Shelves, request: Request) -> Plan:
    """Raises FileError if a file of the memory cannot be read, since it might hold the words."""
    home = Home(root)
    subject = find_subject(home.open_store(), shelves, request)
    if subject.rivals:
        return Plan(rivals=subject.rivals)
    return _Planner(home, shelves, subject, request.keep).plan(request.what)


def document_found(root: Path, path: str, text: str, is_ticked: bool) -> Found:
    """A note loses only its sentences, and any other document goes whole."""
    if text and _NOTE.fullmatch(path):
        takes = Erasure(Places(notes=[path_key(kinds.original(path))]))
        return Found("note", path, text, is_ticked, if_ticked=takes)
    takes = Erasure(Places(contents=Documents(root).contents_of(path)), files=[path])
    return Found("file", path, text, is_ticked, 1, takes, Erasure(kept_files=[path]))


class _Planner:
    def __init__(self, home: Home, shelves: Shelves, subject: Subject, keep: str) -> None:
        self._root = home.root
        self._store = home.open_store()
        self._language = home.settings.language
        self._shelves = shelves
        self._subject = subject
        self._sources = Sources(self._store)
        self._documents = self._sources.documents
        self._asides = Asides(subject, keep, self._sources, self._language)
        self._plan = Plan()
        self._texts: dict[str, str] = {}
        """These files may hold the words."""
        self._logged_whole: set[str] = set()
        self._senders: dict[str, Places] = {}
        self._parts: set[str] = set()
        """If the subject is a description, these are its words."""
        self._sent_in_erased: list[str] = []
        """These cards are of a conversation that goes whole, whatever its log says."""

    def plan(self, named: str) -> Plan:
        wanted = self._without_own_names(self._follow_subject())
        self._search(wanted)
        if self._subject.words:
            wanted.phrases += self._forms_meant(Finder(Words(phrases=wanted.phrases)))
            exact = Finder(Words(phrases=wanted.phrases))
            self._follow_words(exact)
            if meant := self._follow_description(exact):
                wanted = telling.of_description(self._subject.words, meant, self._language)
                self._search(wanted)
        rare = [*wanted.sure, *self._new_among(wanted.if_new)]
        new = self._new_among(wanted.hints)
        self._follow_requests(named)
        self._follow_documents()
        words = Words(rare, rarity.lookalikes(rare, self._language), wanted.phrases)
        plan = self._plan
        plan.erasure = joined(self._sources.erasure, Erasure(words=words))
        self._add_copies()
        self._list_found(Hints(wanted.hints, wanted.figures, new, self._said_in))
        told = (one for some in self._sources.exchanges.values() for one in some)
        plan.messages = [one.message[0].body for one in told]
        plan.sent_files = distinct(self._sources.files)
        return plan

    def _follow_subject(self) -> telling.Telling:
        subject = self._subject
        if subject == Subject():
            return telling.Telling()
        if subject.words:
            return self._with_hints(telling.of_words(subject.words, self._language))
        if subject.facts:
            for page, text in subject.facts:
                self._follow_fact(page, Row("board", text))
            rows = [Row("board", text) for _, text in subject.facts]
            return telling.of_facts(rows, self._language)
        if subject.series:
            entries = [one.summary for one in self._follow_series(subject.series)]
            return telling.of_series(Path(subject.series).stem, entries, self._language)
        if subject.document:
            return telling.of_messages(self._follow_document(subject.document), self._language)
        self._sources.add_conversation(subject.conversation)
        told = [one.words for one in self._sources.exchanges[subject.conversation]]
        entry = self._store.stream.entry(subject.conversation)
        wanted = telling.of_messages(
            "\n".join([*told, entry.text if entry else ""]), self._language
        )
        # Other logs repeat its entry wherever it was recalled.
        sentences = sentences_of(entry.text.replace("\n", " ")) if entry else []
        wanted.phrases = [plain_form(one).strip(" .。") for one in sentences if is_phrase(one, 5)]
        return wanted

    def _without_own_names(self, wanted: telling.Telling) -> telling.Telling:
        """A model puts the person's name, town or firm into any fact."""
        subject = self._subject
        pages = self._store.pages
        erased = {text for _, text in subject.facts}
        rows = pages.read(pages.profile).rows()
        stays = [
            one
            for one in rows
            if one.text not in erased and subject.conversation not in one.sources
        ]
        name = own_name(stays) - main_stems(subject.words)
        for words in (wanted.sure, wanted.if_new, wanted.hints):
            words[:] = [word for word in words if name.isdisjoint(main_stems(word))]
        # Another name there may be a partner's. It is offered, unless it is all that the fact has.
        others = everyday_names(stays) - main_stems(subject.words)
        if telling_words := [word for word in wanted.sure if others.isdisjoint(main_stems(word))]:
            wanted.hints += [word for word in wanted.sure if word not in telling_words]
            wanted.sure = telling_words
        return wanted

    def _with_hints(self, wanted: telling.Telling) -> telling.Telling:
        """The facts that hold a name also tell which sentences speak of it without the name."""
        exact = Finder(Words(phrases=wanted.phrases))
        pages = self._store.pages
        rows = (row for path in pages.all() for row in pages.read(path).rows())
        of_facts = telling.of_facts(
            [one for one in rows if exact.has_phrase(one.text)], self._language
        )
        wanted.hints = [one for one in of_facts.hints if not exact.has_phrase(one)]
        if not wanted.sure and len(parts := telling.parts_of(self._subject.words)) == 1:
            # Its other forms may mean something else, so these are only offered.
            wanted.hints += parts
        wanted.figures = of_facts.figures
        return wanted

    def _follow_fact(self, page: str, row: Row) -> None:
        self._plan.things = distinct([*self._plan.things, row.claim_with_topic])
        for record in self._records(page, f"{row.text}\n") + self._records(page, _in_sections(row)):
            self._sources.erasure.places.records.append(record_key(page, record))
        for conversation in row.own_sources[:1]:
            self._sources.add_told(conversation, [row.quote or telling.claim_of(row)])

    def _follow_series(self, path: str) -> list[Record]:
        self._plan.things.append(path)
        erasure = self._sources.erasure
        erasure.files.append(path)
        records = self._records(path, kinds.read(self._root, path, Kind.RECORDS))
        for record in records:
            erasure.places.records.append(record_key(path, record))
            if record.origin.conversation:
                self._sources.add_told(record.origin.conversation, quotes_of(record)[-1:])
        return records

    def _follow_document(self, digest: str) -> str:
        """Returns the words of the messages that it came with."""
        file = self._documents.card_of(digest)
        if not (file and (self._root / file).is_file()):
            return ""
        path = self._documents.file_beside(file)
        self._plan.things += [card.title for card in cards_in(self._root, file)[:1]]
        self._sources.add_document(path)
        told = []
        for conversation in {card.origin.conversation for card in cards_in(self._root, file)} - {
            ""
        }:
            log = self._store.logs.text(conversation)
            for exchange in exchanges_in(log):
                sent = sent_files(exchange.message)
                if any(self._documents.place_of(logs.persona_in(log), one) == path for one in sent):
                    self._sources.add_exchanges(conversation, [exchange])
                    told.append(exchange.words)
        return "\n".join(told)

    def _follow_documents(self) -> None:
        """An answer that was made from reading a document goes with that document."""
        places = self._sources.erasure.places
        for file in self._sent_in_erased:
            self._sources.add_document(self._documents.file_beside(file))
        digests = places.digests
        for path, text in self._texts.items() if digests else ():
            conversation = kinds.conversation_of(path)
            if conversation and not digests.isdisjoint(shelf.HANDLE.findall(text)):
                for exchange in exchanges_in(text):
                    read = _READ.findall("\n".join(one.body for one in exchange.answers))
                    if not digests.isdisjoint(read):
                        places.entries += [(conversation, one.id) for one in exchange.entries]
                        places.journal.append(conversation)

    def _follow_words(self, exact: Finder) -> None:
        """The thing itself is each message and each fact that holds them."""
        requests: list[tuple[str, Exchange]] = []
        for path, text in self._texts.items():
            if conversation := kinds.conversation_of(path):
                some = chosen(exchanges_in(text), exact.has_phrase)
                asking = [one for one in some if any(map(exact.has_phrase, one.to_erase))]
                requests += [(conversation, one) for one in asking]
                if told := [one for one in some if one not in asking]:
                    self._sources.add_exchanges(conversation, told)
            elif (collection := self._shelves.collection_of(path)) and collection.is_memory:
                for one in self._records(path, text):
                    if one.origin.conversation and not one.is_prose and exact.has_phrase(one.typed):
                        self._sources.add_told(one.origin.conversation, quotes_of(one)[-1:])
        is_only_asked = not self._sources.exchanges
        places = self._sources.erasure.places
        for conversation, exchange in requests:
            if is_only_asked:
                self._sources.add_exchanges(conversation, [exchange])
            else:  # The message goes, but whatever else it has asked for stays done.
                places.entries += [(conversation, entry.id) for entry in exchange.entries]
                places.journal.append(conversation)

    def _follow_requests(self, named: str) -> None:
        """The message that asks for the erasure names the thing too. What else came of it stays."""
        wanted = plain_form(named)
        for path, text in self._texts.items():
            conversation = kinds.conversation_of(path)
            exchanges = exchanges_in(text) if conversation and "for_good" in text else ()
            some = (one for one in exchanges if wanted in map(plain_form, one.to_erase))
            entries = [(conversation, entry.id) for one in some for entry in one.entries]
            self._sources.erasure.places.entries += entries

    def _follow_description(self, exact: Finder) -> str:
        """Words that the person never wrote in a row mean the sentences that have them all.

        Returns those sentences. Everyday words alone may meet by chance, so one has to be rare.
        """
        words = self._subject.words
        parts = set(telling.parts_of(words))
        if len(parts) < 2 or not rarity.rare_words(words, self._language):
            return ""
        found = [
            one for one in self._said_otherwise(exact) if parts <= set(telling.parts_of(one[2]))
        ]
        for conversation, exchange, _ in found:
            self._sources.add_exchanges(conversation, [exchange])
            self._parts = parts
        return "\n".join(sentence for _, _, sentence in found)

    def _forms_meant(self, exact: Finder) -> list[str]:
        """Whoever has only ever written "divorced" means that by "divorce"."""
        parts = telling.parts_of(self._subject.words)
        said = self._said_otherwise(exact) if len(parts) == 1 else []
        return telling.longer_forms(parts[0], "\n".join(one[2] for one in said)) if said else []

    def _said_otherwise(self, exact: Finder) -> list[tuple[str, Exchange, str]]:
        """Returns the person's sentences with their places, unless one has the very words."""
        found = []
        for path, text in self._texts.items():
            conversation = kinds.conversation_of(path)
            exchanges = exchanges_in(text) if conversation else []
            for exchange, following in zip_longest(exchanges, exchanges[1:]):
                is_quoted = exact.has_phrase(exchange.words)
                if exchange.to_erase or (is_quoted and following and following.to_erase):
                    continue  # It asks for the erasure, which the advisor may have checked first.
                if is_quoted:
                    return []
                found += [(conversation, exchange, one) for one in _own_sentences(exchange)]
        return found

    def _search(self, wanted: telling.Telling) -> None:
        finder = Finder(
            Words([*wanted.sure, *wanted.if_new, *wanted.hints], phrases=wanted.phrases)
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
                self._texts[path] = text
            if kind is Kind.LOG and (f"`{shelf.RECEIVED}/" in text or f"`{shelf.PREFIX}" in text):
                self._note_sent_files(kinds.conversation_of(path), text)
                self._texts[path] = text
            elif kind is Kind.DOCUMENT and kinds.PACKED.fullmatch(path):
                self._plan.unread.append(path)
            elif kind is Kind.DOCUMENT and (self._root / path).stat().st_size > kinds.LARGEST:
                self._plan.unread += [path] if path.lower().endswith((".txt", ".csv")) else []

    def _note_card(self, path: str, text: str) -> bool:
        """Says whether it goes with a conversation. A card's text saves reading its file again."""
        own = shelf.sections(text)
        if own.is_whole:
            self._logged_whole.add(self._documents.file_beside(path))
        sent_in = (shelf.part_in(part).conversation for part in own.parts)
        goes = not set(sent_in).isdisjoint(self._sources.erasure.places.conversations)
        if goes:
            self._sent_in_erased.append(path)
        return goes

    def _note_sent_files(self, conversation: str, log: str) -> None:
        persona = logs.persona_in(log)
        for exchange in exchanges_in(log):
            entries = [(conversation, one.id) for one in exchange.entries]
            for entry in exchange.message:
                for path in (self._documents.place_of(persona, one) for one in sent_files([entry])):
                    known = self._senders.get(path, Places())
                    self._senders[path] = joined(known, Places([], entries, [conversation]))
                    if "<untrusted" in entry.body and _IN_PART not in entry.body:
                        self._logged_whole.add(path)

    def _new_among(self, words: list[str]) -> list[str]:
        first = min(self._sources.exchanges, default="", key=logs.id_order)
        earlier = (
            text
            for path, text in self._texts.items()
            if words and "" < kinds.conversation_of(path)[:19] < first[:19]
        )
        used = set[str]()
        for text in earlier:
            used |= main_stems(text)
        return [word for word in words if not main_stems(word) <= used]

    def _add_copies(self) -> None:
        """The same file may have been sent again, and its text then stands in that log too."""
        places = self._plan.erasure.places
        for path, text in self._texts.items() if places.contents else ():
            conversation = kinds.conversation_of(path)
            for entry in logs.numbered_entries(text) if conversation else ():
                if any(sent.content in places.contents for sent in sent_files([entry])):
                    places.entries.append((conversation, entry.id))
        places.entries = list(dict.fromkeys(places.entries))

    def _said_in(self, conversation: str) -> str:
        gone = self._sources.exchanges.get(conversation, ())
        exchanges = exchanges_in(self._store.logs.text(conversation))
        return "\n".join(one.words for one in exchanges if one not in gone)

    def _list_found(self, hints: Hints) -> None:
        plan = self._plan
        cutter = Cutter(plan.erasure, self._shelves)
        # What is left once all that needs no question has gone.
        certain = Cutter(Erasure(plan.erasure.places), self._shelves)
        for conversation in cutter.sources:
            path = logs.in_home(conversation)
            self._texts.setdefault(path, kinds.read(self._root, path, Kind.LOG))
        sentences: list[Sentence] = []
        others: list[Found] = []
        for path, text in self._texts.items():
            kind = self._shelves.kind_of(path)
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
        self._asides.untick_nearest(others, cutter.finder)
        plan.found = [*grouped(sentences, plan.erasure.words), *_merged(others)]
        searched = {*self._logged_whole, *(one.name for one in others)}
        unread = (path for path in plan.unread if path not in searched)
        plan.unread = [path for path in unread if not self._goes_anyway(path)]
        wanted = {*plan.unread, *(one.name for one in others)}
        plan.senders = {path: one for path, one in self._senders.items() if path in wanted}

    def _files_behind_inferences(self) -> Iterator[Found]:
        """What an advisor has inferred may rest on any file of that conversation."""
        rows = (Row("board", text) for _, text in self._subject.facts if INFERRED in text)
        inferred_in = {conversation for row in rows for conversation in row.own_sources[:1]}
        for path, places in self._senders.items():
            is_there = (self._root / path).is_file()
            if (
                inferred_in.intersection(places.journal)
                and is_there
                and not self._goes_anyway(path)
            ):
                yield document_found(self._root, path, "", is_ticked=True)

    def _records_found(self, path: str, text: str, cutter: Cutter) -> Iterator[Found]:
        file = kinds.original(path)
        if file in cutter.erasure.files:
            return
        is_by_words = bool(self._subject.words)
        records = [one for one in self._records(path, text) if not one.is_prose]
        if records and cutter.finder.holds(Path(file).stem.replace("-", " ")):
            takes = Erasure(
                Places(records=[record_key(file, one) for one in records]), files=[path]
            )
            is_made = all(map(self._sources.has_made, records))
            yield Found("file", path, "", is_by_words or is_made, if_ticked=takes)
        digests = cutter.erasure.places.digests
        for record in records:
            key = record_key(file, record)
            is_made = record.origin.conversation in cutter.sources and self._sources.has_made(
                record
            )
            is_made |= not digests.isdisjoint(shelf.HANDLE.findall(record.typed))
            if key in cutter.erasure.places.records:
                continue
            is_meant = bool(self._parts) and self._parts <= set(telling.parts_of(record.typed))
            is_swept = self._sources.is_swept(record.origin.conversation)
            if is_made or is_meant or is_swept or cutter.finder.holds(record.typed):
                is_asked = is_meant or (is_by_words and cutter.finder.has_phrase(record.typed))
                is_near = record.origin.conversation in cutter.sources and not quotes_of(record)[1:]
                phrases = [plain_form(one) for one in quotes_of(record) if is_phrase(one, 4)]
                # Its receipt has none of the rare words either.
                words = Words(sentences=phrases, phrases=phrases if is_meant else [])
                takes = Erasure(Places(records=[key]), words)
                is_own = (is_made or is_near) and not self._asides.has(record, file, cutter.finder)
                is_ticked = is_asked or is_own
                keeps = Erasure(kept_records=[key])
                yield Found("record", file, record.summary, is_ticked, 1, takes, keeps)

    def _card_found(self, path: str, text: str, cutter: Cutter) -> Iterator[Found]:
        """A card and its document go together, or stay together."""
        file = self._documents.file_beside(path)
        own = shelf.sections(text)
        sentence = next(cutter.finder.sentences_in("".join([own.text, "\n", *own.parts])), "")
        if sentence and not self._goes_anyway(file):
            found = document_found(self._root, file, sentence, is_ticked=False)
            found.if_not.kept_records = [record_key(path, one) for one in self._records(path, text)]
            yield found

    def _documents_found(self, path: str, text: str, cutter: Cutter) -> Iterator[Found]:
        sentence = next(cutter.finder.sentences_in(text), "")
        is_named = cutter.finder.holds(Path(path).stem.replace("-", " "))
        if (sentence or is_named) and not self._goes_anyway(path):
            is_ticked = path in self._sources.written or path.startswith(kinds.TRASH)
            yield document_found(self._root, path, "" if is_named else sentence, is_ticked)

    def _sent_files_found(self, path: str, log: str, cutter: Cutter) -> Iterator[Found]:
        """A sent document's text stands in its log, which saves reading it again."""
        for entry in logs.numbered_entries(log) if kinds.conversation_of(path) else ():
            for sent in sent_files([entry]):
                file = self._documents.place_of(logs.persona_in(log), sent)
                sentence = next(cutter.finder.sentences_in(entry.body), "")
                if sentence and (self._root / file).is_file() and not self._goes_anyway(file):
                    yield document_found(self._root, file, sentence, is_ticked=False)

    def _goes_anyway(self, path: str) -> bool:
        places = self._plan.erasure.places
        is_on_shelf = shelf.digest_in(path) in places.digests
        return is_on_shelf or kinds.content_of(self._root / path) in places.contents

    def _records(self, path: str, text: str) -> list[Record]:
        return list(Cutter(Erasure(), self._shelves).records_in(path, text))


def _own_sentences(exchange: Exchange) -> list[str]:
    own = (one.body for one in exchange.message if one.speaker == logs.PERSON)
    return [one for body in own for line in body.split("\n") for one in sentences_of(line)]


def _in_sections(row: Row) -> str:
    """A row's ID depends on its section."""
    return "".join(f"## {section}\n{row.text}\n" for section in ("Details", "Story"))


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
