"""A replaced fact gets its own entry in the journal, and its Undo takes that back."""

import re
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from bot.core.events import MessageEdited, TakenBack
from bot.core.journal import Journal
from bot.core.messenger import Messenger
from bot.features.facts.books import PAGES, PROFILE
from bot.memory import values
from bot.memory.audience import is_sensitive
from bot.support.languages import tr
from state import logs
from state.pages import SECTIONS, UNDONE_FILE, Fact, Page, Row

_LONGEST = 300
_EDITED = "Struck out"
_WITH_UNIT = re.compile(r"[\d.,]+ ?\w+")


@dataclass(eq=False, repr=False)
class Corrections:
    messenger: Messenger

    def __post_init__(self) -> None:
        self._store = self.messenger.store
        self._journal = Journal(self.messenger.home, self._store, self.messenger.clock)

    def note(self, path: Path, row: Row) -> None:
        """Does nothing unless the row has replaced another value. It is safe to repeat."""
        source = "".join(row.sources[:1])
        earlier = self._store.pages.facts(path).rows(("story",), row.topic)
        is_new_value = any(one.changed_in == source and one.claim != row.claim for one in earlier)
        talk = self._store.conversations.find(source)
        if not (is_new_value and talk and talk.shared) or not row.is_persons:
            return
        self._change_undone(row, is_undone=False)
        home = self.messenger.home
        # The line names the topic, which may tell as much as the old value did.
        heads = [logs.head_at(home.root, told) for one in earlier for told in one.own_sources[:1]]
        if any(head.mark == logs.PRIVATE for head in heads):
            return
        teller = next(
            (one.persona for one in heads if is_sensitive(home, one.persona)), talk.persona
        )
        if not self._journal.find(_ending(row)):
            text = tr("Correction: {fact}", fact=row.claim_with_topic[:_LONGEST])
            self._journal.add(talk.chat, teller, text, source)

    def follow_undo(self, event: TakenBack) -> None:
        own = [one for one in event.changes if one.collection in (PAGES.name, PROFILE.name)]
        removed = [row for one in own if not one.version for row in Page(one.before).rows(SECTIONS)]
        for row in removed:
            if any(one.changed_in in row.sources and one.is_about(row.topic) for one in removed):
                self._take_back(row)
        # An Undo may itself be undone.
        pages = self._store.pages
        root = self._store.markdown.home
        undone = {row.text for row in pages.facts(root / UNDONE_FILE).rows()}
        for file in {one.file for one in own}:
            for row in pages.facts(root / file).rows():
                if row.text in undone:
                    self.note(root / file, row)

    def follow_edit(self, event: MessageEdited) -> None:
        """The log keeps both versions, so a number that the edit has removed needs its mark."""
        before, after = _numbers(event.before), _numbers(event.after)
        undone = self._store.pages.facts(self._store.markdown.home / UNDONE_FILE)
        for row in undone.rows(topic=_EDITED):
            if event.conversation in row.sources and _numbers(row.claim) & after:
                self._change_undone(row, is_undone=False)
        today = self.messenger.clock.now().date()
        for number in sorted(before - after):
            fact = Fact(
                _EDITED, number, _with_unit(number, event.before), today, event.conversation
            )
            self._change_undone(Row("board", str(fact)), is_undone=True)

    def _take_back(self, row: Row) -> None:
        if row.section != "story":
            for conversation in self._journal.find(_ending(row)):
                self._journal.remove(conversation)
            self._change_undone(row, is_undone=True)

    def _change_undone(self, row: Row, is_undone: bool) -> None:
        def edit(text: str) -> str:
            others = [line for line in text.splitlines(True) if line.rstrip() != row.text]
            if not is_undone:
                return "".join(others)
            return "".join(others or ["# Taken back\n"]) + f"{row.text}\n"

        markdown = self._store.markdown
        markdown.change(markdown.home / UNDONE_FILE, edit, "Note what was taken back")


def _numbers(text: str) -> set[str]:
    return {term for one in values.tokens(text) if one.is_number for term in one.terms}


def _with_unit(number: str, text: str) -> str:
    """A short number is known again only by the word after it, as the 5 of "5mg"."""
    for token, following in pairwise(values.tokens(text)):
        words = text[token.end - len(token.written) : following.end]
        is_unit = following.terms and not following.is_number and _WITH_UNIT.fullmatch(words)
        if token.is_number and number in token.terms and is_unit:
            return words
    return number


def _ending(row: Row) -> str:
    """The entry's first word depends on the language, which may have changed."""
    return f"{row.claim_with_topic[:_LONGEST]} ([[{row.sources[0]}]])"
