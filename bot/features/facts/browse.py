"""/memory shows what a persona knows, each fact with its source, to correct or to forget."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from msgspec import Struct

from bot.conversation.opener import Opener
from bot.core.buttons import ButtonKind, Press
from bot.core.feature import Call
from bot.core.menus import Menus
from bot.core.messenger import Messenger
from bot.core.personas import Personas
from bot.core.questions import Questions
from bot.core.received import Received, own_words
from bot.core.records.book import Change
from bot.core.time_words import date_of
from bot.core.undo import Notebook
from bot.features.facts.changes import Changes, from_document
from bot.home.home import Home
from bot.memory.audience import is_sensitive
from bot.memory.read_set import pages_of
from bot.support.clock import Clock
from bot.support.languages import phrase, tr
from bot.support.markup import plain
from channels.base import Button
from state import logs
from state.pages import Fact, Page, Row, Section
from state.store import Store
from workspaces.persona import Persona

_ROWS_SHOWN = 10
_PLACES = {
    (True, "board"): phrase("Your profile, which all advisors read"),
    (True, "details"): phrase("Your profile's details"),
    (False, "board"): phrase("My board"),
    (False, "details"): phrase("My details"),
}
_MEMORY_EMPTY = phrase("I have no facts about you yet, only the journal of recent conversations.")
_NO_SOURCE = phrase("(no source)")
_ASK_CORRECTION = phrase(
    "Write what is right for {topic}, as your next message. Any command cancels."
)


class Listed(Struct):
    persona: str
    path: str
    row: tuple[Section, str]


class Rest(Struct):
    persona: str
    start: int


ROW = ButtonKind("row", Listed)
MORE = ButtonKind("more", Rest)


@dataclass(eq=False, repr=False)
class Browser:
    home: Home
    store: Store
    clock: Clock
    messenger: Messenger
    personas: Personas
    opener: Opener
    questions: Questions
    menus: Menus
    notebook: Notebook

    def on_command(self, call: Call) -> None:
        name = self.home.find_persona(call.text.strip()) or self.personas.chosen(call.chat)
        self._show(call.chat, name, 0)

    def on_more(self, press: Press[Rest]) -> None:
        self._show(press.chat, press.value.persona, press.value.start)

    def on_row(self, press: Press[Listed]) -> None:
        chat = press.chat
        persona, path, row = self._subject(press.value)
        if row not in self.store.pages.read(path).rows():
            self.messenger.say(chat, tr("That has changed since. /memory shows it as it is now."))
        elif press.verb == "forget":
            source = row.sources[-1] if row.sources else "/memory"
            Changes(self.notebook, persona, chat, source).forget(path, lambda page: [row])
            self.store.markdown.new_edition()
        elif press.verb == "correct":
            self.questions.expect(chat, "correction", press.id)
            self.messenger.say(chat, _ASK_CORRECTION(topic=plain(_label(row))), persona)
        else:
            labels = {"correct": tr("✏️ Correct"), "forget": tr("🗑 Forget")}
            buttons = [Button(label, f"{verb}:{press.id}") for verb, label in labels.items()]
            erase = ("erase", row.text, press.value.path)
            buttons.append(self.menus.button(chat, tr("🔥 Erase for good"), erase))
            self.messenger.say(chat, _described(row, self.clock.now().date()), persona, buttons)

    def is_correction(self, batch: Sequence[Received], key: str) -> bool:
        return bool(own_words(batch) and self.messenger.kept(batch[0].message.chat, ROW, key))

    def correct(self, batch: Sequence[Received], key: str) -> None:
        chat = batch[0].message.chat
        if listed := self.messenger.kept(chat, ROW, key):
            self.put_correction(chat, listed, own_words(batch))

    def put_correction(
        self, chat: str, listed: Listed, words: str, is_silent: bool = False
    ) -> list[Change]:
        """The person's words become the row, and are logged as its source."""
        persona, path, row = self._subject(listed)
        topic = _label(row)
        today = self.clock.now().date()
        # The new value is as private or as sensitive as the old one was.
        head = logs.head_at(self.home.root, "".join(row.sources[:1]))
        is_sensitives = self.home.has_persona(head.persona) and is_sensitive(
            self.home, head.persona
        )
        teller = self.home.persona(head.persona) if is_sensitives else persona
        source = self.opener.record_apart(chat, teller, f"Correction of {topic}", words)
        if head.mark == logs.PRIVATE and not row.released_from:
            self.store.conversations.make_private(source)

        def retire(page: Page) -> None:
            if row in page.rows():
                page.retire(row, source)

        if not row.topic:
            self.store.pages.change(path, retire, f"Correct a fact in {source}")
        fact = Fact(topic, words, words, today, source)
        changes = Changes(self.notebook, persona, "" if is_silent else chat, source)
        self.store.markdown.new_edition()
        return changes.put(path, fact, row.section)

    def _show(self, chat: str, name: str, start: int) -> None:
        persona = self.home.persona(name)
        pages = self.store.pages
        rows = [(path, row) for path in pages_of(pages, persona) for row in pages.read(path).rows()]
        lines = []
        buttons = []
        last_place = None
        today = self.clock.now().date()
        end = start + _ROWS_SHOWN
        for number, (path, row) in enumerate(rows[start:end], start=start + 1):
            place = _PLACES[path == pages.profile, row.section]
            if place is not last_place:
                lines.append(f"**{place()}**")
                last_place = place
            lines.append(f"{number}. {_in_short(row, today)}")
            listed = Listed(name, self.store.markdown.name(path), (row.section, row.text))
            key = self.messenger.keep(chat, ROW, listed)
            buttons.append(ROW.button(f"{number}. {_label(row)[:24]}", key))
        if end < len(rows):
            key = self.messenger.keep(chat, MORE, Rest(name, end))
            buttons.append(MORE.button(tr("More ({count})", count=len(rows) - end), key))
        buttons.append(self.menus.button(chat, tr("🔥 Erase…"), ("erase",)))
        if "told" in self.menus.registry.menus:
            buttons.append(self.menus.button(chat, tr("👁 What it is told"), ("told", name)))
        lines.append(tr("Choose one to correct or forget it.") if rows else _MEMORY_EMPTY())
        self.messenger.say(chat, "\n\n".join(lines), persona, buttons)

    def _subject(self, listed: Listed) -> tuple[Persona, Path, Row]:
        return self.home.persona(listed.persona), self.home.root / listed.path, Row(*listed.row)


def _label(row: Row) -> str:
    return row.topic or " ".join(row.text.split()[1:4])


def _in_short(row: Row, today: date) -> str:
    """A tap on it shows the words that it came from."""
    source = f"({plain(date_of(row.sources[0], today))})" if row.sources else _NO_SOURCE()
    source = from_document(row.document) if row.document else source
    return f"{plain(row.claim_with_topic)} {source}"


def _described(row: Row, today: date) -> str:
    if row.document:
        return _in_short(row, today) + (f"\n“{plain(row.quote)}”" if row.quote else "")
    text = plain(row.text.split(maxsplit=1)[-1].replace("**", "", 2))
    return text if row.sources else f"{text} {_NO_SOURCE()}"
