"""Gathers all that an advisor may know of somebody or something, for the top of a search."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from bot.core.records import rows as tasks
from bot.core.registry import Registry
from bot.core.shelf.card import text_in
from bot.core.shelf.finder import described
from bot.core.tools import ToolContext
from bot.features.facts.subjects import Subject, readable_rows, subjects_of
from bot.memory.audience import Audience
from bot.memory.recall import Recall
from state.pages import ABOUT, Row
from state.search_query import Hit
from state.stems import main_stems
from state.store import Store

_ASKING = main_stems(
    "know known everything anything something info information details facts remember "
    "vím víš víme všechno vše informace mém mého mojí mé wiem wiesz wszystko informacje moim mojego"
)
_MOST_SUBJECTS = 4
_MOST_FACTS = 15
_MOST_OF_A_KIND = 4
_LINE = 300
_TEXT = 20_000


class Mention(NamedTuple):
    kind: str
    line: str
    words: str
    conversation: str = ""
    is_untrusted: bool = False


class Dossier(NamedTuple):
    text: str = ""
    is_untrusted: bool = False


@dataclass(eq=False, repr=False)
class Gatherer:
    store: Store
    registry: Registry
    memory: Recall

    def asked_about(self, context: ToolContext, query: str) -> list[Subject]:
        """A query asks about a subject only if it has no other words."""
        wanted = main_stems(query) - _ASKING
        rows = [row for row in readable_rows(self.store.pages, context) if row.about]

        def is_meant(subject: Subject) -> bool:
            # "Accountant" may be a topic of hers, and not in her name.
            topics = (row.topic.rpartition(ABOUT)[2] for row in rows if row.about == subject.label)
            stems = [subject.stems | main_stems(topic) for topic in topics]
            is_named = not wanted.isdisjoint(subject.stems)
            return any(wanted <= one for one in stems) and (is_named or len(wanted) == 1)

        return list(filter(is_meant, subjects_of(rows)))[:_MOST_SUBJECTS] if wanted else []

    def gather(self, context: ToolContext, subjects: list[Subject], hits: list[Hit]) -> Dossier:
        """`hits` are what a search for their names has found. It reads files, so use a thread."""
        rows = readable_rows(self.store.pages, context)
        known = subjects_of(rows)
        mentions = [
            *self._documents(context, subjects),
            *self._tasks(context),
            *self._conversations(context, hits),
        ]
        sections: dict[str, list[Mention]] = {}
        for subject in subjects:
            own = [row for row in rows if row.about == subject.label][-_MOST_FACTS:]
            sections[f"About {subject.label}:"] = list(map(_fact, own))
        for mention in mentions:
            meant = _meant(mention, known, rows)
            stems = main_stems(mention.words)
            for subject in (one for one in subjects if one in meant):
                alike = [one for one in meant if one.stems & stems == subject.stems & stems]
                names = " or ".join(one.label for one in alike)
                title = f"About {names}, which is not clear:" if alike[1:] else f"About {names}:"
                lines = sections.setdefault(title, [])
                has_room = sum(one.kind == mention.kind for one in lines) < _MOST_OF_A_KIND
                if has_room and mention not in lines:
                    lines.append(mention)
        # Erasing knows a recalled passage by its label, and ends it at a blank line.
        parts = [
            part for title, own in sections.items() for part in (title, *(m.line for m in own))
        ]
        is_untrusted = any(one.is_untrusted for own in sections.values() for one in own)
        return Dossier("\n\n".join(parts), is_untrusted)

    def _documents(self, context: ToolContext, subjects: list[Subject]) -> Iterator[Mention]:
        audience = Audience(context.paths.home, context.persona)
        searches = (one for subject in subjects for one in subject.searches)
        cards = {card.digest: card for words in searches for card in context.shelf.search(words)}
        for card in cards.values():
            words = f"{card.words}\n{card.name}"
            if not audience.is_guarded(card.owner):
                words += "\n" + text_in(context.paths.home.root, card.file)[:_TEXT]
            line = f"(document [[{card.origin.conversation}]]) {described(card)[:_LINE]}"
            yield Mention("document", line, words, card.origin.conversation, is_untrusted=True)

    def _tasks(self, context: ToolContext) -> Iterator[Mention]:
        """Yields the open promises, reminders and deadlines, and then those that are closed."""
        found = [
            (book.collection.name, row)
            for book in self.registry.books.values()
            if isinstance(book.layout, tasks.TaskList)
            for row in book.seen_by(context.persona)
        ]
        found.sort(key=lambda pair: pair[1].due, reverse=True)
        for name, row in sorted(found, key=lambda pair: not pair[1].is_open):
            source = f" [[{row.origin.conversation}]]" if row.origin.conversation else ""
            line = f"({name}{source}) {row.status}, {row.due}: {row.text[:_LINE]}"
            is_copied = any(mark.startswith(("document:", tasks.COPIED)) for mark in row.marks)
            yield Mention("task", line, row.words, row.origin.conversation, is_copied)

    def _conversations(self, context: ToolContext, hits: list[Hit]) -> Iterator[Mention]:
        """Yields the newest first, each by its entry in the journal or else the person's words."""
        presenter = self.memory.presenter(context.persona)
        talks: dict[str, Hit] = {}
        for hit in sorted(hits, key=lambda hit: hit.kind != "entry"):
            if hit.kind in ("entry", "said"):
                talks.setdefault(hit.source.partition("[[")[2].partition("]]")[0], hit)
        for name in sorted(talks, reverse=True):
            hit = talks[name]
            yield Mention("conversation", presenter.shown([hit]), hit.text, name)


def _fact(row: Row) -> Mention:
    source = "".join(f" [[{one}]]" for one in row.sources[:1])
    return Mention("fact", f"(fact{source}) {row.text[2:]}", "", "", bool(row.document))


def _meant(mention: Mention, known: Sequence[Subject], rows: Sequence[Row]) -> list[Subject]:
    """Of namesakes, it is those of whom it has the most words, or who were talked of there."""
    stems = main_stems(mention.words)
    named = [one for one in known if one.is_named_in(stems)]
    talked_of = {row.about for row in rows if mention.conversation in row.sources}

    def weight(subject: Subject) -> tuple[int, bool]:
        return len(subject.stems & stems), subject.label in talked_of

    def is_outdone(subject: Subject) -> bool:
        rivals = (one for one in named if subject.stems & stems <= one.stems)
        return any(weight(one) > weight(subject) for one in rivals)

    return [one for one in named if not is_outdone(one)]
