"""Changes to memory that need no tap. Each is announced quietly, with Undo."""

from collections.abc import Callable
from pathlib import Path
from typing import Self

from msgspec import Struct

from bot.core import phrases
from bot.core.records.book import Change
from bot.core.time_words import date_of
from bot.core.tools import ToolContext
from bot.core.undo import NOTED, Notebook, Noted
from bot.features.facts.books import PAGES, PREFERENCES, PROFILE, remembered
from bot.features.facts.corrections import Corrections
from bot.support.languages import phrase, tr
from bot.support.markup import plain
from channels.base import Outgoing
from state import pages
from state.pages import INFERRED, SECTIONS, Cited, Fact, Page, Row, Section, one_line
from workspaces.persona import FOR_ALL, Persona

_REPLACED_SHOWN = 200
_REMEMBERED = phrase("Remembered: {fact}")
_INFERRED = phrase("Remembered: {fact} (noted by me, not in your words)")


def from_document(document: Cited) -> str:
    title = plain(document.title)
    if document.form == "forward":
        return tr("(from a message by {name})", name=plain(document.title.partition(": ")[0]))
    if document.form == "contact":
        return tr("(from the contact “{title}”)", title=title)
    if document.form == "picture":
        return tr("(as I read your picture “{title}”)", title=title)
    return tr("(from your “{title}”)", title=title)


class Changes(Struct, frozen=True):
    notebook: Notebook
    persona: Persona
    chat: str
    """With none, it is silent."""
    source: str
    """The conversation that the commits name."""
    context: ToolContext | None = None

    @classmethod
    def during(cls, notebook: Notebook, context: ToolContext) -> Self:
        """From a heartbeat, only `notify` may reach the phone."""
        talk = context.conversation
        return cls(
            notebook, context.persona, "" if talk.background else talk.chat, talk.id, context
        )

    def put(
        self,
        path: Path,
        fact: Fact,
        section: Section,
        check: Callable[[Page, Page], None] = lambda before, after: None,
    ) -> list[Change]:
        """`check` may raise to keep the page as it is."""
        old: list[str] = []

        def edit(page: Page) -> None:
            before = Page(str(page))
            row = page.put(fact, section)
            check(before, page)
            claims = (one.claim for one in before.rows(topic=fact.topic))
            old[:] = [claim for claim in claims if claim not in ("", row.claim)]

        changes = self._edit(path, edit, f"Remember a fact from {self.source}")
        Corrections(self.notebook.messenger).note(path, Row(section, str(fact)))
        template = _REMEMBERED if fact.quote or fact.document else _INFERRED
        text = template(fact=plain(f"{fact.topic}: {fact.text}"))
        if fact.document:
            text += " " + from_document(fact.document)
        if fact.until:
            today = self.notebook.messenger.clock.now().date()
            text += " " + tr("(until {day})", day=date_of(fact.until, today))
        # A model may file a fact under another's topic, which the person has to see to undo it.
        if replaced := "; ".join(old).replace(f"{INFERRED} ", ""):
            short = replaced[:_REPLACED_SHOWN] + ("…" if len(replaced) > _REPLACED_SHOWN else "")
            text += "\n" + tr("It replaces: {fact}", fact=plain(short))
        # Untrusted text may have suggested it, so the person sees that too.
        is_plain = self.context and not (replaced or self.context.conversation.has_opened_untrusted)
        is_shown = self.notebook.messenger.home.settings.memory.show_remembered or not is_plain
        self._announce(text, changes, fact.quote, is_shown)
        return changes

    def forget(self, path: Path, choose: Callable[[Page], list[Row]]) -> bool:
        """Removes the chosen rows with their topics' old values. False if there are none."""
        chosen: list[Row] = []

        def edit(page: Page) -> None:
            chosen[:] = choose(page)
            old = [row for one in chosen for row in page.rows(SECTIONS, one.topic)]
            for row in page.rows(SECTIONS):
                if row in chosen or row in old:
                    page.remove(row)

        changes = self._edit(path, edit, f"Forget a fact in {self.source}")
        if changes:
            topic = chosen[0].topic or chosen[0].text
            self._announce(tr("Forgot: {topic}", topic=plain(topic)), changes, "")
        return bool(changes)

    def move_to_details(self, path: Path, topic: str) -> bool:
        """Nothing is lost, so nothing is announced."""

        def edit(page: Page) -> None:
            for row in page.rows(("board",), topic):
                page.remove(row)
                page.add(Row("details", row.text))

        return bool(self._edit(path, edit, f"Move a fact to Details in {self.source}"))

    def add_preference(self, fact: Fact, is_for_all: bool, check: Callable[[str], None]) -> None:
        text = one_line(fact.text).rstrip(".")
        wish = f"{FOR_ALL} {text}" if is_for_all else text
        line = f'- {fact.day}: {wish}. "{one_line(fact.quote)}" ([[{fact.conversation}]])'
        # A comment's opening would hide the rest of the file from the prompt.
        new = remembered(Row("board", line.replace("<!--", "<! --")), self.persona.name)

        def edit(soul: str) -> str:
            changed = PREFERENCES.layout.added(soul, [new])
            check(changed)
            return changed

        book = self.notebook.registry.books[PREFERENCES.name]
        file = f"workspaces/{self.persona.name}/SOUL.md"
        changes = book.edit(file, edit, f"Note a preference from {self.source}")
        self._announce(_REMEMBERED(fact=plain(text)), changes, fact.quote)

    def _edit(self, path: Path, edit: Callable[[Page], None], message: str) -> list[Change]:
        store = self.notebook.messenger.store
        is_profile = path == store.pages.profile
        book = self.notebook.registry.books[PROFILE.name if is_profile else PAGES.name]
        file = store.markdown.name(path)
        return book.edit(file, lambda text: pages.edited(text, edit, is_profile), message)

    def _announce(
        self, text: str, changes: list[Change], quote: str, is_shown: bool = True
    ) -> None:
        if self.chat and self.context:
            source = self.notebook.source(self.context, quote)
            if not source.words:
                source = self.notebook.request(self.context, text)
            self.notebook.announce(self.context, text, changes, source, is_silent=not is_shown)
        elif self.chat:
            message = Outgoing(self.persona.title, text, quiet=True)
            labels = {"undo": phrases.UNDO()}
            messenger = self.notebook.messenger
            messenger.offer(self.chat, message, NOTED, Noted(changes), labels, self.persona.name)
