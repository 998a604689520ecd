"""Works out what an erasure would take. It changes nothing, and runs in a child process."""

import re
from itertools import zip_longest
from pathlib import Path

from bot.core.erasing import kinds, telling
from bot.core.erasing.asides import Asides
from bot.core.erasing.erasure import Erasure, joined, record_key
from bot.core.erasing.exchanges import Exchange, chosen, exchanges_in, sent_files
from bot.core.erasing.findings import Findings
from bot.core.erasing.hints import Hints
from bot.core.erasing.holders import Holders
from bot.core.erasing.kinds import Kind, Shelves
from bot.core.erasing.plan import Plan
from bot.core.erasing.sources import Sources, quotes_of
from bot.core.erasing.subject import Request, Subject, find_subject
from bot.core.erasing.words import Finder, Words, distinct, plain_form, sentences_of
from bot.core.names import names_in
from bot.core.records.record import Record
from bot.core.shelf.card import cards_in
from bot.home.home import Home
from bot.memory.own_names import everyday_names, own_name
from bot.support import rarity
from state import logs, shelf
from state.pages import Row
from state.stems import is_phrase, main_stems

_READ = re.compile(r'<untrusted source="document:([0-9a-f]+)/')


def make_plan(root: Path, shelves: Shelves, request: Request) -> Plan:
    """Raises FileError if a file of the memory cannot be read, since it might hold the words."""
    home = Home(root)
    subject = find_subject(home.open_store(), shelves, request)
    if subject.rivals:
        return Plan(rivals=subject.rivals)
    return _Planner(home, shelves, subject, request.keep).plan(request.what)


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
        self._holders = Holders(self._root, shelves, self._sources)
        self._parts: set[str] = set()
        """If the subject is a description, these are its words."""

    def plan(self, named: str) -> Plan:
        wanted = self._without_own_names(self._follow_subject())
        self._holders.search(wanted)
        if self._subject.words:
            wanted.phrases += self._forms_meant(Finder(Words(phrases=wanted.phrases)))
            exact = Finder(Words(phrases=wanted.phrases))
            self._follow_words(exact)
            if meant := self._follow_description(exact):
                wanted = telling.of_description(self._subject.words, meant, self._language)
                self._holders.search(wanted)
        rare = [*wanted.sure, *self._holders.new_among(wanted.if_new)]
        new = self._holders.new_among(wanted.hints)
        self._follow_requests(named)
        self._follow_documents()
        words = Words(rare, rarity.lookalikes(rare, self._language), wanted.phrases)
        plan = self._plan
        plan.erasure = joined(self._sources.erasure, Erasure(words=words))
        self._add_copies()
        self._findings().add_to_plan(
            Hints(wanted.hints, wanted.figures, new, self._said_in, wanted.bystanders)
        )
        told = (one for some in self._sources.exchanges.values() for one in some)
        plan.messages = [one.message[0].body for one in told]
        plan.sent_files = distinct(self._sources.files)
        return plan

    def _findings(self) -> Findings:
        return Findings(
            self._root,
            self._shelves,
            self._subject,
            self._sources,
            self._holders,
            self._asides,
            self._plan,
            self._parts,
        )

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
        known = self._bystanders(stays)
        if telling_words := [word for word in wanted.sure if known.isdisjoint(main_stems(word))]:
            wanted.bystanders = [word for word in wanted.sure if word not in telling_words]
            wanted.sure = telling_words
        return wanted

    def _bystanders(self, stays: list[Row]) -> set[str]:
        """A secret may name somebody who was known before it, as in "my daughter must not know"."""
        facts = [Row("board", text) for _, text in self._subject.facts]
        first = min((one for row in facts for one in row.own_sources[:1]), default="")
        earlier = [row for row in stays if any(one < first for one in row.own_sources[:1])]
        known = main_stems(" ".join(row.about.partition("(")[0] for row in earlier))
        known = known.union(*(names_in(row.claim) for row in earlier))
        return known - main_stems(" ".join(row.topic for row in facts))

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
        for record in self._holders.records(page, f"{row.text}\n") + self._holders.records(
            page, _in_sections(row)
        ):
            self._sources.erasure.places.records.append(record_key(page, record))
        for conversation in row.own_sources[:1]:
            self._sources.add_told(conversation, [row.quote or telling.claim_of(row)])

    def _follow_series(self, path: str) -> list[Record]:
        self._plan.things.append(path)
        erasure = self._sources.erasure
        erasure.files.append(path)
        records = self._holders.records(path, kinds.read(self._root, path, Kind.RECORDS))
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
        for file in self._holders.sent_in_erased:
            self._sources.add_document(self._documents.file_beside(file))
        digests = places.digests
        for path, text in self._holders.texts.items() if digests else ():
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
        for path, text in self._holders.texts.items():
            if conversation := kinds.conversation_of(path):
                some = chosen(exchanges_in(text), exact.has_phrase)
                asking = [one for one in some if any(map(exact.has_phrase, one.to_erase))]
                requests += [(conversation, one) for one in asking]
                if told := [one for one in some if one not in asking]:
                    self._sources.add_exchanges(conversation, told)
            elif (collection := self._shelves.collection_of(path)) and collection.is_memory:
                for one in self._holders.records(path, text):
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
        for path, text in self._holders.texts.items():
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
        for path, text in self._holders.texts.items():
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

    def _add_copies(self) -> None:
        """The same file may have been sent again, and its text then stands in that log too."""
        places = self._plan.erasure.places
        for path, text in self._holders.texts.items() if places.contents else ():
            conversation = kinds.conversation_of(path)
            for entry in logs.numbered_entries(text) if conversation else ():
                if any(sent.content in places.contents for sent in sent_files([entry])):
                    places.entries.append((conversation, entry.id))
        places.entries = list(dict.fromkeys(places.entries))

    def _said_in(self, conversation: str) -> str:
        gone = self._sources.exchanges.get(conversation, ())
        exchanges = exchanges_in(self._store.logs.text(conversation))
        return "\n".join(one.words for one in exchanges if one not in gone)


def _own_sentences(exchange: Exchange) -> list[str]:
    own = (one.body for one in exchange.message if one.speaker == logs.PERSON)
    return [one for body in own for line in body.split("\n") for one in sentences_of(line)]


def _in_sections(row: Row) -> str:
    """A row's ID depends on its section."""
    return "".join(f"## {section}\n{row.text}\n" for section in ("Details", "Story"))
