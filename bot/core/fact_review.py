"""Facts from an import are only proposed: one card lists them, each with its quote."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from itertools import chain

from msgspec import Struct, structs

from bot.core import phrases
from bot.core.buttons import ButtonKind, Press
from bot.core.messenger import RADA, Messenger
from bot.core.personas import Personas
from bot.core.time_words import with_year
from bot.memory.read_set import Budget
from bot.support.languages import phrase, tr
from bot.support.markup import code, plain
from channels.base import Button, Outgoing
from state.files import numbered
from state.pages import Fact, Page, Row, Section, comparable
from state.store import Store
from workspaces.persona import Persona

_MOST_TOGGLES = 60
_FOR_ALL = phrase("**Add these to your profile, which all advisors read?**")
_FOR_ONE = phrase("**Add these to the page of {persona}?**")
_FROM_FILE = phrase("**Add this to your profile, which all advisors read?** It is from {origin}.")
_HOW = phrase("Tap a number to leave that one out.")


class Proposed(Struct, frozen=True):
    topic: str
    """Only a line of a file may have no topic."""
    text: str
    quote: str = ""
    source: str = ""
    """This is the ID of the log that holds the quote."""
    section: Section = "board"


class ForeignFile(Struct):
    """Another program's notes about the person need not be in the person's own words."""

    name: str
    brought_by: str
    """This persona came with the file."""


class Review(Struct):
    persona: str
    """The facts are for this persona's page, or for the profile if it is empty."""
    facts: list[Proposed]
    left_out: list[int] = []
    file: ForeignFile | None = None
    """The facts stand in this file, if they have no quote and no log yet."""


REVIEW = ButtonKind("facts", Review)


@dataclass(eq=False, repr=False)
class Reviews:
    store: Store
    messenger: Messenger
    personas: Personas
    budget_of: Callable[[Persona], Budget]

    def show(self, chat: str, review: Review) -> None:
        lines = [f"{number}. {_shown(fact)}" for number, fact in enumerate(review.facts, start=1)]
        card = Outgoing(RADA, "\n\n".join([self._question(review), "\n".join(lines), _HOW()]))
        key = self.messenger.keep(chat, REVIEW, review, on=card)
        self.messenger.send(chat, Outgoing(RADA, card.text, _buttons(review, key)), tag=key)

    def on_press(self, press: Press[Review]) -> None:
        review = press.value
        if press.verb == "add":
            count = self.add(review, press.chat)
            self.messenger.close(press, tr("✅ Added: {count}. /memory shows them.", count=count))
        elif not press.verb.isdecimal():
            self.messenger.close(press, phrases.CARD_DENIED())
        elif press.message:
            left_out = sorted({*review.left_out} ^ {int(press.verb)})
            changed = structs.replace(review, left_out=left_out)
            # The key stays, since the next tap may come before the card has changed.
            self.messenger.update(press.id, changed, press.message)
            outcome = tr("Left out: {numbers}", numbers=", ".join(map(str, left_out)) or "–")
            buttons = _buttons(changed, press.id)
            self.messenger.show_outcome(press.chat, press.id, press.message, outcome, buttons)

    def add(self, review: Review, chat: str = "") -> int:
        """No fact replaces a row, and what would crowd the Board goes to Details."""
        pages = self.store.pages
        reader = review.persona or self.personas.home.default_persona()
        budget = self.budget_of(self.personas.get(reader))
        numbered_facts = enumerate(review.facts, start=1)
        facts = [fact for number, fact in numbered_facts if number not in review.left_out]
        if review.file and facts:
            source = self._log(chat, review.file, facts)
            facts = [structs.replace(fact, source=source) for fact in facts]

        def edit(page: Page) -> None:
            room = budget.page_limit() * 3 // 4 - budget.count(page.section("board"))
            claims = {comparable(row.topic): comparable(row.claim) for row in page.rows()}
            for fact in facts:
                topic = _free_topic(fact, claims)
                if topic is None:
                    continue
                claims[comparable(topic)] = comparable(fact.text).rstrip(".")
                row = _row(topic, fact, review.file)
                if fact.section == "board":
                    room -= budget.count(row)
                page.add(Row(fact.section if room >= 0 else "details", row))

        path = pages.of(review.persona) if review.persona else pages.profile
        pages.change(path, edit, "Add imported facts")
        self.store.markdown.new_edition()
        return len(facts)

    def _question(self, review: Review) -> str:
        if review.file:
            return _FROM_FILE(origin=code(review.file.name))
        if review.persona:
            return _FOR_ONE(persona=self.personas.home.title(review.persona))
        return _FOR_ALL()

    def _log(self, chat: str, file: ForeignFile, facts: list[Proposed]) -> str:
        """Writes the approved lines to a log, so that they have a source. Gives its ID."""
        conversations = self.store.conversations
        now = self.messenger.clock.now()
        lines = [f"{fact.topic}: {fact.text}" if fact.topic else fact.text for fact in facts]
        record = conversations.open(chat, file.brought_by, now, shared=False)
        conversations.log(record.id, now, "imported", "\n".join([file.name, *lines]))
        conversations.end(record, is_talk=False)
        conversations.write_log(record.id)
        return record.id


def _free_topic(fact: Proposed, claims: dict[str, str]) -> str | None:
    """Gives a topic that no row has, or None if a row says the same already."""
    if not fact.topic:
        return ""
    claim = comparable(fact.text).rstrip(".")
    topics = chain([fact.topic], numbered(f"{fact.topic} {fact.source[:10]}"))
    topic = next(one for one in topics if claims.get(comparable(one), claim) == claim)
    return None if comparable(topic) in claims else topic


def _row(topic: str, fact: Proposed, file: ForeignFile | None) -> str:
    day = date.fromisoformat(fact.source[:10])
    if file is None:
        return str(Fact(topic, fact.text, fact.quote, day, fact.source))
    label = f"**{topic}**: " if topic else ""
    return f"- {label}{fact.text.rstrip('.')}. Imported from {file.name} ({day}, [[{fact.source}]])"


def _shown(fact: Proposed) -> str:
    label = f"**{plain(fact.topic)}**: " if fact.topic else ""
    evidence = f"\n   “{plain(fact.quote)}” ({with_year(fact.source)})" if fact.quote else ""
    return label + plain(fact.text) + evidence


def _buttons(review: Review, key: str) -> tuple[Button, ...]:
    buttons = [Button(phrases.APPROVE(), f"add:{key}"), Button(phrases.DENY(), f"leave:{key}")]
    for number in range(1, min(len(review.facts), _MOST_TOGGLES) + 1):
        label = f"✖ {number}" if number in review.left_out else str(number)
        buttons.append(Button(label, f"{number}:{key}"))
    return tuple(buttons)
